package kube

import (
	"runtime"
	"slices"
	"sync"

	"k8s.io/client-go/util/workqueue"

	"lodge.dev/lodge/internal/base/fair"
)

// routineEvery gives routine keys one turn in so many, however many are urgent.
const routineEvery = 8

// fairQueue is a work queue that serves tenants in turn, each with at most its share of the workers.
// Urgent keys go before routine ones.
type fairQueue[K comparable] struct {
	workqueue.TypedInterface[K]
	turns *turns[K]
}

func newFairQueue[K comparable](name string, share int, tenantOf func(K) string) fairQueue[K] {
	t := &turns[K]{tenantOf: tenantOf, share: share, backlogs: map[string]*backlog[K]{}, hurried: map[K]bool{}}
	return fairQueue[K]{workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[K]{Name: name, Queue: t}), t}
}

// Done wakes no worker for the key that it lets in: its caller is about to ask for one.
func (q fairQueue[K]) Done(key K) {
	q.turns.finish(key)
	q.TypedInterface.Done(key)
	// In a pass over idle objects no worker ever blocks. Each would keep a core for its whole time
	// slice, and every step of a waiting call would queue behind the workers of all controllers.
	runtime.Gosched()
}

// hurry adds a key as urgent, or makes it so if it is queued already.
func (q fairQueue[K]) hurry(key K) {
	q.turns.mu.Lock()
	q.turns.hurried[key] = true
	q.turns.mu.Unlock()
	q.Add(key)
}

// turns is the queue's storage. It shows the queue only the keys that a worker may take now.
type turns[K comparable] struct {
	tenantOf func(K) string
	share    int

	mu sync.Mutex
	// urgent and routine are the keys that are ready.
	urgent, routine fair.Queue[K]
	backlogs        map[string]*backlog[K]
	// hurried has the keys that are urgent until a worker takes them.
	hurried map[K]bool
	taken   int
}

// backlog is a tenant's work.
type backlog[K comparable] struct {
	// admitted counts its keys that are ready or with a worker. The others are held.
	admitted        int
	urgent, routine []K
	finished        int
}

// Touch moves a queued key ahead if it has become urgent.
func (t *turns[K]) Touch(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.hurried[key] {
		return
	}
	tenant := t.tenantOf(key)
	b := t.backlogs[tenant]
	if _, ready := t.routine.Remove(tenant, func(other K) bool { return other == key }); ready {
		t.urgent.Push(tenant, key)
	} else if i := slices.Index(b.routine, key); i >= 0 {
		b.routine = slices.Delete(b.routine, i, i+1)
		t.overtake(tenant, b, key)
	}
}

func (t *turns[K]) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.urgent.Len() + t.routine.Len()
}

func (t *turns[K]) Pop() K {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taken++
	lane := &t.urgent
	if routinesTurn := t.taken%routineEvery == 0 && t.routine.Len() > 0; routinesTurn || t.urgent.Len() == 0 {
		lane = &t.routine
	}
	key := lane.Pop()
	delete(t.hurried, key)
	return key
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
	switch full := b.admitted == t.share; {
	case full && t.hurried[key]:
		t.overtake(tenant, b, key)
	case full:
		b.routine = append(b.routine, key)
	case t.hurried[key]:
		b.admitted++
		t.urgent.Push(tenant, key)
	default:
		b.admitted++
		t.routine.Push(tenant, key)
	}
}

// overtake gives an urgent key the place of a routine one of its tenant's, which would wait for all other tenants.
func (t *turns[K]) overtake(tenant string, b *backlog[K], key K) {
	if passed, ok := t.routine.Remove(tenant, func(K) bool { return true }); ok {
		b.routine = slices.Insert(b.routine, 0, passed)
		t.urgent.Push(tenant, key)
	} else {
		b.urgent = append(b.urgent, key)
	}
}

// finish gives a key's place to its tenant's next.
func (t *turns[K]) finish(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	tenant := t.tenantOf(key)
	b := t.backlogs[tenant]
	b.finished++
	switch routinesTurn := b.finished%routineEvery == 0 && len(b.routine) > 0; {
	case routinesTurn && len(b.urgent) > 0:
		// In the other lane it would be overtaken again.
		t.urgent.Push(tenant, b.routine[0])
		b.routine = b.routine[1:]
	case len(b.urgent) > 0:
		t.urgent.Push(tenant, b.urgent[0])
		b.urgent = b.urgent[1:]
	case len(b.routine) > 0:
		t.routine.Push(tenant, b.routine[0])
		b.routine = b.routine[1:]
	default:
		if b.admitted--; b.admitted == 0 {
			delete(t.backlogs, tenant)
		}
		if len(t.backlogs) == 0 {
			t.backlogs = map[string]*backlog[K]{} // gives back the room of the first pass
		}
	}
}
