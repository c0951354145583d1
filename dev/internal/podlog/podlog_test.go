package podlog

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, log *Log, opts Options) string {
	t.Helper()
	var text strings.Builder
	if err := log.Copy(t.Context(), &text, opts); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestCopy(t *testing.T) {
	log := New()
	for _, piece := range []string{"on", "e\ntwo\nth", "ree"} {
		fmt.Fprint(log, piece)
	}
	log.Close()
	tests := map[string]struct {
		opts Options
		want string
	}{
		"all":           {Options{}, "^one\ntwo\nthree$"},
		"follow, ended": {Options{Follow: true}, "^one\ntwo\nthree$"},
		"tail":          {Options{TailLines: new(int64(2))}, "^two\nthree$"},
		"empty tail":    {Options{TailLines: new(int64(0))}, "^$"},
		"limit":         {Options{LimitBytes: new(int64(5))}, "^one\nt$"},
		"timestamps":    {Options{Timestamps: true, TailLines: new(int64(1))}, `^[-\d]{10}T[:\d]{8}\.\d{9}Z three$`},
	}
	for name, tt := range tests {
		if got := read(t, log, tt.opts); !regexp.MustCompile(tt.want).MatchString(got) {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
	if got := log.End(2, 7); got != "o\nthree" {
		t.Errorf("End() = %q", got)
	}
}

func TestBound(t *testing.T) {
	for name, piece := range map[string]string{"no line ends": strings.Repeat("x", 1<<10), "only line ends": strings.Repeat("\n", 1<<10/lineOverhead)} {
		log := New()
		fmt.Fprint(log, "first\n")
		for range 2 * maxBytes >> 10 {
			fmt.Fprint(log, piece)
		}
		fmt.Fprint(log, "last\n")
		if got := read(t, log, Options{}); len(got) > maxBytes || strings.Contains(got, "first") || !strings.HasSuffix(got, "last\n") {
			t.Errorf("%s: kept %d bytes, from %.10q", name, len(got), got)
		}
	}
}
