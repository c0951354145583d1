package history

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/journal"
)

func TestQuery(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		at := func(seconds int) time.Time { return noon().Add(time.Duration(seconds-10) * time.Second) }
		r.add(bundle("other", said(0, "another tenant's")), bundle("acme",
			journal.Line{Time: at(1), Kind: journal.Build, Function: "app-pkg", Text: "compiling"},
			journal.Line{Time: at(2), Kind: journal.Build, Function: "app", Text: "a package of the same name"},
			journal.Line{Time: at(3), Kind: journal.Output, Function: "app", Version: "v1", Pod: "p1", RequestID: "r1", Text: "50% Error"},
			journal.Line{Time: at(4), Kind: journal.Call, Function: "app", Version: "v1", RequestID: "r1", Text: "GET /"},
			journal.Line{Time: at(5), Kind: journal.Output, Function: "app", Version: "v2", Pod: "p2", Text: "fine"},
			journal.Line{Time: at(6), Kind: journal.Output, Function: "db", RequestID: "r1", Text: "select"},
		))
		for name, tt := range map[string]struct {
			query journal.Query
			want  []string
		}{
			"a function":      {journal.Query{Function: "app"}, []string{"50% Error", "GET /", "fine"}},
			"with its builds": {journal.Query{Function: "app", Package: "app-pkg"}, []string{"compiling", "50% Error", "GET /", "fine"}},
			"builds alone":    {journal.Query{Package: "app-pkg"}, []string{"compiling"}},
			"a time":          {journal.Query{Since: at(4), Until: at(6)}, []string{"GET /", "fine"}},
			"a request":       {journal.Query{RequestID: "r1"}, []string{"50% Error", "GET /", "select"}},
			"a pattern":       {journal.Query{Grep: "(?i)% error$|^sel"}, []string{"50% Error", "select"}},
			"a kind":          {journal.Query{Kinds: []journal.Kind{journal.Call}}, []string{"GET /"}},
			"a version":       {journal.Query{Version: "v2"}, []string{"fine"}},
			"a pod":           {journal.Query{Pod: "p1"}, []string{"50% Error"}},
			"SQL is text":     {journal.Query{Function: "' OR 1=1 --"}, nil},
		} {
			for _, tt.query.Tail = range []bool{false, true} {
				t.Run(fmt.Sprint(name, " tail=", tt.query.Tail), func(t *testing.T) { equal(t, r.texts("acme", tt.query), tt.want...) })
			}
		}

		r.add(bundle("acme", journal.Line{Time: at(7), Kind: journal.Dropped, Count: 3, Text: "lost"}))
		equal(t, r.texts("acme", journal.Query{Function: "app", Grep: "fine"}), "fine", "lost")
		r.add(bundle("acme", journal.Line{Time: at(8), Kind: journal.Dropped, Function: "db", Count: 1, Text: "lost by a build"}))
		equal(t, r.texts("acme", journal.Query{Package: "db"}), "lost", "lost by a build")
	})
}

func TestPagesAreInOrderOfTime(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		lines, texts := counting(90, 70*time.Millisecond)
		for _, sender := range []int{2, 0, 1} {
			b := bundle("acme")
			for i := sender; i < len(lines); i += 3 {
				b.Lines = append(b.Lines, lines[i])
			}
			r.add(b)
		}
		for _, limit := range []int64{0, 4, 14, 90} {
			equal(t, r.texts("acme", journal.Query{Function: "app", Limit: limit}), texts...)
			equal(t, r.texts("acme", journal.Query{Function: "app", Limit: limit, Tail: true}), texts...)
		}
		equal(t, textsOf(r.page("acme", journal.Query{Tail: true, Limit: 3}).Lines), "87", "88", "89")

		first := r.page("acme", journal.Query{Limit: 10})
		r.add(bundle("acme", said(0, "stored after the first page")))
		equal(t, r.texts("acme", journal.Query{Page: first.Next}), texts[10:]...)
	})
}

func TestPageIsBounded(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		long, texts := counting(150, time.Millisecond)
		for i := range long {
			// A short line after long ones must not take the place of one that was left out.
			if i%10 != 0 {
				texts[i] += strings.Repeat("x", journal.MaxTextBytes-4)
			}
			long[i].Text = texts[i]
		}
		r.add(bundle("acme", long...))
		if page := r.page("acme", journal.Query{}); page.Next == "" || len(page.Lines) == len(long) {
			t.Errorf("one page has %d long lines, and next = %q", len(page.Lines), page.Next)
		}
		equal(t, r.texts("acme", journal.Query{}), texts...)
		equal(t, r.texts("acme", journal.Query{Tail: true}), texts...)
	})
}

func TestSearchIsBounded(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		lines, _ := counting(9, time.Second)
		r.add(bundle("acme", lines...))
		_, err := r.DB.Exec(t.Context(), `UPDATE log_blocks SET plain = $1`, maxSearchBytes/2)
		must(t, err)
		if page := r.page("acme", journal.Query{Grep: "8"}); page.Next == "" || len(page.Lines) > 0 {
			t.Errorf("the first page is %+v, want an empty one with a next", page)
		}
		equal(t, r.texts("acme", journal.Query{Grep: "[08]"}), "0", "8")
		equal(t, r.texts("acme", journal.Query{Grep: "[08]", Tail: true}), "0", "8")
	})
}

func TestBadQuery(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		for query, want := range map[string]string{
			"start=1":               `no parameter "start"`,
			"since=yesterday":       "since: ",
			"grep=(":                "missing closing )",
			"kind=stderr":           "none of output",
			"limit=-1":              "limit must",
			"page=x":                "page is not",
			"function=%00":          "must be text",
			"function=%zz":          "invalid URL escape",
			"function=a&function=b": "twice",
			"follow=true&tail=true": "follow takes",
			"after=7":               "only for follow",
			"since=2030-01-02T00:00:00Z&until=2030-01-01T00:00:00Z": "until is before since",
		} {
			err := r.try("acme", query)
			if p := problem.As(err); p == nil || p.Status != http.StatusBadRequest || !strings.Contains(p.Detail, want) {
				t.Errorf("%s: got %v, want 400 with %q", query, err, want)
			}
		}
	})
}
