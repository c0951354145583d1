package queue

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
)

func TestCallIsDeliveredAsItCame(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica()
		r.pace.beat = time.Hour // so no poll can find it
		r.start()
		w.serve("a/f:f-v1", answer(201, strings.Repeat("\x00", delivery.MaxResultBytes+1)))
		request := delivery.Request{Method: "PUT", Path: "/x%2Fy", Query: "q=1", Host: "shop.example", Header: http.Header{"X-Own": {"1", "2"}}, Body: []byte("\x00\xff")}
		id := r.send("a", delivery.Submission{Function: "f", Version: "f-v1", RequestID: "req", Depth: 1, Request: request})

		c := r.ends("a", id, delivery.Succeeded, "", 1)
		if diff := cmp.Diff(&request, c.Request); diff != "" {
			t.Error(diff)
		}
		if c.Result.StatusCode != http.StatusCreated || len(c.Result.Body) != delivery.MaxResultBytes || !c.Result.Truncated {
			t.Errorf("the result has status %d and %d bytes", c.Result.StatusCode, len(c.Result.Body))
		}
		a := w.arrived("a/f:f-v1")[0]
		got := []string{
			a.Method, a.RequestURI, a.Host, a.body, strings.Join(a.Header["X-Own"], "|"), a.Header.Get("X-Request-Id"), a.Header.Get(delivery.HeaderTenantUID),
			a.Header.Get(headers.InvocationID), attemptOf(a.Request), a.Header.Get(headers.InvocationDepth),
		}
		want := []string{"PUT", "/fission-function/a/f:f-v1/x%2Fy?q=1", "shop.example", "\x00\xff", "1|2", "req", "uid-a", id, "1", "1"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestRetries(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica().start()
		w.serve("a/flaky", func(rw http.ResponseWriter, req *http.Request) {
			if attemptOf(req) != "3" {
				answer(500, strings.Repeat("x", 5000))(rw, req)
			}
		})
		w.serve("a/broken", answer(503, "no"))
		w.serve("a/picky", answer(422, "no"))
		w.serve("a/killer", refuse(problem.New(502, lodgev1.ReasonNoAnswer, "gone \x00")))
		w.serve("a/cut", func(http.ResponseWriter, *http.Request) {
			w.serve("a/cut", nil)
			panic(http.ErrAbortHandler)
		})

		r.ends("a", r.send("a", job("flaky")), delivery.Succeeded, "", 3)
		r.ends("a", r.send("a", job("broken")), delivery.Dead, reasonExhausted, 3)
		r.ends("a", r.send("a", job("picky")), delivery.Dead, reasonRejected, 1)
		if c := r.ends("a", r.send("a", job("killer")), delivery.Dead, reasonExhausted, 3); !strings.Contains(c.Message, "NoAnswer: gone") {
			t.Errorf("the message is %q", c.Message)
		}
		r.ends("a", r.send("a", job("flaky", func(s *delivery.Submission) { s.Policy.MaxAge = "1ns" })), delivery.Dead, reasonExpired, 0)

		r.ends("a", r.send("a", job("cut", oneAttempt)), delivery.Succeeded, "", 1)
		w.awaitArrivals("a/cut", 2)
	})
}

func TestRefusalsUseNoAttempt(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica().start()
		refusals := []*problem.Problem{membership.OverLimit("callsPerSecond", 1), {Status: 503, Reason: "Cold", RetryAfter: 1}, membership.Suspension("a")}
		var calls atomic.Int32
		w.serve("a/f", func(rw http.ResponseWriter, _ *http.Request) {
			if n := int(calls.Add(1)); n <= len(refusals) {
				refusals[n-1].Write(rw)
			}
		})
		r.ends("a", r.send("a", job("f", oneAttempt)), delivery.Succeeded, "", 1)
		if calls.Load() != 4 {
			t.Errorf("%d deliveries, want 4", calls.Load())
		}
	})
}

func TestGoneVersionFallsBack(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		r := w.replica()
		w.serve("a/f:old", refuse(problem.New(404, lodgev1.ReasonAliasNotFound, "gone")))
		w.serve("a/f:own", answer(404, "the function's own"))
		gone := r.send("a", job("f", func(s *delivery.Submission) { s.Version = "old" }))
		own := r.send("a", job("f", func(s *delivery.Submission) { s.Version = "own" }))
		w.exec(`UPDATE calls SET accepted = accepted - $1`, cacheLag.Microseconds())
		r.start().ends("a", gone, delivery.Succeeded, "", 1)
		r.ends("a", own, delivery.Dead, reasonRejected, 1)
	})
}

func TestDelay(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica()
		r.pace.beat = time.Hour
		r.start()
		late := r.send("a", job("f", tomorrow))
		soon := r.ends("a", r.send("a", job("f", func(s *delivery.Submission) { s.Delay = 100 * time.Millisecond })), delivery.Succeeded, "", 1)
		if soon.Ended.Sub(soon.Accepted) < 100*time.Millisecond {
			t.Errorf("ended early: %+v", soon)
		}
		if c := r.show("a", late); c.State != delivery.Queued || c.Due.Sub(c.Accepted) != 24*time.Hour || !r.summary("a").OldestDue.Equal(c.Due) {
			t.Errorf("got %+v", c)
		}
	})
}

func TestUndecodableCallDies(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		r := w.replica()
		id := r.send("a", job("f"))
		w.exec(`UPDATE calls SET terms = $1`, []byte("{"))
		r.start().ends("a", id, delivery.Dead, reasonUndecodable, 0)
	})
}
