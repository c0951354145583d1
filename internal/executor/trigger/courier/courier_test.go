package courier

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/mesh"
)

func newCourier(plan membership.Plan, routers ...string) *Courier {
	return New(Config{
		Routers: func() []string { return routers },
		Metrics: prometheus.NewRegistry(),
		Active: func(namespace string) (membership.Tenant, *problem.Problem) {
			return membership.Tenant{Member: membership.Member{Name: namespace}, Plan: plan}, nil
		},
	})
}

// handled stands in for the network, which a synctest bubble cannot use.
type handled http.HandlerFunc

func (h handled) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h(w, r)
	return w.Result(), nil
}

func TestOnlyUnsentCallsAreRetried(t *testing.T) {
	waitable := func(status int, reason string) *problem.Problem {
		return &problem.Problem{Status: status, Reason: reason, RetryAfter: 1}
	}
	refuse := func(p *problem.Problem) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { p.Write(w) }
	}
	tests := map[string]struct {
		first    http.HandlerFunc
		attempts int32
		reason   string
	}{
		"over the plan":      {refuse(waitable(http.StatusTooManyRequests, "LimitExceeded")), 2, lodgev1.ReasonSucceeded},
		"router lags":        {refuse(&problem.Problem{Status: http.StatusNotFound, Reason: lodgev1.ReasonFunctionNotFound}), 2, lodgev1.ReasonSucceeded},
		"timed out in a pod": {refuse(waitable(http.StatusGatewayTimeout, "Timeout")), 1, "Timeout"},
		"function's own 429": {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }, 1, lodgev1.ReasonFunctionFailed},
		"function redirects": {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) }, 1, lodgev1.ReasonSucceeded},
		"connection breaks":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 1, lodgev1.ReasonAnswerLost},
	}
	config, err := mesh.NewKey().TLS()
	if err != nil {
		t.Fatal(err)
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var attempts atomic.Int32
			router := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); len(body) > 0 || r.TransferEncoding != nil {
					t.Errorf("a GET has the body %q, %v", body, r.TransferEncoding)
				}
				if r.URL.Path != "/fission-function/acme/warm" && attempts.Add(1) == 1 {
					tt.first(w, r)
				}
			}))
			router.TLS = config
			router.StartTLS()
			defer router.Close()
			c := newCourier(membership.PlanOf(nil), router.Listener.Addr().String())
			c.transport.(*http.Transport).TLSClientConfig = config

			// It is on a reused connection that net/http would send a GET again.
			c.Send(t.Context(), Call{Namespace: "acme", Function: "warm", Method: http.MethodGet})
			got := c.Send(t.Context(), Call{Namespace: "acme", Function: "hello", Method: http.MethodGet})
			if got.Reason != tt.reason || attempts.Load() != tt.attempts {
				t.Errorf("got %+v after %d attempts, want %s after %d", got, attempts.Load(), tt.reason, tt.attempts)
			}
		})
	}
}

func TestGivesUpWithoutARouter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got := newCourier(membership.PlanOf(nil)).Send(t.Context(), Call{Namespace: "acme"})
		if got.Reason != lodgev1.ReasonNotDelivered || !strings.Contains(got.Message, "no router") || time.Since(start) != Patience {
			t.Errorf("got %+v after %v", got, time.Since(start))
		}
	})
}

func TestFiveThousandCallsWithinTheirPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := membership.PlanOf(nil)
		plan.CallsPerSecond, plan.Burst = 100, 100
		// The tenant's other calls take half of its rate.
		left := rate.NewLimiter(50, 50)
		var served, succeeded atomic.Int32
		c := newCourier(plan, "router")
		c.transport = handled(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.URL.Path, "/acme/") {
				return
			}
			if !left.Allow() {
				membership.OverLimit("callsPerSecond", 100).Write(w)
				return
			}
			served.Add(1)
		})

		var calls sync.WaitGroup
		for range 5000 {
			calls.Go(func() {
				if c.Send(t.Context(), Call{Namespace: "acme"}).Reason == lodgev1.ReasonSucceeded {
					succeeded.Add(1)
				}
			})
		}
		synctest.Wait()
		start := time.Now()
		if c.Send(t.Context(), Call{Namespace: "zeta"}); time.Since(start) > 0 {
			t.Errorf("another tenant waited %v", time.Since(start))
		}
		calls.Wait()
		if served.Load() != 5000 || succeeded.Load() != 5000 || len(c.lanes.open) > 0 {
			t.Errorf("%d were served and %d succeeded; %d lanes are left", served.Load(), succeeded.Load(), len(c.lanes.open))
		}
	})
}

func TestSlowFunctionsMakeWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := membership.PlanOf(nil)
		var running atomic.Int32
		c := newCourier(plan, "router")
		c.transport = handled(func(_ http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/slow") {
				running.Add(1)
				time.Sleep(time.Minute)
			}
		})
		ctx, withdraw := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		for range 2 * plan.CallsInFlight {
			calls.Go(func() { c.Send(ctx, Call{Namespace: "acme", Function: "slow"}) })
		}
		synctest.Wait()
		start := time.Now()
		if c.Send(t.Context(), Call{Namespace: "zeta", Function: "quick"}); time.Since(start) > pacerTime {
			t.Errorf("another tenant waited %v", time.Since(start))
		}

		time.Sleep(30 * time.Second)
		withdraw()
		calls.Wait()
		if got := int(running.Load()); got != plan.CallsInFlight {
			t.Errorf("%d calls ran, want the plan's %d and no withdrawn one", got, plan.CallsInFlight)
		}
	})
}
