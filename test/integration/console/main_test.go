// Package console_test is about the management API and the console: what a token and a browser can do.
package console_test

import (
	"log"
	"testing"

	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/test/framework"
	"lodge.dev/lodge/test/framework/nameserver"
)

// nameServer is the only one that the shared cluster's executor asks about custom domains. It ends with the process.
var nameServer *nameserver.Server //nolint:gochecknoglobals // TestMain has no other way to reach tests; set before they run

func TestMain(m *testing.M) {
	var err error
	if nameServer, err = nameserver.Start(); err != nil {
		log.Fatal(err)
	}
	options := framework.Options{Console: true}
	options.Executor = func(config *executor.Config) { config.Domains.Resolver = nameServer.Address }
	framework.MainWithLodge(m, options)
}
