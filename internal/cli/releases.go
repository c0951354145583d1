package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/protocol/manage"
)

func releasesCommand(k *kubeFlags) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:               "releases FUNCTION",
		Short:             "List a function's versions, newest first",
		Example:           "  lodge releases hello -n acme",
		Args:              exactly("function"),
		ValidArgsFunction: k.completeFunctions,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			history := t.releases(args[0])
			list, err := history.List(cmd.Context())
			if err != nil {
				return err
			}
			if output.structured() {
				return output.write(cmd.OutOrStdout(), list)
			}
			versioning, err := history.Versioning(cmd.Context())
			if err != nil {
				return err
			}
			if len(list) == 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "%s has no versions: %s.\n", args[0], display.Line(versioning.WhyNone))
				return nil
			}
			for _, warning := range versioning.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", display.Block(warning))
			}
			return display.Table(cmd.OutOrStdout(), releaseRows(list))
		},
	}
	output.bind(cmd, formatJSON, formatYAML)
	return cmd
}

func releaseRows(list []manage.Release) [][]string {
	rows := [][]string{{"VERSION", "SERVING", "AGE", "CODE", "ALIASES", "CHANGE"}}
	for _, r := range list {
		serving, change := "no", strings.Join(r.Changed, ", ")
		if r.Serving {
			serving = "yes"
		}
		switch {
		case r.SameAs > 0:
			change = fmt.Sprintf("same as v%d", r.SameAs)
		case r.Number == 1:
			change = "first version"
		}
		rows = append(rows, []string{
			fmt.Sprintf("v%d", r.Number), serving, duration.HumanDuration(time.Since(r.Published)),
			fmt.Sprintf("%.12s", strings.TrimPrefix(r.Code, "sha256:")), strings.Join(r.Aliases, ", "), cmp.Or(r.Description, change, "<unknown>"),
		})
	}
	return rows
}
