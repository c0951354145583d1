package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	// maxNodes bounds what anchors can multiply a file to.
	maxNodes = 100_000
	// extensionPrefix starts a key at the top that is there only to hold anchors.
	extensionPrefix = "x-"
)

// field is one key of a struct of the format.
type field struct {
	reflect.StructField
	key             string
	required, short bool
}

func fieldsOf(t reflect.Type) (fields []field) {
	for f := range t.Fields() {
		if tag := strings.Split(f.Tag.Get("key"), ","); tag[0] != "" {
			fields = append(fields, field{f, tag[0], slices.Contains(tag, "required"), slices.Contains(tag, "short")})
		}
	}
	return fields
}

// parse returns the one document of a file.
func parse(data []byte) (*yaml.Node, error) {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &Mistake{number, errors.New("this line is not UTF-8; save the file as UTF-8")}
		}
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); len(documents) < 2; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxMistake(data, err)
		}
		documents = append(documents, slices.DeleteFunc(document.Content, isNull)...)
	}
	switch len(documents) {
	case 0:
		return nil, &Mistake{1, errors.New(`the file is empty; it needs "name" and "functions"`)}
	case 1:
		return documents[0], nil
	default:
		return nil, &Mistake{documents[1].Line, errors.New("a second document starts here; a project has one, so remove the --- above")}
	}
}

// syntaxMistake adds what people most often trip over to the parser's own words.
func syntaxMistake(data []byte, err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: %w", FileName, err)
	}
	lines := strings.Split(strings.TrimRight(string(data), "\r\n"), "\n")
	// A character that YAML forbids has only an offset.
	atOffset := 1 + bytes.Count(data[:min(fault.Mark.Index, len(data))], []byte("\n"))
	number := min(cmp.Or(fault.Mark.Line, atOffset), len(lines))
	line, message := lines[number-1], "this is not valid YAML: "+fault.Message
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	// Text from a web page has them. The parser trips on that line or the next.
	hardSpace := slices.IndexFunc(lines[:number], func(line string) bool { return strings.Contains(line, "\u00a0") })
	switch {
	case hardSpace >= 0 && hardSpace+2 >= number:
		number, message = hardSpace+1, "this line has a non-breaking space, which YAML does not take for a space; type it again"
	case strings.Contains(indent, "\t"):
		message = "this line is indented with a tab; YAML takes only spaces"
	case fault.ContextMark.Line > 0 && fault.ContextMark.Line < number:
		message += fmt.Sprintf(" (%s that starts on line %d)", fault.ContextMsg, fault.ContextMark.Line)
	case strings.ContainsAny(line, "*@{%`"), strings.Count(line, ": ") > 1:
		message += `; a value that starts with * or @, or has { or ": " in it, needs quotes`
	}
	return &Mistake{number, errors.New(message)}
}

// decoder fills the format's types from YAML's nodes. The library's own keeps no lines, and would turn 010 into 8.
type decoder struct {
	mistakes
	nodes int
}

// follow resolves an alias, and returns nil once there have been too many nodes.
func (d *decoder) follow(node *yaml.Node) *yaml.Node {
	if d.nodes++; d.nodes == maxNodes {
		d.notef(node.Line, "with its aliases spelled out, the file has more than %d values", maxNodes)
	}
	if d.nodes >= maxNodes {
		return nil
	}
	return cmp.Or(node.Alias, node)
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// decode fills into from what stands under a key, which is on the given line.
func (d *decoder) decode(key string, line int, node *yaml.Node, into reflect.Value) {
	if node = d.follow(node); node == nil {
		return
	}
	if placed, ok := into.Addr().Interface().(interface{ place(int) }); ok {
		placed.place(line)
	}
	switch leaf, isLeaf := into.Addr().Interface().(scalar); {
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		d.notef(line, "%s starts with the YAML tag %s, which means nothing here; if it is text, put it in quotes", key, node.Tag)
	case isLeaf:
		if want, ok := readScalar(node, leaf.target()); !ok {
			d.mismatch(key, line, node, want)
		}
	case into.Kind() == reflect.Slice:
		d.list(key, line, node, into)
	case into.Kind() == reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for _, p := range d.pairs(key, line, node) {
			element := reflect.New(into.Type().Elem()).Elem()
			d.decode(p.key, p.line, p.value, element)
			into.SetMapIndex(reflect.ValueOf(p.key), element)
		}
	default:
		d.object(key, line, node, into)
	}
}

// readScalar returns what it wanted to find.
func readScalar(node *yaml.Node, target any) (want string, ok bool) {
	var err error
	isScalar := node.Kind == yaml.ScalarNode
	switch target := target.(type) {
	case *verbatim:
		*target = verbatim(node.Value)
		return "text", isScalar
	case *string:
		*target = node.Value
		return "text", isScalar && !isNull(node)
	case *bool:
		*target, err = strconv.ParseBool(node.Value)
		return "true or false", err == nil && node.ShortTag() == "!!bool"
	case *int:
		*target, err = strconv.Atoi(node.Value)
		return "a whole number", err == nil
	case *time.Duration:
		*target, err = time.ParseDuration(node.Value)
		return "a time like 30s or 5m", err == nil
	default:
		panic(fmt.Sprintf("the format has a value of type %T", target))
	}
}

func (d *decoder) mismatch(key string, line int, node *yaml.Node, want string) {
	got := fmt.Sprintf("%.40q", node.Value)
	switch {
	case node.Kind == yaml.SequenceNode:
		got = "a list"
	case node.Kind == yaml.MappingNode:
		got = "keys with values"
	case isNull(node):
		got = "empty"
	}
	d.notef(line, "%s must be %s, not %s", key, want, got)
}

func (d *decoder) list(key string, line int, node *yaml.Node, into reflect.Value) {
	if node.Kind != yaml.SequenceNode && !isNull(node) {
		d.mismatch(key, line, node, `a list, each item after "- "`)
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		d.decode("an item of "+key, item.Line, item, into.Index(i))
	}
}

func (d *decoder) object(key string, line int, node *yaml.Node, into reflect.Value) {
	fields := fieldsOf(into.Type())
	if fields[0].short && node.Kind != yaml.MappingNode {
		d.decode(key, line, node, into.FieldByIndex(fields[0].Index))
		return
	}
	var keys []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	before := len(d.mistakes)
	for _, p := range d.pairs(key, line, node) {
		holdsAnchors := into.Type() == reflect.TypeFor[file]() && strings.HasPrefix(p.key, extensionPrefix)
		if i := slices.Index(keys, p.key); i >= 0 {
			d.decode(p.key, p.line, p.value, into.FieldByIndex(fields[i].Index))
		} else if !holdsAnchors {
			d.notef(p.line, "%s has no key %.64q; %s", key, p.key, suggestion(usualKey(p.key, keys), keys))
		}
	}
	for _, f := range fields {
		// A key that is misspelled is not also missing.
		if f.required && into.FieldByIndex(f.Index).IsZero() && len(d.mistakes) == before {
			d.notef(line, "%s needs the key %q", key, f.key)
		}
	}
}

// usualKey translates what other tools, and Lodge's own flags, call a key.
func usualKey(key string, known []string) string {
	usual := map[string]string{
		"env": "variables", "vars": "variables", "env_file": "variableFiles", "handler": "entry", "entrypoint": "entry",
		"timeout": "callTimeout", "namespace": "tenant", "cron": "schedules", "path": "source", "allowOrigins": "origins",
	}[key]
	if slices.Contains(known, usual) {
		return usual
	}
	return key
}

type pair struct {
	key   string
	line  int
	value *yaml.Node
}

// pairs returns a mapping's own keys, and then those that "<<" adds to them.
func (d *decoder) pairs(key string, line int, node *yaml.Node) (pairs []pair) {
	if node.Kind != yaml.MappingNode {
		if !isNull(node) {
			d.mismatch(key, line, node, "keys with values")
		}
		return nil
	}
	lines := map[string]int{}
	var merged []*yaml.Node
	for both := range slices.Chunk(node.Content, 2) {
		name, value := d.follow(both[0]), both[1]
		switch {
		case name == nil:
			return nil
		case name.Kind != yaml.ScalarNode:
			d.mismatch("a key of "+key, name.Line, name, "text")
		case name.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case name.ShortTag() == "!!merge":
			merged = append(merged, value)
		case lines[name.Value] > 0:
			d.notef(name.Line, "%s has the key %.64q twice; the first is on line %d", key, name.Value, lines[name.Value])
		default:
			lines[name.Value] = name.Line
			pairs = append(pairs, pair{name.Value, name.Line, value})
		}
	}
	for _, alias := range merged {
		other := d.follow(alias)
		if other == nil {
			return nil
		}
		for _, p := range d.pairs("<<", alias.Line, other) {
			if lines[p.key] == 0 {
				lines[p.key] = p.line
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}
