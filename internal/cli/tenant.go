package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/protocol/manage"
)

func tenantCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tenant",
		Aliases: []string{"tenants"},
		Short:   "Add, list, suspend and remove tenants",
		Long:    "A tenant is a namespace with the label fission.io/managed=true. But for revoke, these commands change the Namespace and nothing else.",
		Example: `  lodge tenant add acme --plan free
  lodge tenant list`,
		// Without a body, cobra answers an unknown subcommand with help and success.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		tenantAddCommand(k), tenantListCommand(k), tenantDescribeCommand(k), tenantSuspendCommand(k),
		tenantRevokeCommand(k),
		changeCommand(k, "resume", "Serve a suspended tenant again", (*tenantChange).resume),
		changeCommand(k, "remove", "Remove a tenant's label, and keep its namespace and objects", (*tenantChange).remove),
	)
	return cmd
}

// tenantChange is a change to one Namespace, and the wait for Lodge to follow it.
type tenantChange struct {
	tenant.Client
	wait bool
	// api is nil with a kubeconfig.
	api *remote.Session
}

// changeCommand makes a command of a change, which returns what to say about the tenant afterwards.
func changeCommand(k *kubeFlags, verb, short string, change func(*tenantChange, context.Context) (string, error)) *cobra.Command {
	var (
		t       tenantChange
		timeout time.Duration
		home    string
	)
	cmd := &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Example:           "  lodge tenant " + verb + " acme",
		Args:              exactly("NAME"),
		ValidArgsFunction: k.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if t.Name = args[0]; len(validation.IsDNS1123Label(t.Name)) > 0 {
				return fmt.Errorf("the name %q must be at most 63 lower-case letters, digits and hyphens", t.Name)
			}
			if t.api, err = k.session(cmd, "wait", "host", "remove-host"); err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			if t.api == nil {
				if t.Cluster, _, err = k.connect(); err != nil {
					return err
				}
				t.Rules.Home = cluster.Home(ctx, t.Cluster, home)
			}
			outcome, err := change(&t, ctx)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), display.Line("tenant/"+t.Name+" "+outcome))
			return err
		},
	}
	cmd.Flags().BoolVar(&t.wait, "wait", true, "wait until Lodge has acted on the change")
	cmd.Flags().DurationVar(&timeout, "timeout", time.Minute, "longest wait")
	k.lodgeNamespace(cmd, &home)
	return cmd
}

func tenantAddCommand(k *kubeFlags) *cobra.Command {
	var (
		terms  tenant.Terms
		dryRun bool
		cmd    *cobra.Command
	)
	cmd = changeCommand(k, "add", "Create or label a namespace, and wait until it serves", func(t *tenantChange, ctx context.Context) (string, error) {
		if dryRun {
			return t.tryPlan(ctx, cmd.OutOrStdout(), terms)
		}
		return t.add(ctx, terms)
	})
	cmd.Example += "\n  lodge tenant add acme --plan paid --host api.acme.example\n  lodge tenant add acme --plan free --dry-run"
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "change nothing, list what --plan would do to the tenant, and fail if something would stop")
	cmd.Flags().StringVar(&terms.Plan, "plan", "", "TenantPlan (default the one that it has, else the install's)")
	cmd.Flags().StringSliceVar(&terms.Hosts, "host", nil, "custom domains to add to those that it has")
	cmd.Flags().StringSliceVar(&terms.DroppedHosts, "remove-host", nil, "custom domains to take away")
	_ = cmd.RegisterFlagCompletionFunc("plan", k.completePlans)
	return cmd
}

func tenantSuspendCommand(k *kubeFlags) *cobra.Command {
	var reason string
	cmd := changeCommand(k, "suspend", "Stop a tenant's calls, triggers and pods, and keep its objects", func(t *tenantChange, ctx context.Context) (string, error) {
		return t.suspend(ctx, reason)
	})
	cmd.Example += ` --reason "invoice 1042 is overdue"`
	cmd.Flags().StringVar(&reason, "reason", "", "why; the tenant can read it, and those who call its functions cannot")
	return cmd
}

func (t *tenantChange) add(ctx context.Context, terms tenant.Terms) (string, error) {
	if t.api != nil {
		return t.addWithToken(ctx, terms.Plan)
	}
	switch member, err := t.Add(ctx, terms); {
	case err != nil:
		return "", err
	case member.Suspended:
		return "labelled, but it is suspended; to serve it, run: lodge tenant resume " + t.Name, nil
	case !t.wait:
		return "labelled", nil
	}
	report, err := t.AwaitServing(ctx, terms.Plan)
	if err == nil {
		err = t.AwaitHosts(ctx, terms)
	}
	if err != nil {
		return "", err
	}
	return readyAt(report.Status.URL), nil
}

func readyAt(url string) string {
	if url == "" {
		return "is ready"
	}
	return "is ready at " + url
}

func (t *tenantChange) suspend(ctx context.Context, reason string) (string, error) {
	if t.api != nil {
		_, err := manage.Call(ctx, t.api.Client, &manage.SuspendTenant{InTenant: t.in(), Body: manage.Suspension{Reason: cmp.Or(reason, manage.NoReason)}})
		return "suspended", err
	}
	if err := t.Suspend(ctx, reason); err != nil || !t.wait {
		return "suspended", err
	}
	return "suspended", t.AwaitSuspended(ctx, reason)
}

func (t *tenantChange) resume(ctx context.Context) (string, error) {
	if t.api != nil {
		return "resumed", serving(manage.Call(ctx, t.api.Client, &manage.ResumeTenant{InTenant: t.in()}))
	}
	if err := t.Resume(ctx); err != nil || !t.wait {
		return "resumed", err
	}
	_, err := t.AwaitServing(ctx, "")
	return "resumed", err
}

func (t *tenantChange) remove(ctx context.Context) (string, error) {
	const outcome = "removed; its namespace and objects are kept"
	if t.api != nil {
		_, err := manage.Call(ctx, t.api.Client, &manage.RemoveTenant{InTenant: t.in()})
		return outcome + ", and its tokens are revoked", err
	}
	// This only takes the label off, so that it works while Lodge is down, and can be undone.
	const dormant = outcome + ", and its tokens work again if it is added again"
	if err := t.Remove(ctx); err != nil || !t.wait {
		return dormant, err
	}
	return dormant, t.AwaitRemoved(ctx)
}
