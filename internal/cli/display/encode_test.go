package display

import (
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"lodge.dev/lodge/internal/base/text"
)

func TestRawEscapes(t *testing.T) {
	encoders := map[string]func(any) (string, error){"yaml": YAML, "json": func(value any) (string, error) { return JSON(value, "  ") }}
	for _, raw := range []string{"\x1b[2J", "a\u009bb", "a\u202eb", "one\n\u202etwo\r\n", "\x7f\u0085\\\u2066", `plain \u202e é`} {
		want := map[string]any{raw: []any{raw, "yes", "1", 1.5}}
		for name, encode := range encoders {
			encoded, err := encode(want)
			if err != nil || strings.ContainsFunc(encoded, text.Steers) {
				t.Errorf("%q as %s is %q, %v", raw, name, encoded, err)
			}
			var got map[string]any
			if err := yaml.Unmarshal([]byte(encoded), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q as %s reads back as %q, %v", raw, name, got, err)
			}
		}
	}
}
