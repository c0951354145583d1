package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"lodge.dev/lodge/internal/cli/display"
)

const (
	formatTable = "table"
	formatWide  = "wide"
	formatName  = "name"
	formatJSON  = "json"
	formatYAML  = "yaml"
	formatCSV   = "csv"
)

// format is the value of -o. It is empty until the user gives one.
type format struct {
	name    string
	allowed []string
}

func (f *format) bind(cmd *cobra.Command, allowed ...string) {
	f.allowed = allowed
	cmd.Flags().VarP(f, "output", "o", "output format: "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (f *format) String() string { return f.name }
func (f *format) Type() string   { return "format" }

func (f *format) Set(name string) error {
	if !slices.Contains(f.allowed, name) {
		return fmt.Errorf("choose one of %s", strings.Join(f.allowed, ", "))
	}
	f.name = name
	return nil
}

func (f *format) structured() bool { return f.name == formatJSON || f.name == formatYAML }

// write prints value as JSON if that was asked for, and as YAML otherwise.
func (f *format) write(w io.Writer, value any) error {
	encode := display.YAML
	if f.name == formatJSON {
		encode = func(value any) (string, error) { return display.JSON(value, "  ") }
	}
	text, err := encode(value)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}

// objects prints a list as kubectl would, and reports whether the format is one that it prints: any but a table.
func (f *format) objects(w io.Writer, scheme *runtime.Scheme, list client.ObjectList) (printed bool, err error) {
	if !f.structured() && f.name != formatName {
		return false, nil
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return true, err
	}
	for _, item := range items {
		obj, _ := item.(client.Object)
		gvk, err := apiutil.GVKForObject(obj, scheme)
		if err != nil {
			return true, err
		}
		obj.GetObjectKind().SetGroupVersionKind(gvk)
		obj.SetManagedFields(nil)
		if f.name == formatName {
			fmt.Fprintf(w, "%s/%s\n", strings.ToLower(gvk.GroupKind().String()), obj.GetName())
		}
	}
	if f.name == formatName {
		return true, nil
	}
	return true, f.write(w, listOf(items))
}

// listOf wraps objects in the List that kubectl reads and writes.
func listOf[T any](items []T) map[string]any {
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]T{}, items...)}
}
