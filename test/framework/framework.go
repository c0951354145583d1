// Package framework runs tests against a real API server, with Lodge's shipped
// manifests and, if asked, its servers.
//
// A test package shares one cluster, and its tests keep to namespaces of their own:
//
//	func TestMain(m *testing.M) { framework.MainWithLodge(m, framework.Options{}) }
//
//	func TestHello(t *testing.T) {
//		t.Parallel()
//		c := framework.Shared(t)
//		tenant := c.Tenant(t)
//		c.Deploy(t, tenant, "hello", "echo hello")
//		c.AwaitBody(t, tenant, "/hello", "hello")
//	}
//
// A test that stops servers or changes cluster-wide objects either runs without
// t.Parallel and puts things back, or takes a cluster of its own from [NewCluster].
//
// The cluster is a child process, "lodge-dev --bare", from $LODGE_DEV or else
// bin/lodge-dev. A scenario that leaves [Cluster.Lodge] alone also runs on a
// cluster from [Connect]. The ambient kubeconfig is never used.
package framework

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

var shared *Cluster //nolint:gochecknoglobals // TestMain has no other way to reach tests; set before they run

// Main runs a package's tests with a shared cluster on which no server of Lodge's runs yet.
func Main(m *testing.M) {
	MainWith(m, startLocal)
}

// MainWithLodge is [Main] with Lodge running and ready.
func MainWithLodge(m *testing.M, options Options) {
	MainWith(m, func() (*Cluster, error) {
		c, err := startLocal()
		if err != nil {
			return nil, err
		}
		if err := c.startLodge(options); err != nil {
			c.Close()
			return nil, err
		}
		return c, nil
	})
}

// MainWith runs a package's tests with the cluster that open returns as the shared one.
func MainWith(m *testing.M, open func() (*Cluster, error)) {
	flag.Parse()
	if flag.Lookup("test.list").Value.String() != "" {
		os.Exit(m.Run())
	}
	Quiet()

	var err error
	if shared, err = open(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot set up the test cluster:", err)
		os.Exit(1)
	}
	code := m.Run()
	shared.Close()
	os.Exit(code)
}

// Quiet discards the libraries' logs. Servers log through their own loggers, so what reaches these is noise.
func Quiet() {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
}

// Shared returns the package's cluster.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	if shared == nil {
		t.Fatal("no shared cluster: call framework.Main from TestMain")
	}
	return shared
}

// NewCluster starts a cluster for one test, without Lodge's servers. That takes seconds.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c, err := startLocal()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}
