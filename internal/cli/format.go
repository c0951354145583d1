package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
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
	if f.name == formatJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}
