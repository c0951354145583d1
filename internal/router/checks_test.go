package router

import (
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// watched returns a rig whose holder is ticked, and whose calls have the given timeout.
func watched(t *testing.T, timeout time.Duration) *rig {
	t.Parallel()
	r := newRig(t, Config{})
	r.setTenant("acme", func(plan *membership.Plan) { plan.Timeout = timeout })
	r.holder.Declare(lease.Router{})
	go lease.Every(t.Context(), lease.TickInterval, r.holder.Tick)
	return r
}

// frozenPod is one whose kernel takes connections that no process reads.
func (r *rig) frozenPod() lease.Lease {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { listener.Close() })
	return lease.Lease{Pod: fetcherapi.Pod{UID: "frozen", Runtime: listener.Addr().String()}, Slots: 1}
}

func (r *rig) awaitReport(what string, wanted func(lease.Report) bool) {
	r.t.Helper()
	if !waitUntil(r.t.Context(), patience, func() bool {
		reports := r.holder.Reports()
		return len(reports) > 0 && wanted(reports[0])
	}) {
		r.t.Fatalf("no report that %s", what)
	}
}

func TestStuckPod(t *testing.T) {
	r := watched(t, 500*time.Millisecond)
	r.holder.Apply(lease.Grant{Function: leaseOf("acme", "fn"), Leases: []lease.Lease{r.frozenPod(), r.pod(echo)}})
	for _, want := range []int{http.StatusGatewayTimeout, http.StatusOK} {
		if got := do(t, r.public, "GET /fn", ""); got.status != want {
			t.Fatalf("answer = %+v, want %d", got, want)
		}
	}
	r.awaitReport("the first pod is stuck", func(report lease.Report) bool { return report.Pods[0].Stuck && !report.Pods[1].Stuck })
}

func TestPodWithOneEndlessCallStays(t *testing.T) {
	r := watched(t, 1500*time.Millisecond)
	var calls atomic.Int32
	r.serve(func(_ http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			<-r.Context().Done()
		}
	})
	for _, want := range []int{http.StatusGatewayTimeout, http.StatusOK} {
		if got := do(t, r.public, "GET /fn", ""); got.status != want {
			t.Fatalf("answer = %+v, want %d", got, want)
		}
	}
	if calls.Load() != 2 {
		t.Errorf("the function ran %d times", calls.Load())
	}
}

func TestSilentPod(t *testing.T) {
	r := watched(t, time.Hour)
	r.fetchersSilent.Store(true)
	r.holder.Apply(lease.Grant{Function: leaseOf("acme", "fn"), Leases: []lease.Lease{r.frozenPod(), r.pod(echo)}})
	got := decode[problem.Problem](t, do(t, r.internal, "GET /fission-function/acme/fn", ""))
	if got.Status != http.StatusBadGateway || !strings.Contains(got.Detail, "went silent") || r.proofs.Load() != 1 {
		t.Errorf("answer = %+v after %d proofs", got, r.proofs.Load())
	}
	r.awaitReport("the call was lost", func(report lease.Report) bool {
		return report.Pods[0].Broken && report.Unanswered == 1 && !report.TimedOut
	})
}

func TestSlowBodyIsNoFailureOfThePod(t *testing.T) {
	r := watched(t, 500*time.Millisecond)
	r.serve(echo)
	conn := r.send("POST /fn HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n")
	if got := r.receive(conn); got.status != http.StatusGatewayTimeout {
		t.Fatalf("answer = %+v", got)
	}
	if report := r.holder.Declare(lease.Router{}).Reports[0]; report.Unanswered != 0 || report.Pods[0].Broken {
		t.Errorf("report = %+v", report)
	}
}
