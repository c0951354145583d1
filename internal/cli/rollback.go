package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/client/release"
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
			c, namespace, err := k.connect()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			history, err := release.Read(ctx, c, client.ObjectKey{Namespace: namespace, Name: args[0]})
			if err != nil {
				return err
			}
			target, err := history.Pick(append(args, "")[1])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "rolling %s back to v%d\n", args[0], target.Spec.Sequence)
			serving, err := history.Rollback(ctx, c, target)
			if err != nil {
				return err
			}
			outcome := fmt.Sprintf("%s is live with the code and settings of v%d", args[0], target.Spec.Sequence)
			if serving != "" && serving != target.Name {
				outcome += ", as " + serving
			}
			fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return nil
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "longest wait for the version to load")
	return cmd
}
