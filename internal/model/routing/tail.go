package routing

import (
	"regexp"
	"strings"
)

// part is a segment of a template's tail or, if it spans, all from the first segment that can match a slash.
type part struct {
	// segment is what a part without an expression takes. Of one that spans, text is the literal end.
	segment
	spans      bool
	expression *regexp.Regexp
	// groups index the expression's variables, and size is its number of instructions.
	groups []int
	size   int
}

// cut returns what the part's expression runs on, and the path behind the part. The
// input has the slashes on both sides, so that an anchor means what it would in the whole path.
func (p *part) cut(path string) (input, rest string) {
	if p.spans {
		return path, ""
	}
	_, rest = cutSegment(path)
	return path[:min(len(path)-len(rest)+1, len(path))], rest
}

// fits reports whether the path behind the head matches in all that needs no expression.
func (t *template) fits(rest string) bool {
	for i := range t.tail {
		if rest == "" {
			return false
		}
		p := &t.tail[i]
		if p.spans {
			return strings.HasSuffix(rest, p.text)
		}
		var text string
		if text, rest = cutSegment(rest); p.expression == nil && !p.takes(text) {
			return false
		}
	}
	switch t.end() {
	case kindEnd:
		return rest == ""
	case kindBelowSlash:
		return rest != ""
	default:
		return true
	}
}

func (s segment) takes(text string) bool {
	if s.variable {
		return text != ""
	}
	return text == s.text
}

// values returns the variables of a path that the template matches.
func (t *template) values(path string) []string {
	values := make([]string, 0, len(t.headers))
	for _, s := range t.head {
		var text string
		if text, path = cutSegment(path); s.variable {
			values = append(values, text)
		}
	}
	for _, p := range t.tail {
		input, rest := p.cut(path)
		if p.expression != nil {
			found := p.expression.FindStringSubmatch(input)
			for _, group := range p.groups {
				values = append(values, found[group])
			}
		} else if p.variable {
			text, _ := cutSegment(path)
			values = append(values, text)
		}
		path = rest
	}
	return values
}
