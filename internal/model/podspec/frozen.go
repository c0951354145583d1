package podspec

import (
	_ "embed"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// frozenLayout has a line for each type in a pod template, with its JSON fields in the order
// of k8s.io/api v0.37. A field that ends in ! is written even when empty. It never changes.
//
//go:embed frozen.txt
var frozenLayout string

// Frozen returns a pod template, or a part of one, as the JSON that the first release
// digested. With encoding/json, a new version of k8s.io/api could change every digest by
// adding, moving or retagging a field. Here a later field counts only where it is set.
func Frozen(part any) json.RawMessage {
	return appendFrozen(nil, reflect.ValueOf(part))
}

func appendFrozen(out []byte, value reflect.Value) []byte {
	_, encodesItself := reflect.TypeAssert[json.Marshaler](value)
	switch kind := value.Kind(); {
	case encodesItself:
	case kind == reflect.Pointer && !value.IsNil():
		return appendFrozen(out, value.Elem())
	case kind == reflect.Struct:
		return appendObject(out, value)
	case kind == reflect.Slice && value.Len() > 0 && value.Index(0).Kind() == reflect.Struct:
		out = append(out, '[')
		for _, item := range value.Seq2() {
			out = append(appendFrozen(out, item), ',')
		}
		return closeWith(out, ']')
	}
	encoded, err := json.Marshal(value.Interface())
	utilruntime.Must(err) // API types always encode
	return append(out, encoded...)
}

func appendObject(out []byte, object reflect.Value) []byte {
	fields := map[string]reflect.Value{}
	collectFields(fields, object)
	_, layout, _ := strings.Cut(frozenLayout, "\n"+object.Type().Name()+":")
	layout, _, _ = strings.Cut(layout, "\n")

	out = append(out, '{')
	write := func(name string, always bool) {
		field, exists := fields[name]
		delete(fields, name)
		if !exists {
			return
		}
		if always || !isEmpty(field) {
			out = append(appendFrozen(append(out, `"`+name+`":`...), field), ',')
		}
	}
	for name := range strings.FieldsSeq(layout) {
		write(strings.CutSuffix(name, "!"))
	}
	for _, later := range slices.Sorted(maps.Keys(fields)) {
		write(later, false)
	}
	return closeWith(out, '}')
}

func collectFields(fields map[string]reflect.Value, object reflect.Value) {
	for info, field := range object.Fields() {
		if name := jsonName(info); name != "" {
			fields[name] = field
		} else if info.Anonymous {
			collectFields(fields, field)
		}
	}
}

// closeWith ends a list or an object, in place of the comma after its last item.
func closeWith(out []byte, bracket byte) []byte {
	if last := len(out) - 1; out[last] == ',' {
		out = out[:last]
	}
	return append(out, bracket)
}
