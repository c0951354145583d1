// Command lodge-dev runs Kubernetes and Lodge in one process, for a laptop and for tests.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lodge.dev/lodge/dev/internal/image"
	"lodge.dev/lodge/dev/internal/process"
	"lodge.dev/lodge/dev/internal/session"
	"lodge.dev/lodge/internal/base/version"
	"lodge.dev/lodge/internal/connector"
	"lodge.dev/lodge/internal/fetcher"
	"lodge.dev/lodge/runtimes/binary"
)

func main() {
	// The node runs this same executable under other names.
	switch filepath.Base(os.Args[0]) {
	case image.Fetcher:
		os.Exit(fetcher.Main(os.Args[1:]))
	case image.Connector:
		os.Exit(connector.Main(os.Args[1:]))
	case image.BinaryEnv:
		os.Exit(binary.Main())
	case process.WatchdogName:
		// It must outlast a signal that is sent to every process of lodge-dev.
		signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		process.Watchdog(os.Stdin)
		return
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	// A reader of the output that has left, such as grep -m1 ready, is no reason to die.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// Kubernetes' packages put their own flags there, and cobra would adopt them.
	pflag.CommandLine = pflag.NewFlagSet(os.Args[0], pflag.ExitOnError)
	if err := command().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var options session.Options
	var exitWithStdin bool
	cmd := &cobra.Command{
		Use:   "lodge-dev",
		Short: "Run Kubernetes and Lodge in one process",
		Long: `Run Kubernetes and Lodge in one process, on the loopback address.

Functions run as processes of this user. They are not isolated from each other
or from this machine, so run only code that you trust.`,
		Version:       version.Get().Version,
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			if exitWithStdin {
				go func() {
					_, _ = io.Copy(io.Discard, os.Stdin)
					cancel()
				}()
			}
			options.Out = cmd.OutOrStdout()
			return session.Run(ctx, options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Dir, "dir", ".lodge", "folder for the state, the log, kubeconfig and env")
	flags.IntVar(&options.Port, "port", 8888, "port of the public router; the internal router, storage and the console take the next three")
	flags.BoolVar(&options.Demo, "demo", false, "onboard a tenant with a function, as lodge verify does, and keep it")
	flags.BoolVar(&options.Bare, "bare", false, "run Kubernetes without Lodge, and without syncing its data to disk (for tests)")
	flags.BoolVar(&exitWithStdin, "exit-with-stdin", false, "stop when standard input closes, so as to end with the parent process")
	flags.TextVar(&options.LogLevel, "log-level", options.LogLevel, "`level` of Lodge's log: debug, info, warn or error")
	cmd.MarkFlagsMutuallyExclusive("bare", "demo")
	cmd.MarkFlagsMutuallyExclusive("bare", "port")
	return cmd
}
