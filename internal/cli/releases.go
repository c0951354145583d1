package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/release"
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
			c, namespace, err := k.connect()
			if err != nil {
				return err
			}
			history, err := release.Read(cmd.Context(), c, client.ObjectKey{Namespace: namespace, Name: args[0]})
			if err != nil {
				return err
			}
			list, err := history.List(cmd.Context(), c)
			switch {
			case err != nil:
				return err
			case output.structured():
				return output.write(cmd.OutOrStdout(), list)
			case len(list) == 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "%s has no versions: %s.\n", args[0], display.Line(history.WhyNone()))
				return nil
			}
			for _, conditionType := range []string{lodgev1.ConditionReady, lodgev1.ConditionVersioned} {
				if fault := cluster.Current(history.Function, conditionType); fault != nil && fault.Status == metav1.ConditionFalse {
					fmt.Fprintln(cmd.ErrOrStderr(), "warning:", display.Block(cluster.Cause(fault)))
				}
			}
			return display.Table(cmd.OutOrStdout(), releaseRows(list))
		},
	}
	output.bind(cmd, formatJSON, formatYAML)
	return cmd
}

func releaseRows(list []release.Release) [][]string {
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
