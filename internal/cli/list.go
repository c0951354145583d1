package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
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
			c, namespace, err := k.connect()
			if err != nil {
				return err
			}
			if everywhere {
				namespace = ""
			}
			var functions fissionv1.FunctionList
			if err := c.List(cmd.Context(), &functions, client.InNamespace(namespace)); err != nil {
				return err
			}
			if printed, err := output.objects(cmd.OutOrStdout(), c.Scheme(), &functions); printed {
				return err
			}
			if len(functions.Items) == 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "No functions found in %s.\n", cmp.Or(namespace, "any namespace"))
				return nil
			}
			var routes fissionv1.HTTPTriggerList
			if err := c.List(cmd.Context(), &routes, client.InNamespace(namespace)); err != nil {
				return err
			}
			var timers fissionv1.TimeTriggerList
			if err := c.List(cmd.Context(), &timers, client.InNamespace(namespace)); err != nil {
				return err
			}
			// A role that was made before queues were served may lack them.
			var queues fissionv1.MessageQueueTriggerList
			if err := c.List(cmd.Context(), &queues, client.InNamespace(namespace)); err != nil && !apierrors.IsForbidden(err) {
				return err
			}
			reached := reaches(routes.Items, timers.Items, queues.Items)
			return display.Table(cmd.OutOrStdout(), functionRows(functions.Items, reached, everywhere, output.name == formatWide))
		},
	}
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "list the functions of every namespace")
	output.bind(cmd, formatWide, formatName, formatJSON, formatYAML)
	return cmd
}

// reach is how a function is called.
type reach struct{ routes, schedules, topics []string }

func reaches(routes []fissionv1.HTTPTrigger, timers []fissionv1.TimeTrigger, queues []fissionv1.MessageQueueTrigger) map[client.ObjectKey]reach {
	all := map[client.ObjectKey]reach{}
	for i := range routes {
		route := &routes[i]
		path := route.Spec.Host + deploy.Path(route)
		if len(route.Spec.APIKeys) > 0 {
			path += "(key)"
		}
		for _, name := range deploy.Targets(route) {
			key := client.ObjectKey{Namespace: route.Namespace, Name: name}
			all[key] = reach{routes: append(all[key].routes, path)}
		}
	}
	for _, timer := range timers {
		key := client.ObjectKey{Namespace: timer.Namespace, Name: timer.Spec.FunctionReference.Name}
		all[key] = reach{routes: all[key].routes, schedules: append(all[key].schedules, timer.Spec.Cron)}
	}
	for i := range queues {
		queue := &queues[i]
		key, topic := client.ObjectKey{Namespace: queue.Namespace, Name: queue.Spec.FunctionReference.Name}, queue.Spec.Topic
		if ready := readiness(queue); ready.Status == metav1.ConditionFalse {
			topic += "(" + ready.Reason + ")"
		}
		all[key] = reach{all[key].routes, all[key].schedules, append(all[key].topics, topic)}
	}
	return all
}

func functionRows(functions []fissionv1.Function, reached map[client.ObjectKey]reach, everywhere, wide bool) [][]string {
	rows := [][]string{{
		"NAMESPACE", "NAME", "READY", "REASON", "PODS", "ENVIRONMENT", "ROUTES", "AGE", "VERSION", "SCHEDULES", "TOPICS", "EXECUTOR", "MEMORY", "MESSAGE",
	}}
	for i := range functions {
		fn := &functions[i]
		ready, by := readiness(fn), reached[client.ObjectKeyFromObject(fn)]
		var memory string
		if limit := fn.Spec.Resources.Limits.Memory(); !limit.IsZero() {
			memory = limit.String()
		}
		rows = append(rows, []string{
			fn.Namespace, fn.Name, string(ready.Status), ready.Reason, strconv.Itoa(int(fn.Status.Pods)), fn.Spec.Environment.Name,
			strings.Join(by.routes, ","), age(fn), strings.TrimPrefix(fn.Status.Version, fn.Name+"-"), strings.Join(by.schedules, "; "),
			strings.Join(by.topics, ","), string(fn.Spec.Executor()), memory, ready.Message,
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

// readiness is unknown while status is about an earlier spec.
func readiness(obj status.Object) metav1.Condition {
	if ready := cluster.Current(obj, lodgev1.ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{Status: metav1.ConditionUnknown, Message: "the executor has not reported on it yet"}
}

func age(obj client.Object) string {
	return duration.HumanDuration(time.Since(obj.GetCreationTimestamp().Time))
}
