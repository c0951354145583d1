package queue

import (
	"testing"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
)

func TestPausedWithin(t *testing.T) {
	at := func(hour time.Duration) time.Time { return time.Unix(1e9, 0).Add(hour * time.Hour) }
	pauses := []pause{{at(0), at(1)}, {at(2), at(4)}, {at(5), at(6)}, {began: at(8)}}
	if got := pausedWithin(pauses, at(3), at(10)); got != 4*time.Hour {
		t.Errorf("got %s, want 4h", got)
	}
}

func TestMaxAgeStandsStillWhileTheTenantCannotRun(t *testing.T) {
	for name, pause := range map[string]func(*membership.Tenant){
		"suspended":  func(a *membership.Tenant) { a.Suspended = true },
		"unlabelled": func(a *membership.Tenant) { a.Name = "" },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(_ *testing.T, w *world) {
				const lasting = `SELECT count(*) FROM call_pauses WHERE ended = 0`
				w.serve("a/broken", answer(500, "no"))
				r, active := w.replica(), w.tenant("a")
				young, retried, old := r.send("a", job("f")), r.send("a", job("broken")), r.send("a", job("f"))
				w.edit("a", pause)
				r.start()
				w.await("the pause", func() bool { return w.count(lasting) == 1 })
				r.stop()

				// A day passes, and one call was too old before it.
				day := (24 * time.Hour).Microseconds()
				w.exec(`UPDATE call_pauses SET began = began - $1`, day)
				w.exec(`UPDATE calls SET first_due = first_due - $1`, day)
				w.exec(`UPDATE calls SET first_due = first_due - $1 WHERE id = $2`, day, old)
				r = w.replica().start()
				r.ends("b", r.send("b", job("f")), delivery.Succeeded, "", 1)

				w.edit("a", func(a *membership.Tenant) { *a = active })
				r.ends("a", young, delivery.Succeeded, "", 1)
				r.ends("a", retried, delivery.Dead, reasonExhausted, 3)
				r.ends("a", old, delivery.Dead, reasonExpired, 0)
				w.await("the pause's end", func() bool { return w.count(lasting) == 0 })
			})
		})
	}
}
