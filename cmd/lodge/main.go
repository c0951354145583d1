// Command lodge is Lodge's servers and its command line, in one program.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"lodge.dev/lodge/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)

	os.Exit(cli.Execute(ctx, cli.New(os.Getenv, executorCommand(), routerCommand(), storageCommand(), consoleCommand(), connectorCommand())))
}
