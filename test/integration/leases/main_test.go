// Package leases tests slot leases between real executors and routers. Each
// test has the cluster's one Lodge to itself, so none is parallel.
package leases

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }

// script logs each call's beginning and end with its runtime's process id, and holds the call while a file exists.
const script = `#!/bin/sh
echo "+$PPID" >>%[1]q
while [ -e %[2]q ]; do sleep 0.2; done
echo "-$PPID" >>%[1]q
echo "$PPID"
`

// subject is a function whose calls a test can watch and hold.
type subject struct {
	*framework.Cluster
	t                 *testing.T
	tenant, log, hold string
}

func deploy(t *testing.T, requestsPerPod, concurrency int) *subject {
	c, dir := framework.Shared(t), t.TempDir()
	s := &subject{Cluster: c, t: t, tenant: c.Tenant(t), log: filepath.Join(dir, "log"), hold: filepath.Join(dir, "hold")}
	framework.Must(t, os.WriteFile(s.log, nil, 0o600))
	fn := c.Deploy(t, s.tenant, "f", fmt.Sprintf(script, s.log, s.hold), func(fn *fissionv1.Function) {
		fn.Spec.RequestsPerPod, fn.Spec.Concurrency = requestsPerPod, concurrency
	})
	c.AwaitReady(t, fn)
	// A method that the trigger lacks shows that a router has the route, and starts no pod.
	for router := range c.RouterURLs {
		c.AwaitResponse(t, framework.Request{Tenant: s.tenant, Method: http.MethodDelete, Path: "/f", Router: router}, func(r framework.Response) error {
			if r.Status != http.StatusMethodNotAllowed {
				return fmt.Errorf("want %d", http.StatusMethodNotAllowed)
			}
			return nil
		})
	}
	return s
}

func (s *subject) holdCalls() (release func()) {
	framework.Must(s.t, os.WriteFile(s.hold, nil, 0o600))
	return func() { framework.Must(s.t, os.Remove(s.hold)) }
}

// call may be used from any goroutine.
func (s *subject) call(router int) {
	r, err := s.Do(s.t.Context(), framework.Request{Tenant: s.tenant, Method: http.MethodPost, Path: "/f", Body: "x", Router: router})
	if failed := err != nil || r.Status != http.StatusOK; failed && s.t.Context().Err() == nil {
		s.t.Errorf("a call through router %d: %v %v", router%len(s.RouterURLs), r, err)
	}
}

// burst makes n calls at once, on the routers in turn.
func (s *subject) burst(n int) (wait func()) {
	var group sync.WaitGroup
	for router := range n {
		group.Go(func() { s.call(router) })
	}
	s.t.Cleanup(group.Wait)
	return group.Wait
}

// load keeps one caller busy for each of routers. more waits until each of them has finished another call.
func (s *subject) load(routers ...int) (more, stop func()) {
	var (
		group   sync.WaitGroup
		stopped atomic.Bool
		counts  = make([]atomic.Int64, len(routers))
	)
	for i, router := range routers {
		group.Go(func() {
			for !stopped.Load() && !s.t.Failed() {
				s.call(router)
				counts[i].Add(1)
			}
		})
	}
	stop = func() { stopped.Store(true); group.Wait() }
	s.t.Cleanup(stop)
	return func() {
		s.t.Helper()
		for i := range counts {
			want := counts[i].Load() + 2
			framework.Eventually(s.t, func() error {
				if counts[i].Load() < want && !s.t.Failed() {
					return fmt.Errorf("the caller on router %d makes no progress", routers[i])
				}
				return nil
			})
		}
	}, stop
}

// history replays the log. It returns the calls that run now, those that began, and the most at once in each pod.
func (s *subject) history() (running, begun int, peaks []int) {
	log, err := os.ReadFile(s.log)
	framework.Must(s.t, err)
	now, peak := map[string]int{}, map[string]int{}
	for _, line := range strings.Fields(string(log)) {
		pod, change := line[1:], -1
		if line[0] == '+' {
			change = 1
			begun++
		}
		running += change
		now[pod] += change
		peak[pod] = max(peak[pod], now[pod])
	}
	return running, begun, slices.Sorted(maps.Values(peak))
}

func (s *subject) awaitRunning(want int) {
	s.t.Helper()
	framework.Eventually(s.t, func() error {
		if running, _, _ := s.history(); running != want {
			return fmt.Errorf("%d calls run, want %d", running, want)
		}
		return nil
	})
}

// expectPeaks checks how many pods have served, and the most calls that each had at once.
func (s *subject) expectPeaks(want ...int) {
	s.t.Helper()
	if _, _, peaks := s.history(); !slices.Equal(peaks, want) {
		s.t.Errorf("the most calls at once in each pod: %v, want %v", peaks, want)
	}
}

// pods returns the tenant's pods that are not being deleted.
func (s *subject) pods() []types.UID {
	var list corev1.PodList
	framework.Must(s.t, s.Client.List(s.t.Context(), &list, client.InNamespace(s.tenant)))
	var uids []types.UID
	for _, pod := range list.Items {
		if pod.DeletionTimestamp == nil {
			uids = append(uids, pod.UID)
		}
	}
	return slices.Sorted(slices.Values(uids))
}

// awaitRoster waits until the stored roster has exactly these addresses.
func awaitRoster(t *testing.T, want ...string) {
	t.Helper()
	slices.Sort(want)
	roster := &corev1.ConfigMap{ObjectMeta: framework.Meta(framework.LodgeNamespace, lease.RosterName)}
	framework.Await(t, framework.Shared(t), roster, func(roster *corev1.ConfigMap) error {
		var got []string
		for key, address := range roster.Data {
			if strings.HasPrefix(key, "v1.router.") {
				got = append(got, address)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("it lists %v, want %v", got, want)
		}
		return nil
	})
}
