package podspec

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// findings collects what is wrong with a pod.
type findings []string

func (f *findings) add(path *field.Path, why string) {
	*f = append(*f, path.String()+" "+why)
}

func (f *findings) refuseIf(asked bool, path *field.Path) {
	if asked {
		f.add(path, "is not allowed")
	}
}

// only refuses every field of a struct that is set and is not among allowed.
func (f *findings) only(path *field.Path, value any, allowed ...string) {
	for info, value := range reflect.Indirect(reflect.ValueOf(value)).Fields() {
		name := jsonName(info)
		f.refuseIf(!isEmpty(value) && !slices.Contains(allowed, name), path.Child(name))
	}
}

// same refuses every field in which two structs differ, but for the one excepted.
func (f *findings) same(path *field.Path, got, want any, except string) {
	for info, value := range reflect.Indirect(reflect.ValueOf(got)).Fields() {
		original := reflect.Indirect(reflect.ValueOf(want)).FieldByIndex(info.Index)
		if name := jsonName(info); name != except && !equality.Semantic.DeepEqual(value.Interface(), original.Interface()) {
			f.add(path.Child(name), "cannot be changed: the container is Lodge's, and an overlay may set only its "+except)
		}
	}
}

// unique refuses each key that comes a second time.
func unique[T any](f *findings, path *field.Path, items []T, key func(T) string) {
	seen := map[string]bool{}
	for _, item := range items {
		name := key(item)
		if seen[name] {
			f.add(path.Key(name), "is given twice, or is one of Lodge's own")
		}
		seen[name] = true
	}
}

func jsonName(info reflect.StructField) string {
	name, _, _ := strings.Cut(info.Tag.Get("json"), ",")
	return name
}

func isEmpty(value reflect.Value) bool {
	if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return value.Len() == 0
	}
	return value.IsZero()
}

func isTrue(flag *bool) bool { return flag != nil && *flag }
