// Command lodge is Lodge's servers and its command line, in one program.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"lodge.dev/lodge/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)

	os.Exit(cli.Execute(ctx, rootCommand(os.Getenv)))
}

func rootCommand(getenv func(string) string) *cobra.Command {
	servers := []*cobra.Command{executorCommand(), routerCommand(), storageCommand(), consoleCommand(), connectorCommand(), networkProbeCommand()}
	root := cli.New(getenv, servers...)
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		// A command words its own errors, which the libraries' logs would only repeat. A server sets its own logger.
		if !slices.Contains(servers, cmd) {
			klog.SetLogger(logr.Discard())
			ctrllog.SetLogger(logr.Discard())
		}
	}
	return root
}
