package topic

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
)

func TestFissionsRoutesAreScopedToTheCaller(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		const publish, peek = delivery.TopicPrefix + "/publish?topic=orders", delivery.TopicPrefix + "/peek?topic=orders"
		w.must(w.send(w.as("globex", http.MethodPost, publish+"&namespace=acme", "globex's"), nil))
		w.must(w.send(w.as(delivery.ScopeAll, http.MethodPost, publish+"&namespace=acme", "operator's"), nil))
		w.wantKept("orders", "operator's")
		var seen delivery.Peek
		w.must(w.send(w.as("globex", http.MethodGet, peek+"&namespace=acme", ""), &seen))
		if len(seen.Events) != 1 || string(seen.Events[0].Payload) != "globex's" {
			t.Errorf("globex sees %+v", seen)
		}
		w.wantRefusal(w.send(w.as("", http.MethodGet, peek+"&namespace=acme", ""), nil), http.StatusForbidden, "")
		w.wantRefusal(w.send(w.as(delivery.ScopeAll, http.MethodGet, peek, ""), nil), http.StatusBadRequest, "")
		w.wantRefusal(w.send(w.as(delivery.ScopeAll, http.MethodGet, peek+"&namespace=nobody", ""), nil), http.StatusNotFound, "")

		w.label("acme", func(t *membership.Tenant) { t.UID = "a-new-namespace" })
		w.wantKept("orders")
	})
}

func TestBadEventsAreRefused(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		for _, topic := range []string{"a%20b", "a%00", strings.Repeat("a", 250), "a?mqtype=pigeon", "a?secret=s", "a?mqtype=kafka&secret=A_B", "%ff?mqtype=kafka"} {
			w.wantRefusal(w.offer("acme", topic, "x"), http.StatusBadRequest, "")
		}
		w.wantRefusal(w.offer("acme", "a", strings.Repeat("x", delivery.MaxBodyBytes+1)), http.StatusRequestEntityTooLarge, "")
		w.wantRefusal(w.ask("acme", http.MethodGet, "/topics/a?limit=many", "", nil), http.StatusBadRequest, "")
		w.wantKept("a")
		w.post("a", strings.Repeat("x", delivery.MaxBodyBytes))
	})
}

func TestOnlyEventsThatNobodyWillGetGiveWay(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.label("acme", func(t *membership.Tenant) { t.Plan.QueuedCalls = 3 })
		w.deploy("f", answers(http.StatusInternalServerError))
		w.subscribe("acme", broker.Trigger{Function: "f", ErrorTopic: "bad"}, broker.Trigger{Function: "g", Topic: "waits", Paused: true})
		w.post("orders", "failed")
		w.awaitState("f", ended(1))
		w.wantRefusal(w.offer("acme", "fourth", "x"), http.StatusTooManyRequests, "topics")

		w.label("acme", func(t *membership.Tenant) { t.Plan.QueuedCalls = 4 })
		w.post("unread", "1", "2", "3", "4")
		w.wantKept("unread", "2", "3", "4")
		w.wantKept("unread?limit=1&before=4", "3")
		w.post("waits", "a", "b", "c")
		w.wantRefusal(w.offer("acme", "waits", "d"), http.StatusTooManyRequests, "queuedCalls")
		w.wantKept("bad", "failed")

		var topics []delivery.Topic
		w.must(w.ask("acme", http.MethodGet, "/topics", "", &topics))
		if len(topics) != 4 || topics[2].Dropped != 4 || topics[3].Triggers[0].Backlog != 3 {
			t.Errorf("topics = %+v", topics)
		}
		w.label("acme", func(t *membership.Tenant) { t.Plan.QueuedBytes = 1000 })
		w.wantRefusal(w.offer("acme", "waits", strings.Repeat("x", 500)), http.StatusTooManyRequests, "queuedBytes")
		w.wantBalanced()
	})
}

func TestATopicKeepsSoManyEvents(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.post("orders", "first", "second")
		_, err := w.db.Exec(t.Context(), `UPDATE topics SET head = $1`, maxKept)
		w.must(err)
		w.post("orders", "last")
		w.wantKept("orders", "second", "last")
	})
}

func TestOldEventsAreDroppedAndCounted(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.subscribe("acme", broker.Trigger{Function: "f", Paused: true})
		w.post("orders", "a", "b")
		w.post("unread", "c")
		w.must(w.sweep(t.Context(), time.Now().Add(retention-time.Hour)))
		w.wantKept("orders", "a", "b")
		w.must(w.sweep(t.Context(), time.Now().Add(retention+time.Hour)))
		w.wantKept("orders")
		if topics := w.count(`SELECT count(*) FROM topics`); topics != 1 {
			t.Errorf("%d topics are left, want the one with a trigger", topics)
		}
		w.subscribe("acme", broker.Trigger{Function: "f"})
		w.post("orders", "d")
		if state := w.awaitState("f", ended(3)); state.Failed != 2 || !strings.Contains(state.LastFailure, "7 days") {
			t.Errorf("state = %+v", state)
		}
		w.wantCalls("f", "d")
		w.wantBalanced()
	})
}

func TestEmptyingATopicDuringACallSkipsNoLaterEvent(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		release := make(chan struct{})
		w.deploy("f", func(ctx context.Context, _ delivery.Request) (delivery.Result, error) {
			select {
			case <-release:
			case <-ctx.Done():
			}
			return delivery.Result{StatusCode: http.StatusOK}, nil
		})
		w.subscribe("acme", broker.Trigger{Function: "f"})
		w.post("orders", "a", "b")
		w.await("the first call", func() bool { return len(w.callsOf("f")) == 1 })
		var purged delivery.Counted
		if w.must(w.ask("acme", http.MethodDelete, "/topics/orders", "", &purged)); purged.Count != 2 {
			t.Errorf("purged %d", purged.Count)
		}
		w.post("orders", "c")
		close(release)
		w.awaitState("f", ended(3))
		w.wantCalls("f", "a", "c")
	})
}

func TestPurgeLeavesOtherTenants(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		for _, tenant := range []string{"acme", "globex"} {
			w.subscribe(tenant, broker.Trigger{Function: "f", Paused: true})
			w.must(w.offer(tenant, "orders", "a"))
			w.must(w.offer(tenant, "orders?mqtype=kafka", "b"))
		}
		w.must(w.Purge(t.Context(), "uid-globex"))
		for _, table := range []string{"topic_accounts", "topics", "topic_events", "topic_subscriptions", "outbox"} {
			if rows := w.count(`SELECT count(*) FROM ` + table); rows != 1 {
				t.Errorf("%s has %d rows, want acme's one", table, rows)
			}
		}
		w.wantKept("orders", "a")
	})
}
