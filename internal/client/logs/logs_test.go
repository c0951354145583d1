package logs

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"lodge.dev/lodge/internal/protocol/journal"
)

func said(pod string, second int64, text string) Line {
	return Line{Line: journal.Line{Time: time.Unix(second, 0), Kind: journal.Output, Pod: pod, Text: text}}
}

func textOf(lines []Line) string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	return strings.Join(texts, " ")
}

func gathering(into *[]Line) *reader {
	return &reader{merger: newMerger(), Options: Options{Report: func(event Event) {
		if line, ok := event.(Line); ok {
			*into = append(*into, line)
		}
	}}}
}

func TestLineOfBothSourcesComesOnce(t *testing.T) {
	var got []Line
	r := gathering(&got)
	r.reportStored(said("a", 1, "long"))
	r.reportLive(said("a", 1, "longline"))
	r.reportStored(said("a", 1, "line"))
	r.reportLive(said("a", 3, "three"))
	r.reportStored(said("a", 2, "two"))
	r.reportStored(said("a", 3, "three"))
	r.reportStored(said("b", 3, "other"))
	if want := "long line three two other"; textOf(got) != want {
		t.Errorf("got %q, want %q", textOf(got), want)
	}
}

func TestTail(t *testing.T) {
	for name, tt := range map[string]struct {
		stored, live []Line
		want         string
	}{
		"the history is behind": {[]Line{said("a", 1, "1"), said("a", 2, "2")}, []Line{said("a", 2, "2"), said("a", 3, "3")}, "2 3"},
		"no pod is left":        {[]Line{said("a", 1, "1"), said("a", 2, "2")}, nil, "1 2"},
		"a new pod said little": {[]Line{said("a", 1, "1"), said("a", 2, "2")}, []Line{said("b", 3, "3")}, "2 3"},
		"each pod has its own":  {nil, []Line{said("a", 2, "2"), said("a", 4, "4"), said("b", 1, "1"), said("b", 3, "3")}, "1 2 3 4"},
	} {
		if got := textOf(newMerger().tail(tt.stored, tt.live, 2)); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func pageOf(through int64, next string, texts ...string) journal.Page {
	page := journal.Page{Through: through, Next: next}
	for _, text := range texts {
		page.Lines = append(page.Lines, journal.Entry{Line: journal.Line{Kind: journal.Call, Text: text}})
	}
	return page
}

func body(page journal.Page, rest string) io.ReadCloser {
	encoded, _ := json.Marshal(page)
	return io.NopCloser(strings.NewReader(string(encoded) + "\n" + rest))
}

func TestTailGoesBackThroughEmptyPages(t *testing.T) {
	pages := map[string]journal.Page{"a": pageOf(9, "b"), "b": pageOf(9, "more", "1", "2")}
	h := &history{get: func(_ context.Context, query journal.Query) (io.ReadCloser, error) {
		if !query.Tail || query.Limit != 2 {
			t.Errorf("asked for %+v", query)
		}
		return body(pages[query.Page], ""), nil
	}}
	var got []Line
	if err := h.past(t.Context(), pageOf(9, "a", "3"), 3, func(line Line) { got = append(got, line) }, nil); err != nil || textOf(got) != "1 2 3" {
		t.Errorf("got %q and %v", textOf(got), err)
	}
}

func TestFollowGoesOnWhereItBroke(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []Line
	var afters []int64
	r := gathering(&got)
	r.history = &history{through: 5, get: func(_ context.Context, query journal.Query) (io.ReadCloser, error) {
		switch afters = append(afters, query.After); len(afters) {
		case 1:
			return body(pageOf(6, "", "six"), `{"through":7,"lines":[{"text":"sev`), nil
		case 2:
			return nil, errors.New("storage is away")
		}
		cancel()
		return body(pageOf(7, "", "seven"), ""), nil
	}}
	r.followHistory(ctx, r.history)
	if textOf(got) != "six seven" || !slices.Equal(afters, []int64{5, 6, 6}) {
		t.Errorf("got %q, having asked after %v", textOf(got), afters)
	}
}

func TestFollowTakesUpAHistoryThatWasAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var got []Line
		r, began := gathering(&got), time.Now()
		r.Tail = 1
		live := said("a", 1, "live")
		r.reportLive(live)
		get := func(_ context.Context, query journal.Query) (io.ReadCloser, error) {
			switch {
			case time.Since(began) < time.Minute:
				return nil, errors.New("storage is away")
			case !query.Since.Equal(began):
				t.Errorf("asked for %+v", query)
			case query.Follow && query.After == 6:
				cancel()
				return body(pageOf(7, "", "later"), ""), nil
			}
			page := pageOf(6, "", "meanwhile")
			page.Lines = append(page.Lines, journal.Entry{Line: live.Line})
			return body(page, ""), nil
		}
		r.awaitHistory(ctx, began, func(context.Context) (*history, error) {
			return &history{get: get, latest: map[string]time.Time{}}, nil
		})
		if want := "live meanwhile later"; textOf(got) != want {
			t.Errorf("got %q, want %q", textOf(got), want)
		}
	})
}
