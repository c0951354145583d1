package kube

import (
	"sync"

	"k8s.io/client-go/util/workqueue"

	"lodge.dev/lodge/internal/base/fair"
)

// fairQueue is a work queue that serves tenants in turn, each with at most its share of the workers.
type fairQueue[K comparable] struct {
	workqueue.TypedInterface[K]
	turns *turns[K]
}

func newFairQueue[K comparable](name string, share int, tenantOf func(K) string) fairQueue[K] {
	t := &turns[K]{tenantOf: tenantOf, share: share, backlogs: map[string]*backlog[K]{}}
	return fairQueue[K]{workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[K]{Name: name, Queue: t}), t}
}

// Done wakes no worker for the key that it lets in: its caller is about to ask for one.
func (q fairQueue[K]) Done(key K) {
	q.turns.finish(key)
	q.TypedInterface.Done(key)
}

// turns is the queue's storage. It shows the queue only the keys that a worker may take now.
type turns[K comparable] struct {
	tenantOf func(K) string
	share    int

	mu       sync.Mutex
	ready    fair.Queue[K]
	backlogs map[string]*backlog[K]
}

// backlog is a tenant's work.
type backlog[K comparable] struct {
	// admitted counts its keys that are ready or with a worker.
	admitted int
	held     []K
}

func (*turns[K]) Touch(K) {}

func (t *turns[K]) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ready.Len()
}

func (t *turns[K]) Pop() K {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ready.Pop()
}

func (t *turns[K]) Push(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	tenant := t.tenantOf(key)
	b := t.backlogs[tenant]
	if b == nil {
		b = &backlog[K]{}
		t.backlogs[tenant] = b
	}
	if b.admitted == t.share {
		b.held = append(b.held, key)
		return
	}
	b.admitted++
	t.ready.Push(tenant, key)
}

// finish gives a key's place to its tenant's next.
func (t *turns[K]) finish(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	tenant := t.tenantOf(key)
	b := t.backlogs[tenant]
	if len(b.held) > 0 {
		t.ready.Push(tenant, b.held[0])
		b.held = b.held[1:]
	} else if b.admitted--; b.admitted == 0 {
		delete(t.backlogs, tenant)
	}
}
