package web

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// hidden matches the characters that show nothing, or that reorder the text around them.
	hidden  = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\x{061c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	capital = regexp.MustCompile(`\p{Lu}`)
	// These tell the first word of a message from a name, which must keep its case.
	plainWord = regexp.MustCompile(`^[a-z]+ `)
	subject   = regexp.MustCompile(`^[a-z]+ (cannot|is|has|was|does|did|needs) `)
	pronoun   = regexp.MustCompile(`^(it|this|that|there|nothing) `)
)

// reveal spells hidden characters out.
func reveal(html string) string {
	return hidden.ReplaceAllStringFunc(strings.ToValidUTF8(html, "\uFFFD"), func(char string) string {
		return fmt.Sprintf(`\u%04x`, []rune(char)[0])
	})
}

// exact escapes the content of a text area so that it gets past [reveal], and comes back as it was.
// Browsers drop a line end at the start, so it adds one.
func exact(text string) template.HTML {
	return template.HTML("\n" + hidden.ReplaceAllStringFunc(template.HTMLEscapeString(text), func(char string) string {
		return fmt.Sprintf("&#%d;", []rune(char)[0])
	}))
}

func uncoloured(text string) string { return colours.ReplaceAllString(text, "") }

// sentence gives one of the API's messages its capital.
func sentence(text string) string {
	beginsWithName := subject.MatchString(text) && !pronoun.MatchString(text)
	if beginsWithName || !plainWord.MatchString(text) {
		return text
	}
	return capitalised(text)
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// words turns an operation's id, such as deployCode, into "Deploy code".
func words(id string) string {
	spaced := capital.ReplaceAllStringFunc(id, func(letter string) string { return " " + strings.ToLower(letter) })
	return capitalised(strings.TrimSpace(spaced))
}

// isWebURL reports whether a link to address can be followed. A route's template cannot.
func isWebURL(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || strings.ContainsAny(address, "{*") {
		return false
	}
	return u.Scheme == "http" || u.Scheme == "https"
}

func bareURL(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
}

// maxShownBytes bounds a body in a page.
const maxShownBytes = 256 << 10

// body is a request's or an answer's, as far as it can be shown.
type body struct {
	Text        string
	Size        int64
	Binary, Cut bool
}

func content(data []byte) body {
	b := body{Size: int64(len(data)), Cut: len(data) > maxShownBytes}
	if b.Cut {
		data = data[:maxShownBytes]
	}
	// A body that was cut may end inside a character.
	valid := bytes.ToValidUTF8(data, nil)
	if b.Binary = len(data)-len(valid) >= utf8.UTFMax || bytes.IndexByte(data, 0) >= 0; b.Binary {
		return b
	}
	b.Text = string(data)
	// Indenting grows with the square of the depth, so only a small body gets it.
	var indented bytes.Buffer
	if len(data) <= 4<<10 && json.Indent(&indented, data, "", "  ") == nil && indented.Len() <= maxShownBytes {
		b.Text = indented.String()
	}
	return b
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
