package framework

import (
	"path/filepath"
	"strconv"
	"testing"

	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/internal/local/stack"
)

// Dev is a whole lodge-dev, with Lodge's servers inside, seen as a user sees it.
type Dev struct {
	*Child
	*Cluster
}

// ReserveDevPorts holds the ports that a lodge-dev needs until the test ends, and returns the first.
func ReserveDevPorts(t testing.TB) int {
	t.Helper()
	ports, err := port.ReserveRun(4)
	Must(t, err)
	t.Cleanup(ports.Release)
	return ports.Number
}

// StartDev runs a lodge-dev program on a folder until the test ends, and returns once it is ready.
func StartDev(t testing.TB, program, dir string, args ...string) Dev {
	t.Helper()
	first := ReserveDevPorts(t)
	child, err := startChild(program, dir, nil, append(args, "--port", strconv.Itoa(first)))
	Must(t, err)
	t.Cleanup(func() { child.Stop() })
	Must(t, child.AwaitReady())
	url := func(offset int) string { return "http://" + port.Address(first+offset) }
	cluster, err := Connect(filepath.Join(dir, "kubeconfig"), Endpoints{
		RouterURLs: []string{url(0)}, InternalURLs: []string{url(1)}, StorageURL: url(2), Domain: stack.Domain,
	})
	Must(t, err)
	return Dev{Child: child, Cluster: cluster}
}
