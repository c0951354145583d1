package cli

import (
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/client/logs"
)

func logsCommand(k *kubeFlags) *cobra.Command {
	var (
		opts   logs.Options
		follow bool
	)
	cmd := &cobra.Command{
		Use:   "logs FUNCTION",
		Short: "Print the output of all of a function's pods",
		Long: `Logs prints the output of all of a function's pods, each line after its pod's
name. The output of a build or a load that failed comes last.`,
		Example: `  lodge logs hello -n acme
  lodge logs hello -f --tail 10`,
		Args:              exactly("FUNCTION"),
		ValidArgsFunction: k.completeFunctions,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, namespace, err := k.connect()
			if err != nil {
				return err
			}
			opts.Function = client.ObjectKey{Namespace: namespace, Name: args[0]}
			opts.Out, opts.Notes = cmd.OutOrStdout(), cmd.ErrOrStderr()
			if follow {
				return logs.Follow(cmd.Context(), c, opts)
			}
			return logs.Print(cmd.Context(), c, opts)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&follow, "follow", "f", false, "keep printing, also from pods that start later")
	flags.Int64Var(&opts.Tail, "tail", -1, "lines of each pod's past to print; -1 for all")
	flags.DurationVar(&opts.Since, "since", 0, "print only what is newer than this, like 5m")
	flags.BoolVar(&opts.Timestamps, "timestamps", false, "print each line's time")
	return cmd
}
