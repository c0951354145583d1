package topic

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// waiters are the claims that wait in this replica. The zero value has none.
type waiters struct {
	mu       sync.Mutex
	byTenant map[types.UID]*waiting
}

type waiting struct {
	woken chan struct{}
	count int
}

// join returns a channel on which one of the tenant's waiters is woken at a time.
func (ws *waiters) join(tenant types.UID) (woken <-chan struct{}, leave func()) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.byTenant == nil {
		ws.byTenant = map[types.UID]*waiting{}
	}
	w := ws.byTenant[tenant]
	if w == nil {
		w = &waiting{woken: make(chan struct{}, 1)}
		ws.byTenant[tenant] = w
	}
	w.count++
	return w.woken, func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		if w.count--; w.count == 0 {
			delete(ws.byTenant, tenant)
		}
	}
}

func (ws *waiters) wake(tenant types.UID) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w := ws.byTenant[tenant]; w != nil {
		select {
		case w.woken <- struct{}{}:
		default:
		}
	}
}

func (ws *waiters) empty() bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return len(ws.byTenant) == 0
}
