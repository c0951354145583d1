package cli

import (
	"errors"

	"github.com/spf13/cobra"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/deploy"
)

func deleteCommand(k *kubeFlags) *cobra.Command {
	var ignoreNotFound bool
	cmd := &cobra.Command{
		Use:               "delete FUNCTION...",
		Short:             "Delete functions, with the routes, schedules and Package that deploy made",
		Example:           "  lodge delete hello -n acme",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: k.completeFunctions,
		RunE: func(cmd *cobra.Command, names []string) error {
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			printer := newDeployPrinter(cmd.OutOrStdout(), cmd.OutOrStdout())
			var faults []error
			for _, name := range names {
				removal, err := t.delete(cmd.Context(), name)
				for _, part := range removal.Parts {
					if part.Kept != "" {
						printer.event(deploy.Kept{Kind: part.Kind, Name: part.Name, Why: part.Kept})
					} else {
						printer.event(deploy.Applied{Kind: part.Kind, Name: part.Name, Outcome: deploy.Deleted})
					}
				}
				if !ignoreNotFound || !hasReason(err, lodgev1.ReasonFunctionNotFound) {
					faults = append(faults, err)
				}
			}
			return errors.Join(faults...)
		},
	}
	cmd.Flags().BoolVar(&ignoreNotFound, "ignore-not-found", false, "succeed when a function does not exist")
	return cmd
}
