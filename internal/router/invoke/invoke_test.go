package invoke

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/router/admit"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
)

// script is a carrier whose sends fail with errs in turn, and then succeed.
type script struct {
	errs  []error
	sends int
}

func (*script) Prepare(Limits) error { return nil }

func (s *script) Send(out *proxy.Call) (proxy.Result, error) {
	if s.sends++; s.sends <= len(s.errs) {
		err := s.errs[s.sends-1]
		if err != proxy.ErrNotSent { //nolint:errorlint // the script's own value
			out.Done(err)
		}
		return proxy.Result{}, err
	}
	out.Answered()
	out.Done(nil)
	return proxy.Result{Status: http.StatusOK}, nil
}

// twoPods returns an Invoker with a slot in each of two pods of the target.
func twoPods() (*Invoker, *routing.Target) {
	tenant := &membership.Tenant{Member: membership.Member{Name: "acme", UID: "acme"}, Plan: membership.PlanOf(nil)}
	tenant.Plan.CallsPerSecond, tenant.Plan.Burst, tenant.Plan.RequestBytes = 1e9, 1e9, 10
	target := &routing.Target{Tenant: tenant, Function: &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Namespace: "acme", Name: "fn"}}}
	target.Settings = &target.Function.Spec
	slots := holder.New(holder.Config{})
	slots.Apply(lease.Grant{Function: lease.Function{Namespace: "acme", Name: "fn"}, Leases: []lease.Lease{
		{Pod: fetcherapi.Pod{UID: "a"}, Slots: 1}, {Pod: fetcherapi.Pod{UID: "b"}, Slots: 1},
	}})
	table := routing.NewTable(routing.Options{})
	book := stats.NewBook(table, usage.NewMeter(usage.Config{Log: slog.New(slog.DiscardHandler)}))
	return New(admit.NewLimiter("self", table.Tenant), slots, book, prometheus.NewRegistry()), target
}

func TestEndings(t *testing.T) {
	for name, tt := range map[string]struct {
		bodyBytes                 int64
		errs                      []error
		status, sends, unanswered int
	}{
		"answered":   {status: 200, sends: 1},
		"too large":  {bodyBytes: 11, status: 413},
		"not sent":   {errs: []error{proxy.ErrNotSent}, status: 200, sends: 2},
		"lost":       {errs: []error{proxy.ErrUpstream}, status: 502, sends: 1, unanswered: 1},
		"timed out":  {errs: []error{proxy.ErrTimeout}, status: 504, sends: 1, unanswered: 1},
		"slow body":  {errs: []error{fmt.Errorf("%w: %w", proxy.ErrTimeout, proxy.ErrBodyPending)}, status: 504, sends: 1},
		"bad body":   {errs: []error{proxy.ErrRequest}, status: 400, sends: 1},
		"hung up on": {errs: []error{proxy.ErrCallerGone}, status: StatusCallerGone, sends: 1},
	} {
		t.Run(name, func(t *testing.T) {
			v, target := twoPods()
			carrier := &script{errs: tt.errs}
			got := v.Invoke(t.Context(), NewCall(carrier), target, Request{BodyBytes: tt.bodyBytes})
			if got.Status != tt.status || carrier.sends != tt.sends || (got.Problem == nil) != (tt.status == 200) {
				t.Errorf("Invoke() = %+v after %d sends", got, carrier.sends)
			}
			if report := v.holder.Declare(lease.Router{}).Reports[0]; report.Unanswered != tt.unanswered || report.Running != 0 {
				t.Errorf("report = %+v", report)
			}
		})
	}
}

func TestPeerTellsWhichPodServed(t *testing.T) {
	peer, first := NewCall(nil), NewCall(nil)
	peer.tellsServed, peer.served, peer.result.Cold = true, served{pod: "pod", version: "fn-v2"}, true
	first.out.Peer = "peer"
	header := http.Header{headerServed: {"forged by the function"}}
	peer.editResponse(http.StatusOK, header)
	first.editResponse(http.StatusOK, header)
	if want := (served{pod: "pod", version: "fn-v2", cold: true}); first.served != want || len(header) > 0 {
		t.Errorf("learnt %+v, and the caller gets %v", first.served, header)
	}
}

func TestWarmCallAllocatesNothing(t *testing.T) {
	v, target := twoPods()
	v.Journal = journal.NewShipper(journal.ShipperConfig{})
	c := NewCall(&script{})
	if allocations := testing.AllocsPerRun(100, func() {
		if got := v.Invoke(context.Background(), c, target, Request{URI: "/"}); got.Status != http.StatusOK {
			t.Fatalf("Invoke() = %+v", got)
		}
	}); allocations > 0 {
		t.Errorf("%v allocations a call", allocations)
	}
}
