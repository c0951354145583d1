package api

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/test/framework"
)

func TestObjectsOfFissionsCLILoseNothing(t *testing.T) {
	t.Parallel()
	c, decode := framework.Shared(t), newDecoder()
	namespace := c.Namespace(t)
	file, err := os.ReadFile("testdata/cli-objects.yaml")
	framework.Must(t, err)
	kinds := map[string]bool{}
	for _, manifest := range strings.Split(string(file), "\n---\n")[1:] {
		sent := parse(t, manifest)
		sent.SetNamespace(namespace)
		kinds[sent.GetKind()] = true
		t.Run(sent.GetKind()+"/"+sent.GetName(), func(t *testing.T) {
			stored := sent.DeepCopy()
			framework.Must(t, c.Client.Create(t.Context(), stored, client.FieldValidation("Strict")))
			for _, path := range lost("spec", sent.Object["spec"], stored.Object["spec"], false) {
				t.Errorf("the API server lost %s", path)
			}

			typed, err := decode(stored)
			framework.Must(t, err)
			framework.Must(t, c.Client.Update(t.Context(), typed.(client.Object)))
			framework.Must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(stored), stored))
			for _, path := range lost("spec", sent.Object["spec"], stored.Object["spec"], true) {
				t.Errorf("a write through the Go types lost %s", path)
			}
		})
	}
	if len(kinds) != 8 {
		t.Errorf("the test data has %d kinds, want 8", len(kinds))
	}
}

// lost lists what want has and got has not. Go's types may leave out a value that is zero.
func lost(path string, want, got any, zeroIsAbsent bool) (paths []string) {
	switch want := want.(type) {
	case nil:
	case map[string]any:
		fields, ok := got.(map[string]any)
		if !ok && !zeroIsAbsent {
			return []string{path}
		}
		for name, value := range want {
			paths = append(paths, lost(path+"."+name, value, fields[name], zeroIsAbsent)...)
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			return []string{path}
		}
		for i := range want {
			paths = append(paths, lost(fmt.Sprintf("%s[%d]", path, i), want[i], items[i], zeroIsAbsent)...)
		}
	default:
		if omitted := zeroIsAbsent && got == nil && reflect.ValueOf(want).IsZero(); want != got && !omitted {
			return []string{fmt.Sprintf("%s: %v became %v", path, want, got)}
		}
	}
	return paths
}
