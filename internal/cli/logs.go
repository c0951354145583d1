package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/client/logs"
	"lodge.dev/lodge/internal/protocol/journal"
)

func logsCommand(k *kubeFlags) *cobra.Command {
	var (
		opts                       logs.Options
		printer                    logPrinter
		output                     format
		follow, all, calls, builds bool
	)
	cmd := &cobra.Command{
		Use:   "logs FUNCTION",
		Short: "Print a function's logs, also from pods that have gone",
		Long: `Logs prints what a function's pods and builds have written, oldest first, each
line after its source. The last crash, and the output of a build or a load that
failed, come last. The line about each call goes to standard error, unless
--calls or -o json is given.`,
		Example: `  lodge logs hello -n acme
  lodge logs hello -f --tail 10
  lodge logs hello --since 2h --until 1h --grep '(?i)error'
  lodge logs --all --request-id 7f3c9a1e -o json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if !all {
				return exactly("FUNCTION")(cmd, args)
			}
			if len(args) > 0 {
				return errors.New("give a FUNCTION or --all, not both")
			}
			return nil
		},
		ValidArgsFunction: k.completeFunctions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if follow && !opts.Query.Until.IsZero() {
				return errors.New("--follow has no end, so it takes no --until")
			}
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			if opts.Function.Namespace = t.name(); !all {
				opts.Function.Name = args[0]
			}
			opts.Query.Kinds = []journal.Kind{journal.Output}
			if calls {
				opts.Query.Kinds = append(opts.Query.Kinds, journal.Call)
			}
			if builds {
				opts.Query.Kinds = append(opts.Query.Kinds, journal.Build)
			}
			printer.out, printer.notes = cmd.OutOrStdout(), cmd.ErrOrStderr()
			printer.json, printer.callsAreOutput, printer.functions = output.name == formatJSON, cmd.Flags().Changed("calls"), all
			opts.Report = printer.print
			return t.logs(cmd.Context(), opts, follow)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&follow, "follow", "f", false, "keep printing, also from pods that start later")
	flags.Int64Var(&opts.Tail, "tail", -1, "last lines to print, of the history and of each running pod; -1 for all")
	flags.Var(instant{at: &opts.Query.Since, zeroIsNone: true}, "since", "print only what is newer than this, like 5m or 2025-06-01T09:00:00Z")
	flags.Var(instant{at: &opts.Query.Until}, "until", "print only what is older than this")
	flags.StringVar(&opts.Query.RequestID, "request-id", "", "print only the lines of the call with this X-Request-Id")
	flags.StringVar(&opts.Query.Grep, "grep", "", "print only lines that match this regular expression")
	flags.StringVar(&opts.Query.Version, "version", "", "print only the lines of this version")
	flags.BoolVar(&calls, "calls", true, "print the line about each call to standard output; --calls=false hides it")
	flags.BoolVar(&builds, "builds", true, "print the output of builds")
	flags.BoolVar(&all, "all", false, "print the history of all of the namespace's functions")
	flags.BoolVar(&printer.timestamps, "timestamps", false, "print each line's time")
	output.bind(cmd, formatJSON)
	k.gateway(cmd, &opts.Gateway)
	return cmd
}

// instant is a flag that takes a time, or how long ago it was.
type instant struct {
	at *time.Time
	// zeroIsNone takes 0 for no limit instead of for now.
	zeroIsNone bool
}

func (instant) Type() string { return "time" }

func (i instant) String() string {
	if i.at == nil || i.at.IsZero() {
		return ""
	}
	return i.at.Format(time.RFC3339)
}

func (i instant) Set(text string) error {
	if ago, err := time.ParseDuration(text); err == nil {
		if *i.at = time.Now().Add(-ago); ago <= 0 && i.zeroIsNone {
			*i.at = time.Time{}
		}
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			*i.at = at
			return nil
		}
	}
	return errors.New("give an age like 90s, 5m or 48h, or a time like 2025-06-01, '2025-06-01 09:00' or 2025-06-01T09:00:00Z")
}
