package topic

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage/service"
)

func (w *world) exportAcme() (pages []transfer.Page) {
	for _, table := range w.Tables() {
		for after, more := "", true; more; more = after != "" {
			rows, next, err := table.Export(w.t.Context(), transfer.Owner{Tenant: "acme", UID: "uid-acme"}, after)
			w.must(err)
			pages, after = append(pages, transfer.Page{Table: table.Name, Rows: rows}), next
		}
	}
	return pages
}

func (w *world) importAs(name string, pages ...transfer.Page) error {
	tenant, _ := w.lookup(name)
	w.must(w.env.Roster.Enrol(w.t.Context(), tenant))
	tables := map[string]service.Table{}
	for _, table := range w.Tables() {
		tables[table.Name] = table
	}
	for _, page := range pages {
		if _, err := tables[page.Table].Import(w.t.Context(), transfer.Owner{Tenant: name, UID: tenant.UID}, page.Rows); err != nil {
			return err
		}
	}
	return nil
}

func pageOf(table string, rows ...string) transfer.Page {
	page := transfer.Page{Table: table}
	for _, row := range rows {
		page.Rows = append(page.Rows, json.RawMessage(row))
	}
	return page
}

func TestEachTriggerGoesOnFromItsPlaceAfterARestore(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.subscribe("acme", broker.Trigger{Function: "slow", Paused: true}, broker.Trigger{Function: "quick"})
		w.post("orders", "a")
		w.awaitState("quick", ended(1))
		w.subscribe("acme", broker.Trigger{Function: "slow", Paused: true}, broker.Trigger{Function: "quick", Paused: true})
		w.post("orders", "b", "")
		// The first page of events ends within a topic.
		for i := range service.PageRows - 1 {
			w.post("notes", strconv.Itoa(i))
		}
		w.post("out?mqtype=kafka", "outgoing")
		pages := w.exportAcme()

		w.wantRefusal(w.importAs("globex", pages[len(pages)-1]), http.StatusConflict, "")
		w.must(w.Purge(t.Context(), "uid-acme"))
		w.label("acme", func(tenant *membership.Tenant) { tenant.UID = "new" })
		// The executor has given one its place already, as in a namespace that the chart names.
		w.subscribe("acme", broker.Trigger{Function: "quick", Paused: true})
		for range 2 {
			w.must(w.importAs("acme", pages...))
		}
		w.wantBalanced()
		if kept := w.count(`SELECT count(*) FROM topic_events`); kept != service.PageRows+2 {
			t.Errorf("%d events are restored", kept)
		}

		w.subscribe("acme", broker.Trigger{Function: "slow"}, broker.Trigger{Function: "quick"})
		w.post("orders", "d")
		w.awaitState("slow", ended(4))
		w.awaitState("quick", ended(4))
		w.wantCalls("slow", "a", "b", "", "d")
		w.wantCalls("quick", "a", "b", "", "d")
		w.wantKept("orders")
		claimed, err := w.claim(t.Context(), types.UID("new"), maxClaim, time.Now())
		if w.must(err); len(claimed) != 1 || string(claimed[0].Body) != "outgoing" {
			t.Errorf("the outbox has %+v", claimed)
		}
	})
}

func TestARestoredCursorNeverWaitsForAnEventThatIsNotThere(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.must(w.importAs("acme",
			pageOf("events", `{"topic":"orders","seq":2,"body":"Mg=="}`, `{"topic":"orders","seq":5,"body":"NQ=="}`),
			pageOf(transfer.TableSubscriptions, `{"trigger":"behind","topic":"orders","acked":1}`, `{"trigger":"ahead","topic":"orders","acked":9}`),
		))
		w.subscribe("acme", broker.Trigger{Function: "behind"}, broker.Trigger{Function: "ahead"})
		w.post("orders", "6")
		w.awaitState("behind", ended(2))
		w.awaitState("ahead", ended(1))
		w.wantCalls("behind", "5", "6")
		w.wantCalls("ahead", "6")

		for _, page := range []transfer.Page{
			pageOf("topics", `{"name":"../x"}`), pageOf("events", `{"topic":"t","seq":1,"contentType":"a\nb"}`), pageOf("events", `{"topic":"t","tenant":"uid-globex"}`),
			pageOf(transfer.TableSubscriptions, `{"topic":"t"}`), pageOf("outbox", `{"id":"1","type":"smoke","topic":"t"}`),
		} {
			w.wantRefusal(w.importAs("acme", page), http.StatusBadRequest, "")
		}
	})
}
