// Package browser_test uses the console's pages in Chromium: those of a real install, and those of package sample.
package browser_test

import (
	"testing"

	"lodge.dev/lodge/internal/console"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
	"lodge.dev/lodge/test/framework/nameserver"
)

func TestMain(m *testing.M) { framework.Main(m) }

// platform is Lodge with its console, a DNS server and an identity provider.
type platform struct {
	*framework.Cluster
	dns      *nameserver.Server
	provider *framework.Provider
}

func startPlatform(t *testing.T) platform {
	t.Helper()
	dns, err := nameserver.Start()
	framework.Must(t, err)
	t.Cleanup(dns.Close)
	p := platform{framework.Shared(t), dns, framework.StartProvider(t)}
	p.StartLodge(t, framework.Options{Console: true, Routers: 1, Tuning: stack.Tuning{
		Executor: func(config *executor.Config) { config.Domains.Resolver = dns.Address },
		Console:  func(config *console.Config) { config.OIDC = p.provider.Config },
	}})
	return p
}
