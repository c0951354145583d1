// Package fetcher is Lodge's container in a tenant's pod.
//
// Beside a runtime it takes one signed order, puts the code, Secrets and
// ConfigMaps in place, has the runtime load them, and vouches for the pod until
// it has drained. In a build pod it fetches the source and uploads the result.
//
// There is one in every pod, so it links no Kubernetes library.
package fetcher

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// gcPercent keeps the heap of an idle fetcher near 1 MiB, where the default lets it reach 4.
	gcPercent = 25
	// memoryLimit has the collector work harder before the container's limit is met.
	memoryLimit = 64 << 20
)

const usage = `usage: lodge-fetcher serve|fetch|upload

Lodge runs this program in function and build pods, and configures it through the pod's spec.`

// Main runs the command that args name, without the program's own name, and returns the exit code.
func Main(args []string) int {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(memoryLimit)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	var command func(context.Context, Config) error
	if len(args) == 1 {
		command = map[string]func(context.Context, Config) error{
			fetcherapi.CommandServe:  listenAndServe,
			fetcherapi.CommandFetch:  FetchSource,
			fetcherapi.CommandUpload: UploadResult,
		}[args[0]]
	}
	if command == nil {
		fmt.Fprintln(os.Stderr, usage)
		return 2
	}
	config, err := ConfigFromEnv(os.Getenv)
	if err == nil {
		config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
		err = command(ctx, config)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "lodge-fetcher:", err)
		return 1
	}
	return 0
}

func listenAndServe(ctx context.Context, config Config) error {
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return err
	}
	return Serve(ctx, config, listener)
}
