package topic

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
)

func (w *world) claimAt(now time.Time, want int) []delivery.Outgoing {
	w.t.Helper()
	claimed, err := w.claim(w.t.Context(), "uid-acme", maxClaim, now)
	if w.must(err); len(claimed) != want {
		w.t.Fatalf("claimed %+v, want %d", claimed, want)
	}
	return claimed
}

func (w *world) dlq(scope, method, route string, body, answer any) error {
	return w.send(w.as(scope, method, delivery.DeadLetterPrefix+"/"+route+"&queue=mq-egress-kafka", body), answer)
}

func (w *world) wantLetters(scope, query string, want int) (page letterPage) {
	w.t.Helper()
	if w.must(w.dlq(scope, http.MethodGet, "list?"+query, "", &page)); len(page.Messages) != want {
		w.t.Fatalf("%s has the dead letters %+v, want %d", scope, page, want)
	}
	return page
}

func TestAWaitingClaimGetsWhatAnotherReplicaStores(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		other := w.start()
		var claimed []delivery.Outgoing
		answered := make(chan error)
		go func() {
			answered <- w.ask("acme", http.MethodPost, delivery.OutboxPath, delivery.Claim{Limit: 10, Wait: time.Minute}, &claimed)
		}()
		w.await("the claim", func() bool { return !w.claims.empty() })
		other.post("a%2Fb?mqtype=rabbitmq&secret=broker", "x")
		w.must(<-answered)
		if len(claimed) != 1 || claimed[0].Topic != "a/b" || claimed[0].Secret != "broker" || string(claimed[0].Body) != "x" {
			t.Fatalf("claimed %+v", claimed)
		}
		settlements := []delivery.Settlement{{ID: claimed[0].ID}}
		w.must(w.ask("globex", http.MethodPost, delivery.OutboxPath+"/settle", settlements, nil))
		w.claimAt(time.Now().Add(2*delivery.ClaimLife), 1)
		for range 2 {
			w.must(w.ask("acme", http.MethodPost, delivery.OutboxPath+"/settle", settlements, nil))
		}
		w.claimAt(time.Now().Add(time.Hour), 0)
		w.wantBalanced()
	})
}

func TestAnEventThatTheBrokerRefusesDiesAndCanBeRedriven(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.post("orders?mqtype=kafka", "x")
		now := time.Now()
		for range maxOutboxAttempts {
			now = now.Add(longestOutboxPause + time.Second)
			claimed := w.claimAt(now, 1)
			w.claimAt(now, 0)
			w.must(w.settle(t.Context(), "uid-acme", []delivery.Settlement{{ID: claimed[0].ID, Error: "no leader"}}, now))
			w.claimAt(now, 0)
		}
		w.claimAt(now.Add(time.Hour), 0)
		id := w.wantLetters("acme", "", 1).Messages[0].ID
		var shown letter
		w.must(w.dlq("acme", http.MethodGet, "show?id="+id, "", &shown))
		if shown.Reason != reasonExhausted || shown.Message != "no leader" || string(shown.Envelope.Body) != "x" {
			t.Errorf("shown = %+v", shown)
		}

		redrive := map[string][]string{"ids": {id}}
		w.wantLetters("globex", "namespace=acme", 0)
		w.wantRefusal(w.dlq("globex", http.MethodGet, "show?id="+id, "", nil), http.StatusNotFound, "")
		w.must(w.dlq("globex", http.MethodPost, "redrive?", redrive, nil))
		w.must(w.dlq("globex", http.MethodPost, "purge?namespace=acme", "", nil))
		w.wantLetters("acme", "", 1)

		w.must(w.dlq("acme", http.MethodPost, "redrive?", redrive, nil))
		w.wantLetters("acme", "", 0)
		w.claimAt(time.Now(), 1)
	})
}

func TestAnEventThatNoConnectorClaimsDies(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.post("orders?mqtype=kafka", "a", "b")
		w.must(w.offer("globex", "orders?mqtype=kafka", "c"))
		w.label("globex", func(t *membership.Tenant) { t.Suspended = true })
		later := time.Now().Add(claimPatience + time.Minute)
		w.must(w.sweep(t.Context(), later))
		w.label("globex")
		w.must(w.sweep(t.Context(), later.Add(time.Minute)))
		if dead := w.wantLetters(delivery.ScopeAll, "", 2).Messages[0]; dead.Namespace != "acme" || !strings.Contains(dead.Message, "no connector") {
			t.Errorf("dead = %+v", dead)
		}

		w.must(w.sweep(t.Context(), later.Add(2*claimPatience)))
		first := w.wantLetters(delivery.ScopeAll, "limit=2", 2)
		w.wantLetters(delivery.ScopeAll, "token="+first.NextToken, 1)
		w.must(w.dlq(delivery.ScopeAll, http.MethodPost, "purge?namespace=acme", "", nil))
		w.wantLetters(delivery.ScopeAll, "", 1)
		w.must(w.sweep(t.Context(), later.Add(2*retention)))
		w.wantLetters(delivery.ScopeAll, "", 0)
		w.wantBalanced()
	})
}
