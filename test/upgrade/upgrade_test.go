//go:build e2e

// Package upgrade_test has a released lodge-dev and CLI fill a folder, and then opens
// that folder with today's. Run it with "make upgrade-test".
//
// The file "releases" lists the released commits. LODGE_RELEASE is a folder with
// the programs and the examples of one.
package upgrade_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/test/framework"
)

// lodge is one version's programs, running on the test's folder.
type lodge struct {
	*framework.Cluster
	child    *framework.Child
	programs string
}

func releaseFolder() string { return os.Getenv("LODGE_RELEASE") }

func start(t *testing.T, programs, dir string) lodge {
	dev := framework.StartDev(t, filepath.Join(programs, "lodge-dev"), dir)
	return lodge{Cluster: dev.Cluster, child: dev.Child, programs: programs}
}

func (l lodge) stop(t *testing.T) {
	if code := l.child.Stop(); code != 0 {
		t.Fatalf("lodge-dev ended with %d:\n%s", code, l.child.Output())
	}
}

// run runs this version's CLI, and returns its standard output.
func (l lodge) run(t *testing.T, args ...string) []byte {
	t.Helper()
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), filepath.Join(l.programs, "lodge"), args...)
	command.Env = []string{"KUBECONFIG=" + l.Kubeconfig, "FISSION_STORAGESVC_URL=" + l.StorageURL}
	command.Stderr = &messages
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &messages)
	}
	return out
}

type usageRow struct {
	Tenant, TenantUID, Function                  string
	Calls, Errors, ColdStarts, BytesIn, BytesOut int64
	BusySeconds, PodSeconds, GiBSeconds          float64
}

func (l lodge) usage(t *testing.T) (rows []usageRow, calls int64) {
	var report struct{ Rows []usageRow }
	framework.Must(t, json.Unmarshal(l.run(t, "usage", billedTenant, "-o", "json"), &report))
	for _, row := range report.Rows {
		calls += row.Calls
	}
	return report.Rows, calls
}

func TestUpgrade(t *testing.T) {
	framework.Quiet()
	release := releaseFolder()
	if release == "" {
		t.Fatal(`run "make upgrade-test"`)
	}
	program, err := framework.LodgeDev()
	framework.Must(t, err)
	dir, projects := t.TempDir(), writeProjects(t)

	old := start(t, release, dir)
	old.fill(t, projects)
	answers := old.callAll(t)
	stored := old.snapshot(t)
	checkVariety(t, stored)
	// Only a stop makes sure that the last usage records are written.
	old.stop(t)
	old = start(t, release, dir)
	billed, calls := old.usage(t)
	if calls != billedCalls {
		t.Fatalf("the release counted %d calls, want %d: %+v", calls, billedCalls, billed)
	}
	old.stop(t)

	today := start(t, filepath.Dir(program), dir)
	t.Run("the manifests are today's", today.checkManifests)
	t.Run("functions answer as before", func(t *testing.T) {
		wantSame(t, answers, today.callAll(t))
	})
	t.Run("nothing is changed, built or replaced", func(t *testing.T) {
		// A Package that stays as it is shows no sign of having been looked at. One that comes later does.
		today.run(t, "deploy", projects["built"], "-n", "default")
		today.run(t, "delete", "built", "-n", "default")
		today.awaitSnapshot(t, stored)
	})
	t.Run("deploying the same files changes nothing", func(t *testing.T) {
		releasedCLI := today
		releasedCLI.programs = release
		for _, cli := range []lodge{today, releasedCLI} {
			cli.deployAll(t, projects)
			today.awaitSnapshot(t, stored)
		}
	})
	t.Run("usage is the same, and goes on", func(t *testing.T) {
		rows, _ := today.usage(t)
		wantSame(t, billed, rows)
		today.run(t, "tenant", "resume", billedTenant)
		today.callBilled(t)
		framework.Eventually(t, func() error {
			if _, calls := today.usage(t); calls != 2*billedCalls {
				return fmt.Errorf("usage has %d calls, want %d", calls, 2*billedCalls)
			}
			return nil
		})
	})
	t.Run("triggers go on", today.checkTriggers)
	t.Run("a stored queue trigger starts only when told to", today.checkConsent)
	today.stop(t)
}

func differs[T any](released, today T) error {
	if diff := cmp.Diff(released, today); diff != "" {
		return errors.New("-released +today:\n" + diff)
	}
	return nil
}

func wantSame[T any](t *testing.T, released, today T) {
	t.Helper()
	framework.Must(t, differs(released, today))
}
