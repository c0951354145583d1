package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
			c, namespace, err := k.connect()
			if err != nil {
				return err
			}
			printer := newDeployPrinter(cmd.OutOrStdout(), cmd.OutOrStdout())
			var faults []error
			for _, name := range names {
				found, err := deploy.Remove(cmd.Context(), c, client.ObjectKey{Namespace: namespace, Name: name}, printer.event)
				if err == nil && !found && !ignoreNotFound {
					err = fmt.Errorf("%s: namespace %q has no function %q", lodgev1.ReasonFunctionNotFound, namespace, name)
				}
				faults = append(faults, err)
			}
			return errors.Join(faults...)
		},
	}
	cmd.Flags().BoolVar(&ignoreNotFound, "ignore-not-found", false, "succeed when a function does not exist")
	return cmd
}
