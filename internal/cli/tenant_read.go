package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
)

func tenantListCommand(k *kubeFlags) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List tenants",
		Example: "  lodge tenant list -o wide",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, _, err := k.connect()
			if err != nil {
				return err
			}
			var tenants lodgev1.TenantList
			if err := c.List(cmd.Context(), &tenants); err != nil {
				return err
			}
			if printed, err := output.objects(cmd.OutOrStdout(), c.Scheme(), &tenants); printed {
				return err
			}
			all, err := withUnreported(cmd.Context(), c, tenants.Items)
			if err != nil {
				return err
			}
			if len(all) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "No tenants found. Add one with: lodge tenant add NAME")
				return nil
			}
			return display.Table(cmd.OutOrStdout(), tenantRows(all, output.name == formatWide))
		},
	}
	cmd.Flags().BoolP("all-namespaces", "A", true, "accepted out of habit; all tenants are always listed")
	output.bind(cmd, formatWide, formatName, formatJSON, formatYAML)
	return cmd
}

// withUnreported adds the labelled namespaces that have no Tenant, which would otherwise vanish while the executor is down.
func withUnreported(ctx context.Context, c *cluster.Cluster, tenants []lodgev1.Tenant) ([]lodgev1.Tenant, error) {
	var namespaces corev1.NamespaceList
	if err := c.List(ctx, &namespaces); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	rules := membership.Rules{Home: cluster.Home(ctx, c, cluster.DefaultLodgeNamespace)}
	byName := map[string]lodgev1.Tenant{}
	for i := range namespaces.Items {
		ns := &namespaces.Items[i]
		if member, ok := rules.Of(ns); ok {
			byName[ns.Name] = lodgev1.Tenant{ObjectMeta: ns.ObjectMeta, Status: lodgev1.TenantStatus{Source: member.Source}}
		}
	}
	for _, tenant := range tenants {
		byName[tenant.Name] = tenant
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b lodgev1.Tenant) int { return cmp.Compare(a.Name, b.Name) }), nil
}

func tenantRows(tenants []lodgev1.Tenant, wide bool) [][]string {
	rows := [][]string{{"NAME", "READY", "REASON", "PLAN", "SOURCE", "AGE", "HOSTS", "MESSAGE"}}
	for i := range tenants {
		tenant := &tenants[i]
		ready := readiness(tenant)
		rows = append(rows, []string{
			tenant.Name, string(ready.Status), ready.Reason, tenant.Status.Plan, string(tenant.Status.Source), age(tenant),
			strings.Join(tenant.Status.Hosts, ","), ready.Message,
		})
	}
	for i, row := range rows {
		if !wide {
			rows[i] = row[:len(row)-2]
		}
	}
	return rows
}

func tenantDescribeCommand(k *kubeFlags) *cobra.Command {
	return &cobra.Command{
		Use:               "describe [NAME]",
		Short:             "Show a tenant's state, and what it uses of its plan",
		Example:           "  lodge tenant describe acme",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: k.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, name, err := k.connect()
			if err != nil {
				return err
			}
			if len(args) > 0 {
				name = args[0]
			}
			tenant, err := c.Tenant(cmd.Context(), name)
			if err != nil {
				return err
			}
			return describe(cmd.Context(), cmd.OutOrStdout(), c, tenant)
		},
	}
}

func describe(ctx context.Context, w io.Writer, c *cluster.Cluster, tenant *lodgev1.Tenant) error {
	rows := [][]string{
		{"Name:", tenant.Name},
		{"Source:", string(tenant.Status.Source)},
		{"Plan:", tenant.Status.Plan},
		{"URL:", tenant.Status.URL},
		{"Hosts:", strings.Join(tenant.Status.Hosts, ", ")},
		{"Runtimes:", strings.Join(slices.Sorted(maps.Keys(tenant.Status.Runtimes)), ", ")},
		{"Age:", age(tenant)},
	}
	used, err := planUse(ctx, c, tenant)
	if err != nil {
		return err
	}
	if err := display.Table(w, append(rows, used...)); err != nil {
		return err
	}
	fmt.Fprintln(w)
	conditions := [][]string{{"CONDITION", "STATUS", "REASON", "MESSAGE"}}
	for _, condition := range tenant.Status.Conditions {
		conditions = append(conditions, []string{condition.Type, string(condition.Status), condition.Reason, condition.Message})
	}
	return display.Table(w, conditions)
}

// planUse leaves out what the user may not read: a tenant sees its counts, but not the plan's limits.
func planUse(ctx context.Context, c *cluster.Cluster, tenant *lodgev1.Tenant) ([][]string, error) {
	var stored lodgev1.TenantPlan
	known := tenant.Status.Plan == "" || c.Get(ctx, client.ObjectKey{Name: tenant.Status.Plan}, &stored) == nil
	plan := membership.PlanOf(&stored)

	var rows [][]string
	for _, kind := range []struct {
		title, apiVersion, kind string
		labels                  client.HasLabels
		limit                   int
	}{
		{"Functions:", fissionv1.GroupVersion().String(), "FunctionList", nil, plan.Functions},
		{"Routes:", fissionv1.GroupVersion().String(), "HTTPTriggerList", nil, plan.Routes},
		{"Timers:", fissionv1.GroupVersion().String(), "TimeTriggerList", nil, plan.Timers},
		{"Queue triggers:", fissionv1.GroupVersion().String(), "MessageQueueTriggerList", nil, plan.QueueTriggers},
		{"Pods:", "v1", "PodList", client.HasLabels{lodgev1.LabelRole}, plan.Pods},
	} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: kind.apiVersion, Kind: kind.kind}}
		if err := c.List(ctx, list, client.InNamespace(tenant.Namespace), kind.labels); apierrors.IsForbidden(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		elsewhere := 0
		if kind.kind == "PodList" {
			elsewhere = sharedPods(ctx, c, tenant.Namespace)
		}
		count := fmt.Sprint(len(list.Items) + elsewhere)
		if known {
			count += fmt.Sprintf(" of %d", kind.limit)
		}
		rows = append(rows, []string{kind.title, count})
	}
	return rows, nil
}

// sharedPods counts a tenant's pods that are outside its namespace, as far as its Functions can be read.
func sharedPods(ctx context.Context, c client.Reader, namespace string) (pods int) {
	var functions fissionv1.FunctionList
	_ = c.List(ctx, &functions, client.InNamespace(namespace)) // the row of functions has shown any failure
	for _, fn := range functions.Items {
		pods += int(fn.Status.SharedPods)
	}
	return pods
}
