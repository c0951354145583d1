package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/protocol/manage"
)

func limitsCommand(k *kubeFlags) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:   "limits [TENANT]",
		Short: "Print a tenant's limits, and how much of each it uses",
		Example: `  lodge limits
  lodge limits acme -o json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: k.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				k.overrides.Context.Namespace = args[0]
			}
			limits, err := k.readLimits(cmd)
			if err != nil {
				return err
			}
			return printLimits(cmd.OutOrStdout(), limits, output)
		},
	}
	output.bind(cmd, formatTable, formatJSON, formatYAML)
	return cmd
}

func (k *kubeFlags) readLimits(cmd *cobra.Command) (manage.Limits, error) {
	api, err := k.session(cmd)
	if err != nil {
		return manage.Limits{}, err
	}
	if api == nil {
		return k.limitsFromCluster(cmd.Context())
	}
	in, err := api.In()
	if err != nil {
		return manage.Limits{}, err
	}
	return manage.Call(cmd.Context(), api.Client, manage.GetLimits{InTenant: in})
}

// limitsFromCluster leaves out the use that only storage knows, and any that the user may not count.
func (k *kubeFlags) limitsFromCluster(ctx context.Context) (manage.Limits, error) {
	c, name, err := k.connect()
	if err != nil {
		return manage.Limits{}, err
	}
	report, err := c.Tenant(ctx, name)
	if err != nil {
		return manage.Limits{}, err
	}
	plan, err := c.Plan(ctx, report)
	if err != nil {
		return manage.Limits{}, err
	}
	use, errs := tenant.Measure(ctx, tenant.Client{Cluster: c, Name: name}.Meters()...)
	if errs = slices.DeleteFunc(errs, apierrors.IsForbidden); len(errs) > 0 {
		return manage.Limits{}, errs[0]
	}
	return manage.Limits{Plan: report.Status.Plan, Limits: tenant.Limits(plan, use)}, nil
}

func printLimits(w io.Writer, limits manage.Limits, output format) error {
	if output.structured() {
		return output.write(w, limits)
	}
	fmt.Fprintf(w, "Plan: %s\n\n", cmp.Or(display.Line(limits.Plan), "<none>"))
	return limitsTable(w, limits.Limits)
}

func limitsTable(w io.Writer, limits []manage.Limit) error {
	rows := [][]string{{"LIMIT", "USED", "ALLOWED"}}
	for _, limit := range limits {
		rows = append(rows, []string{limit.Title, limitAmount(limit.Used, limit.Unit, "-"), limitAmount(limit.Allowed, limit.Unit, "unlimited")})
	}
	return display.Table(w, rows)
}

func limitAmount(n *int64, unit, absent string) string {
	switch {
	case n == nil:
		return absent
	case unit == "bytes":
		return display.Bytes(*n)
	case unit == "":
		return strconv.FormatInt(*n, 10)
	default:
		return fmt.Sprintf("%d %s", *n, unit)
	}
}
