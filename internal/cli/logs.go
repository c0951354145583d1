package cli

import (
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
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
name, also of one that has crashed. The last crash, and the output of a build or
a load that failed, come last.`,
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
			opts.Report = func(event logs.Event) { printLog(cmd.OutOrStdout(), cmd.ErrOrStderr(), event) }
			if follow {
				return logs.Follow(cmd.Context(), c, opts)
			}
			return logs.Read(cmd.Context(), c, opts)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&follow, "follow", "f", false, "keep printing, also from pods that start later")
	flags.Int64Var(&opts.Tail, "tail", -1, "lines of each pod's past to print; -1 for all")
	flags.DurationVar(&opts.Since, "since", 0, "print only what is newer than this, like 5m")
	flags.BoolVar(&opts.Timestamps, "timestamps", false, "print each line's time")
	return cmd
}

// printLog writes the function's output to out, each line after its source in brackets, and all else to notes.
func printLog(out, notes io.Writer, event logs.Event) {
	write := func(source, text string) { fmt.Fprintln(out, display.Indent("["+source+"] ", text)) }
	switch e := event.(type) {
	case logs.Line:
		source := path.Join(e.Pod, e.Container)
		if e.Previous {
			source += " previous"
		}
		write(source, e.Text)
	case logs.BuildFailed:
		if e.Log != "" {
			write("build", e.Log)
		}
	case logs.Incident:
		write("incident", fmt.Sprintf("%s %s in pod %s: %s", e.Time.UTC().Format(time.RFC3339), e.Reason, e.Pod, e.Message))
	case logs.NotReady:
		write("status", strings.TrimSpace(cluster.Cause(&e.Condition)))
	case logs.NoPod:
		fmt.Fprintf(notes, "Function %s has no pod now. A call starts one; -f waits for it.\n", e.Function)
	case logs.Trouble:
		note := display.Explain(e.Err)
		if e.Retrying {
			note += "; still trying"
		}
		fmt.Fprintln(notes, display.Line(note))
	}
}
