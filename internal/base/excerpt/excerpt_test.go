package excerpt_test

import (
	"testing"

	"lodge.dev/lodge/internal/base/excerpt"
)

func TestTail(t *testing.T) {
	for output, want := range map[string]string{
		"short":                      "short",
		"a long first line\nthe end": "the end",
		"one line, too long":         "ne, too long",
		"\x1b[31mred\a\r\n":          "red\n",
		"éééééé.":                    "ééééé.",
	} {
		if got := excerpt.Tail(output, 12); got != want {
			t.Errorf("Tail(%q) = %q, want %q", output, got, want)
		}
	}
}
