package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
)

func rollbackCommand(k *kubeFlags) *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "rollback FUNCTION [VERSION]",
		Short: "Return a function to an earlier version, with no build and no failed call",
		Long: `Return a function's code and settings to an earlier version: by default, the one
before that which serves. VERSION is 3, v3 or a full name such as hello-v3.

The result is a new version. If the old one no longer loads, nothing is changed.`,
		Example: `  lodge rollback hello -n acme
  lodge rollback hello v3 -n acme`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: k.completeFunctions,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			history := t.releases(args[0])
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			to, err := history.Get(ctx, append(args, "")[1])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "rolling %s back to v%d\n", args[0], to.Number)
			done, err := history.Rollback(cmd.Context(), to.Name, timeout)
			if err != nil {
				return err
			}
			outcome := fmt.Sprintf("%s is live with the code and settings of v%d", args[0], to.Number)
			if done.Serving != "" && done.Serving != to.Name {
				outcome += ", as " + display.Line(done.Serving)
			}
			fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return nil
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "longest wait for the version to load")
	return cmd
}
