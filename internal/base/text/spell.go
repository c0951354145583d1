package text

import (
	"fmt"
	"strings"
	"unicode"
)

// Steers reports whether r can drive a terminal or reorder what it shows. Line ends and tabs do not count.
func Steers(r rune) bool {
	controls := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	return controls && r != '\n' && r != '\t'
}

// Spell writes each character that [Steers] as \uXXXX, which is also how JSON and YAML's double quotes spell it.
func Spell(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if Steers(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
