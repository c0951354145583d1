package routing

import (
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	maxSegments  = 32
	maxVariables = 32
	// maxExpressionSize bounds a template's compiled expressions, in instructions.
	maxExpressionSize = 600
)

// What a segment can be, from the least specific to the most.
const (
	kindBelow       = '0' + iota // whatever follows a prefix
	kindBelowSlash               // the same after a prefix that ends in a slash
	kindSpanning                 // an expression that can match a slash
	kindVariable                 // {name}
	kindConstrained              // an expression, or text beside a variable
	kindLiteral
	kindEnd // of a template that is not a prefix
)

// template is a trigger's path, parsed.
type template struct {
	// key is equal for templates that differ only in the names of their variables.
	key string
	// rank has the kind of each segment and of the end. The greater is the more specific.
	rank string
	// head is the leading segments that need no expression.
	head []segment
	// tail is the others, from the first that does.
	tail []part
	// headers has one name for each variable, in order.
	headers []string
	// probe is a path that only templates at least as general as this one match.
	probe string
}

type segment struct {
	text     string
	variable bool
}

// piece is literal text or, if it has a name, a variable.
type piece struct {
	text, name string
}

func (t *template) end() byte { return t.rank[len(t.rank)-1] }

func (t *template) isPrefix() bool { return t.end() != kindEnd }

func (t *template) segments() int { return len(t.rank) - 1 }

func parseTemplate(text string, prefix bool) (*template, error) {
	segments, err := splitTemplate(text)
	if err != nil {
		return nil, err
	}
	end := byte(kindEnd)
	if last := len(segments) - 1; prefix && len(segments[last]) == 0 {
		segments, end = segments[:last], kindBelowSlash
	} else if prefix {
		end = kindBelow
	}

	var b templateBuilder
	for _, pieces := range segments {
		if err := b.add(pieces); err != nil {
			return nil, err
		}
	}
	return b.finish(end)
}

// splitTemplate returns the pieces of each segment. Only the last may have none.
func splitTemplate(text string) ([][]piece, error) {
	if !strings.HasPrefix(text, "/") {
		return nil, errors.New("it must start with a slash")
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return nil, errors.New("it has a control character")
	}
	var segments [][]piece
	for text != "" {
		var next piece
		switch text[0] {
		case '/':
			if len(segments) > 0 && len(segments[len(segments)-1]) == 0 {
				return nil, errors.New("it has two slashes in a row")
			}
			segments, text = append(segments, nil), text[1:]
			continue
		case '}':
			return nil, errors.New("it has a } without a {")
		case '?':
			return nil, errors.New("it has a query, but only paths are matched")
		case '{':
			var err error
			if next, text, err = cutVariable(text); err != nil {
				return nil, err
			}
		default:
			n := strings.IndexAny(text, "/{}?")
			if n < 0 {
				n = len(text)
			}
			next.text, text = text[:n], text[n:]
		}
		segments[len(segments)-1] = append(segments[len(segments)-1], next)
	}
	if len(segments) > maxSegments {
		return nil, fmt.Errorf("it has more than %d segments", maxSegments)
	}
	return segments, nil
}

// cutVariable reads {name} or {name:expression}, in which braces may nest.
func cutVariable(text string) (variable piece, rest string, err error) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth > 0 {
			continue
		}
		name, expression, constrained := strings.Cut(text[1:i], ":")
		switch {
		case name == "" || strings.ContainsFunc(name, unfitForName):
			return piece{}, "", fmt.Errorf("the name of %s must be letters, digits, dots, hyphens and underscores", text[:i+1])
		case constrained && expression == "":
			return piece{}, "", fmt.Errorf("%s has no expression after its colon", text[:i+1])
		}
		return piece{name: name, text: expression}, text[i+1:], nil
	}
	return piece{}, "", errors.New("it has a { without a }")
}

func unfitForName(r rune) bool {
	ofAName := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r)
	return r > unicode.MaxASCII || !ofAName
}

type templateBuilder struct {
	template
	// size counts the instructions of all expressions.
	size int
	// open is the part that is being written, with its expression and the number of groups in that.
	open       part
	expression strings.Builder
	captures   int
}

// anySegment stands for a variable in a probe. No literal can have it.
const anySegment = "\x01"

func (b *templateBuilder) add(pieces []piece) error {
	kind := byte(kindConstrained)
	var only piece
	if len(pieces) == 1 {
		only = pieces[0]
	}
	dots := only.text == "." || only.text == ".."
	switch {
	case len(pieces) > 1:
	case only.name == "" && dots:
		return errors.New("it has a dot segment, which no clean path has")
	case only.name == "":
		kind = kindLiteral
	case only.text == "":
		kind = kindVariable
	}
	inExpression := kind == kindConstrained || b.open.spans
	switch plain := (segment{text: only.text, variable: kind == kindVariable}); {
	case inExpression:
		b.write("/")
	case b.tail == nil:
		b.head = append(b.head, plain)
	default:
		b.tail = append(b.tail, part{segment: plain})
	}

	b.key += "/"
	b.probe += "/"
	for _, p := range pieces {
		if p.name == "" {
			b.key += p.text
			b.probe += p.text
			if inExpression {
				b.write(p.text)
			}
			continue
		}
		spans, err := b.addVariable(p, inExpression)
		if err != nil {
			return err
		}
		if spans {
			kind, b.open.spans = kindSpanning, true
			b.probe += "/" + anySegment
		}
	}
	b.rank += string(kind)
	if inExpression && !b.open.spans {
		return b.closePart("(?:/|$)")
	}
	return nil
}

// write adds literal text to the open part.
func (b *templateBuilder) write(text string) {
	b.expression.WriteString(regexp.QuoteMeta(text))
	b.open.text += text
}

func (b *templateBuilder) closePart(closing string) (err error) {
	b.open.expression, err = regexp.Compile("^" + b.expression.String() + closing)
	b.tail = append(b.tail, b.open)
	b.open, b.captures = part{}, 0
	b.expression.Reset()
	return err
}

func (b *templateBuilder) addVariable(p piece, inExpression bool) (spans bool, err error) {
	header := textproto.CanonicalMIMEHeaderKey(headers.ParamsPrefix + p.name)
	if slices.Contains(b.headers, header) {
		return false, fmt.Errorf("it has two variables named %s", p.name)
	}
	if b.headers = append(b.headers, header); len(b.headers) > maxVariables {
		return false, fmt.Errorf("it has more than %d variables", maxVariables)
	}
	b.key += "{" + p.text + "}"
	b.probe += anySegment
	if !inExpression {
		return false, nil
	}

	re, err := parseExpression(p.text)
	if err != nil {
		return false, fmt.Errorf("variable %s: %w", p.name, err)
	}
	if b.size += sizeOf(re); b.size > maxExpressionSize {
		return false, fmt.Errorf("its expressions compile to more than %d instructions; use + in place of a large count", maxExpressionSize)
	}
	// The parsed form is written, so no text of the user's can reach beyond its group.
	b.expression.WriteString("(" + re.String() + ")")
	b.open.groups = append(b.open.groups, b.captures+1)
	b.open.size += sizeOf(re)
	b.open.text = ""
	b.captures += 1 + re.MaxCap()
	return matchesSlash(re), nil
}

func (b *templateBuilder) finish(end byte) (*template, error) {
	if b.open.spans {
		if err := b.closePart("$"); err != nil {
			return nil, err
		}
	}
	t := b.template
	t.rank += string(end)
	if t.isPrefix() {
		if strings.ContainsRune(t.rank, kindSpanning) {
			return nil, errors.New("a variable in a prefix must not match a slash")
		}
		t.probe += strings.Repeat("/"+anySegment, 2)
		if end == kindBelowSlash {
			t.key += "/"
		}
		t.key += "{*}"
	}
	return &t, nil
}

// parseExpression drops anchors at the ends, which the template already implies.
func parseExpression(text string) (*syntax.Regexp, error) {
	if text == "" {
		text = "[^/]+"
	}
	re, err := syntax.Parse(text, syntax.Perl)
	if err != nil || re.Op != syntax.OpConcat {
		return re, err
	}
	if re.Sub[0].Op == syntax.OpBeginText {
		re.Sub = re.Sub[1:]
	}
	if last := len(re.Sub) - 1; re.Sub[last].Op == syntax.OpEndText {
		re.Sub = re.Sub[:last]
	}
	return re, nil
}

// sizeOf estimates the compiled size of re without paying for it.
func sizeOf(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)/64
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += sizeOf(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max, 1)
	}
	return size
}

func matchesSlash(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '/')
	case syntax.OpCharClass:
		for span := range slices.Chunk(re.Rune, 2) {
			if span[0] <= '/' && '/' <= span[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(re.Sub, matchesSlash)
}
