package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/protocol/manage"
)

func tokenCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Manage the tokens of the management API and the console",
		Long: `A token lets its holder use the API, the console and this command without a
kubeconfig. It is for one tenant, with the role deploy or view. An operator's
token belongs to no tenant, and may do everything in all of them.`,
		Example: `  lodge token create ci -n acme
  lodge token revoke ci -n acme`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(tokenCreateCommand(k), tokenListCommand(k), tokenRevokeCommand(k))
	return cmd
}

func tokenCreateCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Make a token, and print it this once", Args: exactly("NAME"), ValidArgsFunction: cobra.NoFileCompletions,
		Example: `  lodge token create ci -n acme --expires 720h
  lodge token create dashboard -n acme --role view
  lodge token create backend --role operator`,
	}
	var role, expires string
	roles := []string{string(manage.Deploy), string(manage.View), string(manage.Operator)}
	cmd.Flags().StringVar(&role, "role", roles[0], "deploy, view, or operator, which is for all tenants")
	cmd.Flags().StringVar(&expires, "expires", "", "when it ends: in 720h or 30d, at the start of a day in UTC (2027-03-01), or at an RFC 3339 time (default never)")
	_ = cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(roles, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
	way := k.tokenWay(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		spec := manage.TokenSpec{Name: args[0], Role: manage.Role(role)}
		if !slices.Contains(roles, role) {
			return fmt.Errorf("--role: choose one of %s", strings.Join(roles, ", "))
		}
		if err := checkTokenName(spec.Name); err != nil {
			return err
		}
		if cmd.Flags().Changed("expires") {
			if spec.ExpiresAt, err = parseExpiry(expires, time.Now()); err != nil {
				return fmt.Errorf("--expires: %w", err)
			}
		}
		whose := tenantsTokens
		if spec.Role == manage.Operator {
			whose = operatorsTokens
		}
		return way.with(cmd, whose, func(ctx context.Context, tokens ownedTokens) error {
			issued, err := tokens.Create(ctx, spec)
			if err != nil {
				return err
			}
			if tenant := k.overrides.Context.Namespace; whose == operatorsTokens && tenant != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "Warning: -n does not confine an operator's token. It may do everything in every tenant, "+
					"so do not give it to %s. To end it, run: lodge token revoke %s --operator\n", display.Line(tenant), spec.Name)
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "token/%s created for %s. It is not shown again.\n", display.Line(issued.Describe()), tokens.owner())
			_, err = fmt.Fprintln(cmd.OutOrStdout(), display.Line(issued.Secret))
			return err
		})
	}
	return cmd
}

func checkTokenName(name string) error {
	if validation.IsDNS1123Label(name) != nil {
		return fmt.Errorf("%q is not a token's name, which has at most 63 lower-case letters, digits and hyphens, and no hyphen at either end", name)
	}
	return nil
}

// parseExpiry takes no form, such as 01/02/2027, that people read in two ways.
func parseExpiry(text string, now time.Time) (at time.Time, err error) {
	text = strings.TrimSpace(text)
	count, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(count, 10, 16); inDays && err == nil {
		at = now.UTC().AddDate(0, 0, int(days))
	} else if life, err := time.ParseDuration(text); err == nil {
		at = now.Add(life)
	} else if at, err = time.Parse(time.DateOnly, text); err != nil {
		if at, err = time.Parse(time.RFC3339, text); err != nil {
			return at, fmt.Errorf("%q is not a time; write 720h, 30d, 2027-03-01 or 2027-03-01T12:00:00Z", text)
		}
	}
	if !at.After(now) {
		return at, fmt.Errorf("%s is not in the future", text)
	}
	return at, nil
}

func tokenListCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the tokens, without their secrets", Args: cobra.NoArgs,
		Example: "  lodge token list -n acme\n  lodge token list --operator"}
	var output format
	output.bind(cmd, formatJSON, formatYAML)
	way := k.tokenWay(cmd)
	whose := way.ownerFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return way.with(cmd, whose(), func(ctx context.Context, tokens ownedTokens) error {
			found, err := tokens.List(ctx)
			switch {
			case err != nil:
				return err
			case output.structured():
				return output.write(cmd.OutOrStdout(), found)
			case len(found) == 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "There is no token for %s.\n", tokens.owner())
				return nil
			}
			return printTokens(cmd.OutOrStdout(), found, time.Now())
		})
	}
	return cmd
}

func printTokens(w io.Writer, tokens []manage.Token, now time.Time) error {
	rows := [][]string{{"NAME", "ROLE", "AGE", "CREATED-BY", "EXPIRES", "LAST-USED"}}
	for _, token := range tokens {
		expires, used := "never", "never"
		if at := token.ExpiresAt; at.After(now) {
			expires = at.UTC().Format(time.RFC3339)
		} else if !at.IsZero() {
			expires = "expired"
		}
		if !token.LastUsedAt.IsZero() {
			used = duration.HumanDuration(max(0, now.Sub(token.LastUsedAt))) + " ago"
		}
		rows = append(rows, []string{token.Name, string(token.Role), duration.HumanDuration(max(0, now.Sub(token.CreatedAt))), token.CreatedBy, expires, used})
	}
	return display.Table(w, rows)
}

func tokenRevokeCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "revoke NAME | --all", Short: "Make a token useless, within 5 s", Args: cobra.MaximumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  lodge token revoke ci -n acme\n  lodge token revoke --all -n acme\n  lodge token revoke backend --operator"}
	var all bool
	cmd.Flags().BoolVar(&all, "all", false, "revoke every token, also the one in use, and sign everybody out")
	way := k.tokenWay(cmd)
	whose := way.ownerFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if all == (len(args) == 1) {
			return errors.New("give either a token's NAME or --all")
		}
		if all {
			// Leaving -n out must not be enough to end all of the operator's.
			return way.with(cmd, cmp.Or(whose(), tenantsTokens), func(ctx context.Context, tokens ownedTokens) error {
				if err := tokens.RevokeAll(ctx); err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "all tokens and sessions of %s revoked\n", tokens.owner())
				return nil
			})
		}
		if err := checkTokenName(args[0]); err != nil {
			return err
		}
		return way.with(cmd, whose(), func(ctx context.Context, tokens ownedTokens) error {
			err := tokens.Revoke(ctx, args[0])
			if p := problem.As(err); p != nil && p.Status == http.StatusNotFound && tokens.mayBeOperators {
				return fmt.Errorf("%s in %s; for an operator's token, give --operator", p.Detail, tokens.owner())
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "token/%s revoked\n", args[0])
			}
			return err
		})
	}
	return cmd
}
