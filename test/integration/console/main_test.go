// Package console_test is about the management API and the console: what a token and a browser can do.
package console_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"testing"

	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/test/framework"
	"lodge.dev/lodge/test/framework/nameserver"
)

// nameServer is the only one that the shared cluster's executor asks about custom domains. It ends with the process.
var nameServer *nameserver.Server //nolint:gochecknoglobals // TestMain has no other way to reach tests; set before they run

func TestMain(m *testing.M) {
	// A test with a real shell puts this program on its PATH under that name.
	if filepath.Base(os.Args[0]) == "lodge" {
		os.Exit(cli.Execute(context.Background(), cli.New(os.Getenv)))
	}
	var err error
	if nameServer, err = nameserver.Start(); err != nil {
		log.Fatal(err)
	}
	options := framework.Options{Console: true}
	options.Executor = func(config *executor.Config) { config.Domains.Resolver = nameServer.Address }
	framework.MainWithLodge(m, options)
}
