package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/protocol/manage"
)

func listCommand(k *kubeFlags) *cobra.Command {
	var (
		everywhere bool
		output     format
	)
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List functions, with their state, routes, version, schedules and topics",
		Example: `  lodge list -n acme
  lodge list -A -o wide`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := k.target(cmd, "all-namespaces")
			if err != nil {
				return err
			}
			asTable := !output.structured() && output.name != formatName
			if direct, ok := t.(directTarget); ok {
				if everywhere {
					direct.namespace = ""
				}
				if t = direct; !asTable {
					return printFunctionObjects(cmd, direct, output)
				}
			}
			functions, err := t.functions(cmd.Context())
			switch {
			case err != nil:
				return err
			case output.structured():
				// The objects have the values of variables, which the API never gives back.
				return output.write(cmd.OutOrStdout(), manage.Page[manage.Function]{Items: functions})
			case !asTable:
				for _, fn := range functions {
					fmt.Fprintf(cmd.OutOrStdout(), "function.%s/%s\n", fissionv1.GroupVersion().Group, display.Line(fn.Name))
				}
				return nil
			case len(functions) == 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "No functions found in %s.\n", cmp.Or(t.name(), "any namespace"))
				return nil
			}
			return display.Table(cmd.OutOrStdout(), functionRows(functions, everywhere, output.name == formatWide))
		},
	}
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "list the functions of every namespace")
	output.bind(cmd, formatWide, formatName, formatJSON, formatYAML)
	return cmd
}

func printFunctionObjects(cmd *cobra.Command, t directTarget, output format) error {
	var functions fissionv1.FunctionList
	if err := t.cluster.List(cmd.Context(), &functions, client.InNamespace(t.namespace)); err != nil {
		return err
	}
	_, err := output.objects(cmd.OutOrStdout(), t.cluster.Scheme(), &functions)
	return err
}

func functionRows(functions []manage.Function, everywhere, wide bool) [][]string {
	rows := [][]string{{
		"NAMESPACE", "NAME", "READY", "REASON", "PODS", "ENVIRONMENT", "ROUTES", "AGE", "VERSION", "SCHEDULES", "TOPICS", "EXECUTOR", "MEMORY", "MESSAGE",
	}}
	for _, fn := range functions {
		rows = append(rows, []string{
			fn.Tenant, fn.Name, fn.Ready, fn.State.Reason, strconv.Itoa(fn.Pods), fn.Runtime, strings.Join(fn.Routes, ","),
			duration.HumanDuration(time.Since(fn.CreatedAt)), strings.TrimPrefix(fn.Version, fn.Name+"-"), strings.Join(fn.Schedules, "; "),
			strings.Join(fn.Topics, ","), fn.Executor, fn.Memory, fn.State.Message,
		})
	}
	for i, row := range rows {
		if !wide {
			row = row[:len(row)-3]
		}
		if !everywhere {
			row = row[1:]
		}
		rows[i] = row
	}
	return rows
}

func age(obj client.Object) string {
	return duration.HumanDuration(time.Since(obj.GetCreationTimestamp().Time))
}
