package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/client/token"
)

const revokeTimeout = 2 * time.Minute

func tenantRevokeCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revoke NAME",
		Short: "End all of a tenant's credentials, while its functions go on serving",
		Long: `Revoke ends every token of the tenant's ServiceAccount fission-fetcher, whatever
its life, and all of the tenant's Lodge tokens and console sessions. It returns
after about 25 s, when no cache accepts one any more.

It does not end RoleBindings, tokens of other ServiceAccounts, groups at your
sign-in provider, the API keys of routes, or the values in the tenant's Secrets.
Take a person's rights away first, or they can get new credentials.`,
		Example:           "  lodge tenant revoke acme",
		Args:              exactly("NAME"),
		ValidArgsFunction: k.completeTenants,
	}
	var at gateway.Location
	k.gateway(cmd, &at)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := args[0]
		if login, err := k.login(); err != nil {
			return err
		} else if login.Token != "" {
			return fmt.Errorf("only an operator's kubeconfig can end ServiceAccount tokens; to end Lodge's own with a token, run: lodge token revoke --all -n %s", name)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), revokeTimeout)
		defer cancel()
		c, _, err := k.connect()
		if err != nil {
			return err
		}
		report, err := c.Tenant(ctx, name)
		if err != nil {
			return err
		}
		g, err := gateway.New(c, report, at)
		if err != nil {
			return err
		}
		t := tenant.Client{Cluster: c, Name: name}
		grants, err := t.Grants(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Revoking, and waiting about 25 s for caches to forget...")
		if err := t.Revoke(ctx, token.BehindGateway(g)); err != nil {
			return err
		}
		if len(grants) > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "Warning: these RoleBindings stay, and may let their subjects get new credentials: %s\n", display.Line(strings.Join(grants, ", ")))
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "tenant/%s credentials revoked; its Secrets and the API keys of its routes are unchanged\n", name)
		return err
	}
	return cmd
}
