package routing

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// MaxPathBytes bounds a request's path.
const MaxPathBytes = 8 << 10

// encodedSlash stands for %2F in a decoded path, so that it separates nothing.
const encodedSlash = "\x00"

// Path is a request's path, in which an encoded slash is part of its segment.
type Path struct {
	decoded string
	// raw is the caller's spelling, or empty if that is the usual one.
	raw string
}

// ParsePath returns the path of a request's URL.
func ParsePath(u *url.URL) (Path, *problem.Problem) {
	switch {
	case len(u.Path) > MaxPathBytes:
		return Path{}, problem.New(http.StatusRequestURITooLong, lodgev1.ReasonInvalidPath, "the path is longer than %d bytes", MaxPathBytes)
	case u.Path == "" && u.Scheme != "" && u.Opaque == "":
		return Path{decoded: "/"}, nil
	case !strings.HasPrefix(u.Path, "/"), strings.Contains(u.Path, encodedSlash):
		return Path{}, problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidPath, "the path must start with a slash and have no NUL byte")
	case u.RawPath == "":
		return Path{decoded: u.Path}, nil
	}
	decoded, err := url.PathUnescape(strings.ReplaceAll(strings.ReplaceAll(u.RawPath, "%2F", "%00"), "%2f", "%00"))
	if err != nil || !strings.HasPrefix(decoded, "/") {
		return Path{}, problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidPath, "the path is wrongly encoded")
	}
	// net/url would drop a spelling that has a byte which needs an escape, and %2F with it.
	return Path{decoded: decoded, raw: escapeBytes(u.RawPath, unfitForPath)}, nil
}

// Is reports whether the path is exactly plain.
func (p Path) Is(plain string) bool { return p.decoded == plain }

// Below reports whether the path goes on after prefix, which is plain and ends with a whole segment.
func (p Path) Below(prefix string) bool {
	rest, ok := strings.CutPrefix(p.decoded, prefix)
	return ok && strings.HasPrefix(rest, "/")
}

// Cut returns the first segment, which is empty if there is none, and the path below it.
func (p Path) Cut() (string, Path) {
	first, decoded := cutSegment(p.decoded)
	_, raw := cutSegment(p.raw)
	return strings.ReplaceAll(first, encodedSlash, "/"), Path{decoded: decoded, raw: raw}
}

// ApplyTo makes this the path of u. An empty path becomes a slash.
func (p Path) ApplyTo(u *url.URL) {
	u.Path, u.RawPath = strings.ReplaceAll(p.decoded, encodedSlash, "/"), p.raw
	if u.Path == "" {
		u.Path = "/"
	}
}

// Escaped returns the path as it goes on the wire.
func (p Path) Escaped() string {
	var u url.URL
	p.ApplyTo(&u)
	return u.EscapedPath()
}

// Clean returns the path without empty and dot segments, and whether it had any.
func (p Path) Clean() (Path, bool) {
	if !strings.Contains(p.decoded, "//") && !strings.Contains(p.decoded, "/.") {
		return p, false
	}
	cleaned := path.Clean(p.decoded)
	if strings.HasSuffix(p.decoded, "/") && cleaned != "/" {
		cleaned += "/"
	}
	if cleaned == p.decoded {
		return p, false
	}
	raw := (&url.URL{Path: cleaned}).EscapedPath()
	return Path{decoded: cleaned, raw: strings.ReplaceAll(raw, "%00", "%2F")}, true
}

// IsControl reports whether some runtime might read the path as /specialize or
// /v2/specialize. Servers variously ignore case, decode twice, resolve dots after
// decoding, take a backslash for a slash and drop ;parameters, so this does all that.
func (p Path) IsControl() bool {
	if !strings.ContainsAny(p.decoded, "zZ%") {
		return false
	}
	text := p.decoded
	for range 3 {
		if namesControl(text) {
			return true
		}
		if end := strings.IndexAny(text, "?#"); end >= 0 && namesControl(text[:end]) {
			return true
		}
		decoded, err := url.PathUnescape(text)
		if err != nil || decoded == text {
			break
		}
		text = decoded
	}
	return false
}

func namesControl(text string) bool {
	var resolved []string
	for segment := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' || r == 0 }) {
		segment, _, _ = strings.Cut(segment, ";")
		switch segment = strings.TrimFunc(segment, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }); segment {
		case "", ".":
		case "..":
			resolved = resolved[:max(len(resolved)-1, 0)]
		default:
			// Checked on the way, for servers that route by prefix and resolve nothing.
			belowV2 := len(resolved) == 1 && strings.EqualFold(resolved[0], "v2")
			first := len(resolved) == 0 || belowV2
			if first && strings.EqualFold(segment, "specialize") {
				return true
			}
			resolved = append(resolved, segment)
		}
	}
	return false
}

// cutSegment splits a path that is empty or starts with a slash. So is the rest.
func cutSegment(path string) (first, rest string) {
	if path == "" {
		return "", ""
	}
	if i := strings.IndexByte(path[1:], '/'); i >= 0 {
		return path[1 : i+1], path[i+1:]
	}
	return path[1:], ""
}

func unfitForPath(c byte) bool {
	return c <= ' ' || c > '~' || strings.IndexByte("\"#<>?\\^`{|}", c) >= 0
}

func unfitForHeader(c byte) bool { return c < ' ' || c == 0x7f }

func escapeBytes(text string, unfit func(byte) bool) string {
	var escaped []byte
	for i := range len(text) {
		switch {
		case unfit(text[i]):
			if escaped == nil {
				escaped = []byte(text[:i])
			}
			escaped = fmt.Appendf(escaped, "%%%02X", text[i])
		case escaped != nil:
			escaped = append(escaped, text[i])
		}
	}
	if escaped == nil {
		return text
	}
	return string(escaped)
}
