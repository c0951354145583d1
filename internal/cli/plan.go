package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/protocol/manage"
)

func planCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plan",
		Short:   "Learn what a change to a TenantPlan would stop",
		Example: "  lodge plan check free.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(planCheckCommand(k))
	return cmd
}

func planCheckCommand(k *kubeFlags) *cobra.Command {
	var (
		home   string
		output format
	)
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "List what the TenantPlans in a file would do to their tenants",
		Long: `Check changes nothing, and fails if something that is served today would stop.
FILE is YAML or JSON, or - for standard input. Objects of other kinds are passed over.`,
		Example: `  lodge plan check free.yaml
  helm template lodge charts/lodge -f values.yaml | lodge plan check -`,
		Args: exactly("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			in := cmd.InOrStdin()
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				in = file
			}
			proposal, err := tenant.ReadPlans(in)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			c, _, err := k.connect()
			if err != nil {
				return err
			}
			trials, err := tenant.TryPlans(cmd.Context(), c, cluster.Home(cmd.Context(), c, home), proposal)
			if err != nil {
				return err
			}
			return printTrials(cmd.OutOrStdout(), &output, trials)
		},
	}
	output.bind(cmd, formatJSON, formatYAML)
	k.lodgeNamespace(cmd, &home)
	return cmd
}

func printTrials(w io.Writer, output *format, trials []tenant.Trial) error {
	stops := 0
	for _, trial := range trials {
		for _, outcome := range trial.Tenants {
			stops += countStops(outcome.Effects)
		}
		if !output.structured() {
			printTrial(w, trial)
		}
	}
	if output.structured() {
		if err := output.write(w, trials); err != nil {
			return err
		}
	}
	if stops > 0 {
		return errReported
	}
	return nil
}

// printTrial gives once, and last, what holds for every tenant of the plan.
func printTrial(w io.Writer, trial tenant.Trial) {
	tenantsWith := map[manage.Effect]int{}
	for _, outcome := range trial.Tenants {
		for _, effect := range outcome.Effects {
			tenantsWith[effect]++
		}
	}
	common := func(effect manage.Effect) bool { return effect.Kind == "" && tenantsWith[effect] == len(trial.Tenants) }
	harmed := 0
	for _, outcome := range trial.Tenants {
		printEffects(w, outcome.Tenant, slices.DeleteFunc(slices.Clone(outcome.Effects), common))
		harmed += min(countStops(outcome.Effects), 1)
	}
	if len(trial.Tenants) > 0 {
		printEffects(w, "all tenants", slices.DeleteFunc(trial.Tenants[0].Effects, func(effect manage.Effect) bool { return !common(effect) }))
	}
	fmt.Fprintf(w, "tenantplan/%s is unchanged; something would stop for %d of its %d tenants\n", display.Line(trial.Plan), harmed, len(trial.Tenants))
}

func printEffects(w io.Writer, whose string, effects []manage.Effect) {
	for _, effect := range effects {
		mark, about := "changes", strings.TrimSpace(effect.Kind+" "+effect.Name)
		if effect.Stops {
			mark = display.Red.On(w, "STOPS  ")
		}
		parts := slices.DeleteFunc([]string{whose, about, effect.Reason, effect.Message}, func(part string) bool { return part == "" })
		fmt.Fprintf(w, "%s  %s\n", mark, display.Line(strings.Join(parts, ": ")))
	}
}

func countStops(effects []manage.Effect) (n int) {
	for _, effect := range effects {
		if effect.Stops {
			n++
		}
	}
	return n
}

// tryPlan is the dry run of lodge tenant add.
func (t *tenantChange) tryPlan(ctx context.Context, w io.Writer, terms tenant.Terms) (outcome string, err error) {
	if terms.Plan == "" || len(terms.Hosts)+len(terms.DroppedHosts) > 0 {
		return "", errors.New("--dry-run tries a change of plan, so it needs --plan and takes no hosts")
	}
	var change manage.PlanChange
	if t.api != nil {
		change, err = manage.Call(ctx, t.api.Client, &manage.SetPlan{InTenant: t.in(), Body: manage.PlanChoice{Plan: terms.Plan, DryRun: true}})
	} else {
		change.Effects, err = t.TryPlan(ctx, terms.Plan)
	}
	if err != nil {
		return "", err
	}
	printEffects(w, "", change.Effects)
	if stops := countStops(change.Effects); stops > 0 {
		return "", fmt.Errorf("tenant/%s is unchanged; on plan %s, %d of the above would stop", t.Name, terms.Plan, stops)
	}
	return "is unchanged; on plan " + terms.Plan + ", all its objects would still be served", nil
}
