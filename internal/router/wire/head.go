// Package wire reads plain HTTP/1.1 for less than net/http does.
//
// It is strict, and never refuses anything: what it does not take is left to
// net/http, which alone decides what a doubtful message means.
package wire

import (
	"bytes"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const crlf = "\r\n"

// Head is the start of a plain message.
type Head struct {
	// Line is the first, unchecked.
	Line string
	// Length is negative if there is no Content-Length.
	Length int64
	// Close says that the sender ends the connection after this message.
	Close bool
}

// HeadBytes returns the length of the head that b starts with, or 0 if b does not hold its end.
func HeadBytes(b []byte) int {
	if end := bytes.Index(b, []byte(crlf+crlf)); end >= 0 {
		return end + 2*len(crlf)
	}
	return 0
}

// Parse adds the fields of a whole head to header, which is empty. It reports false
// unless every line ends in CRLF, no line is folded, and the framing is beyond doubt.
func Parse(b []byte, header http.Header) (head Head, plain bool) {
	rest := string(b[:len(b)-len(crlf)])
	head.Line, rest, _ = strings.Cut(rest, crlf)
	// One array holds the first value of every field.
	values := make([]string, 0, strings.Count(rest, "\n"))
	head.Length = -1
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, crlf)
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return head, false
		}
		name, value = textproto.CanonicalMIMEHeaderKey(name), textproto.TrimString(value)
		earlier, repeated := header[name]
		if !head.note(name, value, repeated) {
			return head, false
		}
		if repeated {
			header[name] = append(earlier, value)
		} else {
			values = append(values, value)
			header[name] = values[len(values)-1 : len(values) : len(values)]
		}
	}
	// net/http would add a Cache-Control.
	lonePragma := header["Pragma"] != nil && header["Cache-Control"] == nil
	return head, !lonePragma
}

// note reports whether a field leaves the message plain.
func (h *Head) note(name, value string, repeated bool) bool {
	switch name {
	case "Transfer-Encoding", "Trailer", "Upgrade", "Expect":
		return false
	case "Host":
		return !repeated
	case "Content-Length":
		length, err := strconv.ParseUint(value, 10, 63)
		h.Length = int64(length)
		return err == nil && !repeated
	case "Connection":
		h.Close = isToken(value, "close")
		known := h.Close || isToken(value, "keep-alive")
		return known && !repeated
	}
	return true
}

// isToken compares lengths too, or Unicode's folding would take the Kelvin sign for a k.
func isToken(value, token string) bool {
	return len(value) == len(token) && strings.EqualFold(value, token)
}

// AppendField appends one line of a head. It turns control characters into spaces, so that a value cannot end its line.
func AppendField(b []byte, name, value string) []byte {
	b = append(append(b, name...), ": "...)
	start := len(b)
	b = append(b, value...)
	for i, c := range b[start:] {
		control := c < ' ' || c == 0x7f
		if control && c != '\t' {
			b[start+i] = ' '
		}
	}
	return append(b, crlf...)
}
