package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
)

func then(name, alias string) func(*delivery.Submission) {
	return func(s *delivery.Submission) {
		s.Policy.OnSuccess = &fissionv1.Destination{Function: &fissionv1.FunctionDestination{Name: name, Alias: alias}}
	}
}

func TestFunctionDestination(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.edit("a", func(a *membership.Tenant) { a.Plan.QueuedCalls = 1 })
		r := w.replica().start()
		w.serve("a/f", answer(200, "done"))
		// The first 202 is lost, and the queue is full with the hand-over itself.
		w.serve("a/next:live", func(rw http.ResponseWriter, req *http.Request) {
			s := job("next", keyed(req.Header.Get(headers.DedupKey)), func(s *delivery.Submission) { s.Once, s.Depth = req.Header.Get(headers.Once) != "", 1 })
			if p := r.ask("a", "POST", delivery.SubmitPath, s, nil); p != nil {
				t.Error(p)
			}
			if len(w.arrived("a/next:live")) == 1 {
				panic(http.ErrAbortHandler)
			}
			rw.WriteHeader(http.StatusAccepted)
		})
		id := r.send("a", job("f", then("next", "live")))
		r.drained("a")

		a := w.arrived("a/next:live")[1]
		want := []string{"POST", "application/json", "async", "1", `{"version":"1.0","requestContext":{"invocationId":"` + id +
			`","functionRef":"a/f","condition":"Success","attempts":1,"depth":0},"requestPayload":"d29yaw==","responseContext":{"statusCode":200},"responsePayload":"ZG9uZQ=="}`}
		if diff := cmp.Diff(want, []string{a.Method, a.Header.Get("Content-Type"), a.Header.Get(headers.InvokeMode), a.Header.Get(headers.InvocationDepth), a.body}); diff != "" {
			t.Error(diff)
		}
		if len(w.arrived("a/next")) != 1 || r.summary("a").Results != 2 {
			t.Errorf("the destination ran %d times; %+v", len(w.arrived("a/next")), r.summary("a"))
		}
	})
}

func TestDroppedDestinationIsNamed(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica().start()
		w.serve("a/missing", refuse(problem.New(404, "FunctionNotFound", "none")))
		deep := r.send("a", job("f", then("f", ""), func(s *delivery.Submission) { s.Depth = maxDepth }))
		missing := r.send("a", job("f", then("missing", "")))
		r.drained("a")
		for id, want := range map[string]string{deep: "3 destinations", missing: "FunctionNotFound"} {
			if c := r.show("a", id); c.State != delivery.Succeeded || !strings.Contains(c.Message, "not told: "+want) {
				t.Errorf("got %+v", c)
			}
		}
	})
}

func TestTopicDestination(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica()
		w.exec(`CREATE TABLE published (body TEXT)`)
		var told atomic.Int32
		r.config.Published = func(membership.Tenant) { told.Add(1) }
		r.config.Publish = func(ctx context.Context, tx *sql.Tx, _ membership.Tenant, e delivery.Event) error {
			if e.Topic == "full" {
				return membership.OverLimit("queuedCalls", 1)
			}
			var got report
			if err := json.Unmarshal(e.Body, &got); err != nil {
				return err
			}
			_, err := tx.ExecContext(ctx, `INSERT INTO published VALUES ($1)`, e.Topic+" "+got.RequestContext.Condition)
			if e.Topic == "broken" {
				return errors.New("a fault in topics")
			}
			return err
		}
		w.serve("a/f", answer(400, ""))
		send := func(topic string) string {
			return r.send("a", job("f", func(s *delivery.Submission) {
				s.Policy.OnFailure = &fissionv1.Destination{Topic: &fissionv1.TopicDestination{MessageQueueType: "statestore", Topic: topic}}
			}))
		}
		broken, good, full := send("broken"), send("good"), send("full")
		r.start().ends("a", good, delivery.Dead, reasonRejected, 1)
		if c := r.ends("a", full, delivery.Dead, reasonRejected, 1); !strings.Contains(c.Message, "400; its destination was not told") {
			t.Errorf("the message is %q", c.Message)
		}
		r.stop()
		if w.count(`SELECT count(*) FROM published`) != 1 || w.count(`SELECT count(*) FROM published WHERE body = 'good Http4xx'`) != 1 || told.Load() != 1 {
			t.Error("want the one event of the good call")
		}
		if c := r.show("a", broken); !c.Ended.IsZero() {
			t.Errorf("the call ended without its event: %+v", c)
		}
	})
}

func TestReportLeavesOutPayloads(t *testing.T) {
	o := outcome{result: &delivery.Result{StatusCode: 500, Body: []byte("x")}}.dead(reasonExhausted)
	if r := reportOf("a", &call{body: make([]byte, maxEchoBytes+1)}, o, false); r.RequestPayload != nil || !r.RequestPayloadOmitted || r.ResponsePayload == nil {
		t.Errorf("a large request gave %+v", r.ResponseContext)
	}
	if r := reportOf("a", &call{body: []byte("x")}, o, true); r.RequestPayload != nil || r.ResponsePayload != nil || !r.ResponseContext.Truncated {
		t.Errorf("a brief report is %+v", r)
	}
}
