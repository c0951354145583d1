package topic

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
)

func hangs(ctx context.Context, _ delivery.Request) (delivery.Result, error) {
	<-ctx.Done()
	return delivery.Result{}, ctx.Err()
}

func TestEveryTriggerGetsEveryEventAfterItsStart(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.post("orders", "early")
		w.subscribe("acme", broker.Trigger{Function: "bill", ResponseTopic: "bills", ErrorTopic: "bad", ContentType: "text/x-default"}, broker.Trigger{Function: "ship"})
		w.must(w.offer("globex", "orders", "foreign"))
		w.post("orders", "a", "")
		typed := w.as("acme", http.MethodPost, delivery.TopicPrefix+"/publish?topic=orders", "c")
		typed.Header.Set("Content-Type", "text/x-own")
		w.must(w.send(typed, nil))

		w.awaitState("bill", ended(3))
		w.awaitState("ship", ended(3))
		w.wantCalls("bill", "a", "", "c")
		w.wantCalls("ship", "a", "", "c")
		calls := w.callsOf("bill")
		for name, want := range map[string]string{
			"X-Fission-MQTrigger-Topic": "orders", "X-Fission-MQTrigger-RespTopic": "bills", "X-Fission-MQTrigger-ErrorTopic": "bad",
			"X-Lodge-Event-Seq": "2", "Content-Type": "text/x-default",
		} {
			if got := calls[0].Header.Get(name); got != want {
				t.Errorf("%s = %q, want %q", name, got, want)
			}
		}
		if got := calls[2].Header.Get("Content-Type"); got != "text/x-own" {
			t.Errorf("the event's own content type became %q", got)
		}
		if peek := w.wantKept("bills", "re:a", "re:", "re:c"); peek.Events[0].Type != "text/x-answer" {
			t.Errorf("a response has the type %q", peek.Events[0].Type)
		}
		w.wantKept("orders", "early")
		w.wantBalanced()
		w.await("nothing to be due", func() bool {
			return w.count(`SELECT count(due) FROM topic_subscriptions`) == 0 && len(w.turns.held()) == 0
		})
	})
}

func TestAFailingAnswerIsRetriedAndThenPassed(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.deploy("kept", answers(http.StatusInternalServerError))
		w.deploy("lost", answers(http.StatusBadRequest))
		w.subscribe("acme", broker.Trigger{Function: "kept", MaxRetries: 2, ErrorTopic: "bad", ResponseTopic: "good"}, broker.Trigger{Function: "lost"})
		w.post("orders", "a", "b")

		w.awaitState("kept", ended(2))
		w.wantCalls("kept", "a", "a", "a", "b", "b", "b")
		w.wantKept("bad", "a", "b")
		w.wantKept("good")
		if state := w.awaitState("lost", ended(2)); state.Failed != 2 || state.LastFailure != "event 2: the function answered 400" {
			t.Errorf("state = %+v", state)
		}
	})
}

func TestAnUnansweredEventStaysUntilAnErrorTopicTakesIt(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.deploy("f", fails(problem.New(http.StatusGatewayTimeout, lodgev1.ReasonFunctionTimeout, "too\x00slow")))
		w.subscribe("acme", broker.Trigger{Function: "f"})
		w.post("orders", "a")
		if state := w.awaitState("f", because(lodgev1.ReasonMessageStuck)); !strings.Contains(state.Message, "FunctionTimeout: too slow") {
			t.Errorf("message = %q", state.Message)
		}
		w.wantKept("orders", "a")

		w.subscribe("acme", broker.Trigger{Function: "f", ErrorTopic: "bad"})
		if state := w.awaitState("f", ended(1)); state.Reason != lodgev1.ReasonConsuming {
			t.Errorf("state = %+v", state)
		}
		w.wantKept("bad", "a")
	})
}

func TestWaitingUsesNoAttempt(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.deploy("f", fails(delivery.ErrNotSent))
		w.subscribe("acme", broker.Trigger{Function: "f", ErrorTopic: "bad"})
		w.post("orders", "a")
		w.awaitState("f", because(lodgev1.ReasonMessageStuck))

		w.label("acme", func(t *membership.Tenant) { t.Suspended = true })
		w.awaitState("f", func(s broker.State) bool { return strings.Contains(s.Message, "suspended") })
		w.wantRefusal(w.offer("acme", "orders", "b"), http.StatusForbidden, "")

		w.unlabel("acme")
		w.deploy("f", answers(http.StatusOK))
		w.await("a turn without the tenant", func() bool {
			return w.count(`SELECT count(*) FROM topic_subscriptions WHERE stuck LIKE '%TenantNotReady%'`) == 1
		})
		w.label("acme")
		if state := w.awaitState("f", ended(1)); state.Delivered != 1 {
			t.Errorf("state = %+v", state)
		}
	})
}

func TestATriggerKeepsItsPlaceWhilePausedOrMisspelt(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.subscribe("acme", broker.Trigger{Function: "f", Paused: true}, broker.Trigger{Function: "other"})
		w.post("orders", "a")
		report := w.subscribe("acme", broker.Trigger{Function: "f", Topic: "or ders"}, broker.Trigger{Function: "other"})
		if got := report.Triggers["f"].Reason; got != lodgev1.ReasonBadQueueSettings {
			t.Errorf("reason = %q", got)
		}
		w.post("orders", "b")
		w.awaitState("other", ended(2))
		w.wantCalls("f")

		w.subscribe("acme", broker.Trigger{Function: "f"})
		w.awaitState("f", ended(2))
		w.wantCalls("f", "a", "b")

		w.subscribe("acme", broker.Trigger{Function: "f", Paused: true})
		w.post("orders", "left behind")
		w.subscribe("acme", broker.Trigger{Function: "f", Topic: "returns"})
		w.post("returns", "c")
		w.awaitState("f", ended(1))
		w.wantCalls("f", "a", "b", "c")
		w.wantKept("orders")
		w.wantBalanced()
	})
}

func TestAFullTopicHoldsTheOutcomeWithoutAnotherCall(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.subscribe("acme", broker.Trigger{Function: "f", ResponseTopic: "bills"}, broker.Trigger{Function: "slow", Topic: "bills", Paused: true})
		_, err := w.db.Exec(t.Context(), `UPDATE topics SET head = $1 WHERE name = 'bills'`, 2*maxBacklog)
		w.must(err)
		w.wantRefusal(w.offer("acme", "bills", "x"), http.StatusTooManyRequests, "backlog")
		w.post("orders", "a")
		if state := w.awaitState("f", because(lodgev1.ReasonMessageStuck)); !strings.Contains(state.Message, `respTopic "bills"`) {
			t.Errorf("message = %q", state.Message)
		}
		w.subscribe("acme", broker.Trigger{Function: "f", ResponseTopic: "bills"})
		w.awaitState("f", ended(1))
		w.wantCalls("f", "a")
		w.wantKept("bills", "re:a")
	})
}

func TestAFullTenantDrains(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.label("acme", func(t *membership.Tenant) { t.Plan.QueuedCalls = 2 })
		w.subscribe("acme", broker.Trigger{Function: "f", ResponseTopic: "bills", Paused: true})
		w.post("orders", "a", "b")
		w.wantRefusal(w.offer("acme", "orders", "c"), http.StatusTooManyRequests, "queuedCalls")
		w.subscribe("acme", broker.Trigger{Function: "f", ResponseTopic: "bills"})
		w.awaitState("f", ended(2))
		w.wantKept("bills", "re:a", "re:b")
	})
}

func TestACycleKeepsOneEventAndStopsAtTheRate(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		var calls atomic.Int64
		w.deploy("f", func(context.Context, delivery.Request) (delivery.Result, error) {
			if calls.Add(1) > 5 {
				return delivery.Result{}, &problem.Problem{Status: http.StatusTooManyRequests, Reason: lodgev1.ReasonLimitExceeded, RetryAfter: 15}
			}
			return delivery.Result{StatusCode: http.StatusOK, Body: []byte("again")}, nil
		})
		w.subscribe("acme", broker.Trigger{Function: "f", ResponseTopic: "orders", ErrorTopic: "bad"})
		w.post("orders", "a")
		w.await("the refusal", func() bool { return w.count(`SELECT waits FROM topic_subscriptions`) > 0 })
		if peek := w.wantKept("orders", "again"); peek.Head != 6 {
			t.Errorf("head = %d, want 6", peek.Head)
		}
		w.wantKept("bad")
	})
}

func TestReplicasDeliverEachEventOnceAndInOrder(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		const publishers, events = 4, 10
		replicas := []*replica{w.replica, w.start()}
		w.subscribe("acme", broker.Trigger{Function: "f"})
		var publishing sync.WaitGroup
		for p := range publishers {
			publishing.Go(func() {
				for range events {
					if err := replicas[p%2].offer("acme", "orders", "x"); err != nil {
						t.Error(err)
					}
				}
			})
		}
		publishing.Wait()
		w.awaitState("f", ended(publishers*events))
		for i, call := range w.callsOf("f") {
			if got := call.Header.Get(delivery.HeaderEventSeq); got != strconv.Itoa(i+1) {
				t.Fatalf("call %d has event %s", i+1, got)
			}
		}
		w.wantBalanced()
	})
}

func TestAnEventThatCommitsLateIsNotPassed(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.subscribe("acme", broker.Trigger{Function: "f"})
		acme, _ := w.lookup("acme")
		second := make(chan error, 1)
		w.must(w.db.Write(t.Context(), func(tx *sql.Tx) error {
			w.wantRefusal(w.Publish(t.Context(), tx, acme, delivery.Event{Type: delivery.BuiltIn, Topic: "no/such"}), http.StatusBadRequest, "")
			err := w.Publish(t.Context(), tx, acme, delivery.Event{Type: delivery.BuiltIn, Topic: "orders", Body: []byte("first")})
			go func() { second <- w.offer("acme", "orders", "second") }()
			select {
			case <-second:
				t.Fatal("a later event committed first")
			case <-time.After(100 * time.Millisecond):
			}
			return err
		}))
		w.must(<-second)
		w.awaitState("f", ended(2))
		w.wantCalls("f", "first", "second")
	})
}

func TestAKilledReplicaIsTakenOver(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.stop()
		doomed := w.start(func(p *pace) { p.lease = 300 * time.Millisecond })
		w.deploy("f", hangs)
		w.subscribe("acme", broker.Trigger{Function: "f", ErrorTopic: "bad"})
		doomed.post("orders", "a", "b")
		w.await("the first call", func() bool { return len(w.callsOf("f")) == 1 })
		leased := w.count(`SELECT due FROM topic_subscriptions`)
		w.await("a renewal", func() bool { return w.count(`SELECT due FROM topic_subscriptions`) > leased })
		w.must(doomed.db.Close())
		doomed.stop()

		w.deploy("f", answers(http.StatusOK))
		w.start()
		w.awaitState("f", ended(2))
		w.wantCalls("f", "a", "a", "b")
		w.wantKept("bad")
	})
}

func TestAReplicaThatStopsHandsOverAtOnce(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.deploy("f", hangs)
		w.subscribe("acme", broker.Trigger{Function: "f", ErrorTopic: "bad"})
		w.post("orders", "a")
		w.await("the first call", func() bool { return len(w.callsOf("f")) == 1 })
		w.stop()
		w.deploy("f", answers(http.StatusOK))
		w.start()
		w.awaitState("f", ended(1))
		w.wantKept("bad")
	})
}

func TestATenantsSlowTriggersHoldUpNoOther(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		var triggers []broker.Trigger
		for i := range tenantTurns + 3 {
			triggers = append(triggers, broker.Trigger{Function: fmt.Sprint("slow", i)})
			w.deploy(triggers[i].Function, hangs)
		}
		w.subscribe("globex", triggers...)
		w.must(w.offer("globex", "orders", "x"))
		w.await("all of its turns", func() bool { return len(w.turns.held()) >= tenantTurns })
		w.subscribe("acme", broker.Trigger{Function: "f"})
		w.post("orders", "a")
		w.awaitState("f", ended(1))
		if leased := w.count(`SELECT count(lease) FROM topic_subscriptions WHERE tenant = 'uid-globex'`); leased > tenantTurns {
			t.Errorf("globex has %d turns", leased)
		}
		if !mayStart(0, sharedTurns) || mayStart(1, sharedTurns) || mayStart(0, maxTurns) {
			t.Error("beyond the shared turns, exactly a tenant's first must start")
		}
	})
}

func TestAnAnswerTooLargeForRespTopicIsAFailure(t *testing.T) {
	large := delivery.Result{StatusCode: http.StatusOK, Truncated: true}
	if v := judge(subscription{trigger: broker.Trigger{ResponseTopic: "r", MaxRetries: 3}}, large, nil, time.Second); v.outcome == nil || v.outcome.Failure == "" {
		t.Errorf("with respTopic: %+v", v)
	}
	if v := judge(subscription{}, large, nil, time.Second); v.outcome == nil || v.outcome.Failure != "" {
		t.Errorf("without: %+v", v)
	}
}
