package intake

import (
	"context"
	"slices"
	"sync"
)

// turns lets a few work at once, and at most one for each tenant. A tenant that has had a turn goes to the back.
type turns struct {
	most int

	mu      sync.Mutex
	working map[string]bool
	waiting []*waiter
}

type waiter struct {
	tenant string
	called chan struct{}
}

func newTurns(most int) *turns { return &turns{most: most, working: map[string]bool{}} }

// await returns once it is the tenant's turn, or ctx has ended.
func (t *turns) await(ctx context.Context, tenant string) (done func(), err error) {
	w := &waiter{tenant, make(chan struct{})}
	t.change(func() { t.waiting = append(t.waiting, w) })
	done = func() { t.change(func() { t.leave(w) }) }
	select {
	case <-w.called:
		return done, nil
	case <-ctx.Done():
		done()
		return nil, ctx.Err()
	}
}

func (t *turns) leave(w *waiter) {
	if i := slices.Index(t.waiting, w); i >= 0 {
		t.waiting = slices.Delete(t.waiting, i, i+1)
		return
	}
	delete(t.working, w.tenant)
	own := func(other *waiter) bool { return other.tenant == w.tenant }
	behind := slices.DeleteFunc(slices.Clone(t.waiting), func(other *waiter) bool { return !own(other) })
	t.waiting = append(slices.DeleteFunc(t.waiting, own), behind...)
}

// change makes an edit, and then calls whoever may work.
func (t *turns) change(edit func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit()
	var still []*waiter
	for _, w := range t.waiting {
		if len(t.working) == t.most || t.working[w.tenant] {
			still = append(still, w)
			continue
		}
		t.working[w.tenant] = true
		close(w.called)
	}
	t.waiting = still
}
