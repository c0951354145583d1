//go:build e2e

// Package chaos_test disrupts Lodge on hack/cluster while a bystander tenant is
// called, and checks the whole history of answers. Run it with "make chaos".
//
// With -short, outages are briefer and repeats fewer, and times are printed but not judged.
package chaos_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

const (
	domain     = "lodge.test"
	probeImage = "local/probe-env:1"
)

func TestMain(m *testing.M) {
	framework.MainWith(m, func() (*framework.Cluster, error) {
		state, router := os.Getenv("CLUSTER_DIR"), os.Getenv("E2E_ROUTER_URL")
		if state == "" || router == "" {
			return nil, errors.New(`run "make chaos"`)
		}
		return framework.Connect(state+"/kubeconfig", framework.Endpoints{RouterURLs: []string{router}, Domain: domain})
	})
}

// scene is one disruption under way.
type scene struct {
	*testing.T
	c *framework.Cluster
	// bystander has the warm functions that must not notice.
	bystander string
	// watch is the bystander's calls through the router's Service.
	watch *load
	loads []*load
	notes []string
}

func TestChaos(t *testing.T) {
	c := framework.Shared(t)
	whole := &scene{T: t, c: c}
	whole.awaitControlPlane()
	whole.bystander = whole.tenant(0)
	// One router must pass the first's calls to the other. Both hold slots of the second. The third has no limit.
	whole.deploy(whole.bystander, "single", limits(1, 1))
	whole.deploy(whole.bystander, "shared", limits(50, 1))
	whole.deploy(whole.bystander, "deployed", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))

	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "DISRUPTION\tCALLS\tFAILED\tSLOWEST\tNOTES")
	for _, row := range []struct {
		name    string
		disrupt func(*scene)
	}{
		{"tenants come and go", tenantsComeAndGo},
		{"rolling restart", rollingRestart},
		{"upgrade", upgrade},
		{"executor stopped", executorStopped},
		{"executor killed", executorKilled},
		{"executors down", executorsDown},
		{"router killed", routerKilled},
		{"router frozen", routerFrozen},
		{"API server paused", apiServerPaused},
		{"API server restarted", apiServerRestarted},
		{"pod evicted", podEvicted},
		{"pod deleted", podDeleted},
		{"pod crashes", podCrashes},
		{"pod stuck", podStuck},
		{"pod silent", podSilent},
		{"pod and spares silent", podAndSparesSilent},
		{"address reused", addressReused},
		{"code updates", codeUpdates},
		{"broken update", brokenUpdate},
		{"slow callers", slowCallers},
		{"secret changes", secretChanges},
		{"tenant suspended", tenantSuspended},
		{"release and rollback", upgradeAndRollback},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := &scene{T: t, c: c, bystander: whole.bystander}
			s.awaitControlPlane()
			s.watchBystander(c.RouterURLs[0])
			row.disrupt(s)
			s.watch.await(20)
			fmt.Fprintf(columns, "%s\t%s\t%s\n", row.name, s.judge(), strings.Join(s.notes, "; "))
		})
	}
	framework.Must(t, columns.Flush())
	fmt.Printf("\n%s\n", &table)
}

func (s *scene) watchBystander(router string) {
	names := []string{"single", "shared", "deployed"}
	for _, name := range names {
		s.warm(s.bystander, name)
	}
	s.watch = s.startLoad(router, s.bystander, names...)
	s.watch.samePods = true
}

// judge stops the loads, checks their histories, and returns the counts of those that must not fail.
func (s *scene) judge() string {
	var calls, failed int
	var slowest time.Duration
	for _, l := range s.loads {
		l.stop()
		failures := l.check()
		if l.mayFail {
			s.note("%d of %d calls %s failed", failures, len(l.history), l.what)
			continue
		}
		calls, failed = calls+len(l.history), failed+failures
		for _, call := range l.history {
			slowest = max(slowest, call.took)
		}
	}
	return fmt.Sprintf("%d\t%d\t%s", calls, failed, slowest.Round(time.Millisecond))
}

func (s *scene) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// promise notes a time, and in a full run holds it to its limit.
func (s *scene) promise(what string, took, limit time.Duration) {
	s.note("%s %s", what, took.Round(10*time.Millisecond))
	if took > limit && !testing.Short() {
		s.Errorf("%s %s, which is over %s", what, took, limit)
	}
}

func sized[T any](full, short T) T {
	if testing.Short() {
		return short
	}
	return full
}
