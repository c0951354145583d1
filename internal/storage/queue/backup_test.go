package queue

import (
	"bytes"
	"net/http"
	"testing"

	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/transfer"
)

func TestCallsMoveToAnotherUID(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica()
		id := r.send("a", job("f"))
		w.exec(`UPDATE calls SET state = 'running', claim = 'lost', lease = 9000000000000000`)
		from, to := transfer.Owner{Tenant: "a", UID: "uid-a"}, transfer.Owner{Tenant: "b", UID: "uid-b"}
		for _, table := range r.Tables() {
			rows, _, err := table.Export(t.Context(), from, "")
			w.must(err)
			for range 2 {
				_, err = table.Import(t.Context(), to, rows)
				w.must(err)
			}
		}
		if n := w.count(`SELECT count(*) FROM call_pauses WHERE tenant = 'uid-b' AND ended > 0`); n != 1 {
			t.Errorf("%d pauses stand for the time in the backup", n)
		}
		rows, _, err := r.exportCalls(t.Context(), from, "")
		w.must(err)
		rows[0] = bytes.Replace(rows[0], []byte(`"function":"f"`), []byte(`"function":"../a/f"`), 1)
		if _, err := r.importCalls(t.Context(), to, rows); err == nil {
			t.Error("a call to another tenant's function is accepted")
		}
		w.serve("b/f", answer(http.StatusOK, "done"))
		r.start().ends("b", id, delivery.Succeeded, "", 1)
	})
}
