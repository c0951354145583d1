package journal

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// MaxPageLines bounds a [Page].
	MaxPageLines = 5000
	// Heartbeat is the longest that a follower waits for a [Page], be it empty.
	Heartbeat = 15 * time.Second

	maxParameterBytes = 1024
)

// Query selects lines at [ReadPath]. A zero field selects all.
type Query struct {
	// Function selects that function's lines, and Package those of that package's builds. Both select both.
	Function, Package string
	// Since is the first time that is selected, and Until the first that is not.
	Since, Until time.Time
	// These never hide a [Dropped] line, which may stand for what is sought. Grep is a regular expression for the text.
	RequestID, Version, Pod, Grep string
	Kinds                         []Kind

	// Limit is the most lines in a page.
	Limit int64
	// Tail asks for the last lines instead of the first. Each page is in order of time, and comes before the previous one.
	Tail bool
	// Page is the Next of the previous page.
	Page string
	// Through is that of an earlier page, to leave out what has been stored since.
	Through int64

	// Follow asks for a stream of pages, one on a line, with the lines whose numbers come after After, as they are stored.
	Follow bool
	After  int64
}

// Entry is a stored line.
type Entry struct {
	// Number rises with each line that is stored for the tenant.
	Number int64 `json:"number"`
	Line
}

// Page is the answer to a [Query].
type Page struct {
	Lines []Entry `json:"lines"`
	// Next is set if there is more to search, even when this page has no lines.
	Next string `json:"next,omitempty"`
	// Through is the last number that was looked at. To follow After it misses no line and repeats none.
	Through int64  `json:"through"`
	Losses  []Loss `json:"losses,omitempty"`
}

// Loss tells of lines, of any of the tenant's functions, that are missing from the time that was asked for.
type Loss struct {
	Count int64 `json:"count"`
	// Until is when the last of them was written.
	Until time.Time `json:"until"`
	Cause string    `json:"cause"`
}

// parameters points to each field by its name in a URL.
func (q *Query) parameters() map[string]any {
	return map[string]any{
		"function": &q.Function, "package": &q.Package, "since": &q.Since, "until": &q.Until,
		"requestId": &q.RequestID, "version": &q.Version, "pod": &q.Pod, "grep": &q.Grep, "kind": &q.Kinds,
		"limit": &q.Limit, "tail": &q.Tail, "page": &q.Page, "through": &q.Through, "follow": &q.Follow, "after": &q.After,
	}
}

// Values is the query as it stands in a URL.
func (q Query) Values() url.Values {
	values := url.Values{}
	for name, field := range q.parameters() {
		switch field := field.(type) {
		case *string:
			if *field != "" {
				values.Set(name, *field)
			}
		case *time.Time:
			if !field.IsZero() {
				values.Set(name, field.UTC().Format(time.RFC3339Nano))
			}
		case *int64:
			if *field != 0 {
				values.Set(name, strconv.FormatInt(*field, 10))
			}
		case *bool:
			if *field {
				values.Set(name, "true")
			}
		case *[]Kind:
			for _, kind := range *field {
				values.Add(name, string(kind))
			}
		}
	}
	return values
}

// ParseQuery undoes [Query.Values], and refuses whatever it would otherwise have to ignore.
func ParseQuery(values url.Values) (Query, error) {
	var q Query
	fields := q.parameters()
	for name, texts := range values {
		field, known := fields[name]
		if !known {
			return q, fmt.Errorf("there is no parameter %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if _, list := field.(*[]Kind); len(texts) > 1 && !list {
			return q, fmt.Errorf("%s is given twice", name)
		}
		for _, text := range texts {
			if err := parseParameter(field, text); err != nil {
				return q, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return q, q.check()
}

func parseParameter(field any, text string) (err error) {
	if len(text) > maxParameterBytes || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fmt.Errorf("must be text of at most %d bytes", maxParameterBytes)
	}
	switch field := field.(type) {
	case *string:
		*field = text
	case *time.Time:
		*field, err = time.Parse(time.RFC3339, text)
	case *int64:
		*field, err = strconv.ParseInt(text, 10, 64)
	case *bool:
		*field, err = strconv.ParseBool(text)
	case *[]Kind:
		if !slices.Contains([]Kind{Output, Build, Call, Dropped}, Kind(text)) {
			return fmt.Errorf("%q is none of output, build, call and dropped", text)
		}
		*field = append(*field, Kind(text))
	}
	return err
}

func (q Query) check() error {
	paged := q.Limit != 0 || q.Tail || q.Page != "" || q.Through != 0
	switch {
	case q.Limit < 0 || q.Limit > MaxPageLines:
		return fmt.Errorf("limit must be between 1 and %d", MaxPageLines)
	case !q.Until.IsZero() && q.Until.Before(q.Since):
		return errors.New("until is before since")
	case q.Follow && paged:
		return errors.New("follow takes after, and none of limit, tail, page and through")
	case !q.Follow && q.After != 0:
		return errors.New("after is only for follow")
	}
	_, err := q.Filter()
	return err
}

// Filter returns the test of a line against the query, for lines that bear the name of its function or package.
func (q Query) Filter() (func(*Line) bool, error) {
	grep, err := regexp.Compile(q.Grep)
	if err != nil {
		return nil, fmt.Errorf("grep: %w", err)
	}
	is := func(wanted, found string) bool { return wanted == "" || wanted == found }
	return func(line *Line) bool {
		late := !q.Until.IsZero() && !line.Time.Before(q.Until)
		if late || line.Time.Before(q.Since) {
			return false
		}
		if line.Kind == Dropped {
			return true
		}
		if q.Package != "" && line.Kind != Build && line.Function != q.Function {
			return false
		}
		ofKind := len(q.Kinds) == 0 || slices.Contains(q.Kinds, line.Kind)
		return ofKind && is(q.RequestID, line.RequestID) && is(q.Version, line.Version) && is(q.Pod, line.Pod) && grep.MatchString(line.Text)
	}, nil
}
