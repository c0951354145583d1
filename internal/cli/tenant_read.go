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

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/model/membership"
)

const noTenants = "No tenants found. Add one with: lodge tenant add NAME"

func tenantListCommand(k *kubeFlags) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List tenants",
		Example: "  lodge tenant list -o wide",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if api, err := k.session(cmd); err != nil {
				return err
			} else if api != nil {
				return listTenantsWithToken(cmd, api, &output)
			}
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
				fmt.Fprintln(cmd.ErrOrStderr(), noTenants)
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
		ready := cluster.Readiness(tenant)
		rows = append(rows, []string{
			tenant.Name, string(ready.Status), ready.Reason, tenant.Status.Plan, string(tenant.Status.Source), age(tenant),
			strings.Join(tenant.Status.Hosts, ","), ready.Message,
		})
	}
	return narrowed(rows, wide)
}

// narrowed drops the hosts and the message, unless the table is to be wide.
func narrowed(rows [][]string, wide bool) [][]string {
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
			if api, err := k.session(cmd); err != nil {
				return err
			} else if api != nil {
				return describeWithToken(cmd.Context(), cmd.OutOrStdout(), api, args)
			}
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

// planUse leaves out what the user may not read.
func planUse(ctx context.Context, c *cluster.Cluster, report *lodgev1.Tenant) ([][]string, error) {
	plan, err := c.Plan(ctx, report)
	known := err == nil
	use, errs := tenant.Measure(ctx, tenant.Client{Cluster: c, Name: report.Namespace}.Meters()...)
	if errs = slices.DeleteFunc(errs, apierrors.IsForbidden); len(errs) > 0 {
		return nil, errs[0]
	}

	var rows [][]string
	for _, limit := range []struct {
		title, name string
		allowed     int
	}{
		{"Functions:", tenant.Functions, plan.Functions},
		{"Routes:", tenant.Routes, plan.Routes},
		{"Timers:", tenant.Timers, plan.Timers},
		{"Queue triggers:", tenant.QueueTriggers, plan.QueueTriggers},
		{"Pods:", tenant.Pods, plan.Pods},
	} {
		switch used, counted := use[limit.name]; {
		case counted && known:
			rows = append(rows, []string{limit.title, fmt.Sprintf("%d of %d", used, limit.allowed)})
		case counted:
			rows = append(rows, []string{limit.title, fmt.Sprint(used)})
		}
	}
	return rows, nil
}
