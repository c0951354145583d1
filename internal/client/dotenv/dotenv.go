// Package dotenv reads files of KEY=VALUE lines.
//
// Nothing is expanded, since a password may hold a $. No error shows a value.
package dotenv

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/subosito/gotenv"

	"lodge.dev/lodge/internal/base/text"
)

// maxBytes is twice what a function's variables may hold, which leaves room for comments.
const maxBytes = 128 << 10

// These stand for a $, and for a # inside a word, which the library would take for a variable and a comment. No text holds a NUL.
const (
	nul    = "\x00"
	dollar = nul + "d"
	hash   = nul + "h"
)

var hashInWord = regexp.MustCompile(`[^\s#]#+`)

func hide(text string) string {
	text = hashInWord.ReplaceAllStringFunc(text, func(word string) string { return strings.ReplaceAll(word, "#", hash) })
	return strings.ReplaceAll(text, "$", dollar)
}

// Entry is one KEY=VALUE.
type Entry struct {
	Name, Value string
	// Line is where it starts.
	Line int
}

// Read returns the entries in their order. A name may come twice, and then the later counts.
func Read(r io.Reader) ([]Entry, error) {
	saved, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(saved) > maxBytes {
		return nil, fmt.Errorf("it has more than %d KiB", maxBytes>>10)
	}
	decoded, err := text.Decode(saved)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.Contains(line, nul) {
			return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", i+1)
		}
	}

	var entries []Entry
	reveal := strings.NewReplacer(dollar, "$", hash, "#")
	for at := 0; at < len(lines); {
		values, length, err := statement(lines[at:])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", at+1, err)
		}
		for name, value := range values {
			entries = append(entries, Entry{Name: name, Value: reveal.Replace(value), Line: at + 1})
		}
		at += length
	}
	return entries, nil
}

// statement reads the first of the lines, and as many more as its quotes span. The
// library gets one statement at a time because its errors have no line, but do have values.
func statement(lines []string) (values map[string]string, length int, err error) {
	for i, line := range lines {
		if i > 0 && !strings.ContainsAny(line, `"'`) {
			continue
		}
		values, err := gotenv.Unmarshal(hide(strings.Join(lines[:i+1], "\n")))
		switch unclosed := err != nil && err.Error() == "missing quotes"; {
		case unclosed:
		case err == nil && len(values) <= 1 && !swallows(lines[:i+1]):
			return values, i + 1, nil
		case i > 0:
			return nil, 0, fmt.Errorf("its quote is not closed before the one %d lines further down", i)
		default:
			return nil, 0, errors.New("it is not KEY=VALUE, with a KEY of letters, digits and underscores")
		}
	}
	return nil, 0, errors.New("its quote is never closed")
}

// swallows reports whether a value of several lines ends in another's opening quote, because its own was never closed.
func swallows(lines []string) bool {
	if len(lines) == 1 {
		return false
	}
	quote, last := string(lines[0][strings.IndexAny(lines[0], `"'`)]), lines[len(lines)-1]
	return strings.Count(last, quote)-strings.Count(last, `\`+quote) > 1
}
