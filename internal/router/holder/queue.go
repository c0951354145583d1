package holder

import (
	"net/http"
	"sync"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Waiter is a call in a gate's queue. The gate's lock guards it until it is answered.
type Waiter struct {
	gate       *gate
	ticket     uint64
	slot       Slot
	err        error
	answered   chan struct{}
	queued     bool
	prev, next *Waiter
}

// Answered reports whether [Holder.Await] would return at once.
func (w *Waiter) Answered() bool { return len(w.answered) > 0 }

// queue links waiters through their own fields, so that waiting allocates nothing.
type queue struct {
	head, tail *Waiter
	size       int
}

func (q *queue) pushBack(w *Waiter)  { q.insert(w, q.tail, nil) }
func (q *queue) pushFront(w *Waiter) { q.insert(w, nil, q.head) }

func (q *queue) insert(w, prev, next *Waiter) {
	q.link(prev, w)
	q.link(w, next)
	w.queued = true
	q.size++
}

func (q *queue) remove(w *Waiter) {
	q.link(w.prev, w.next)
	w.prev, w.next, w.queued = nil, nil, false
	q.size--
}

func (q *queue) link(first, second *Waiter) {
	if first == nil {
		q.head = second
	} else {
		first.next = second
	}
	if second == nil {
		q.tail = first
	} else {
		second.prev = first
	}
}

// all yields the waiters in order. The one that is yielded may be removed.
func (q *queue) all(yield func(*Waiter) bool) {
	for w := q.head; w != nil; {
		next := w.next
		if !yield(w) {
			return
		}
		w = next
	}
}

// The last fifth of the lobby is kept for tenants with few waiting calls, so
// that not even several floods together shut the others out.
const (
	reservedPart = 5
	fewCalls     = 10
)

// lobby bounds the calls that wait in all queues.
type lobby struct {
	perFunction, perTenant, limit int

	mu      sync.Mutex
	total   int
	tenants map[string]int
}

// admit counts one more call, for a function that has queued calls waiting already.
func (l *lobby) admit(tenant string, queued int) error {
	if queued >= l.perFunction {
		return queueFull("waitingPerFunction", "%d calls wait for this function already", queued)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.tenants[tenant]
	switch {
	case own >= l.perTenant:
		return queueFull("waitingPerTenant", "%d calls wait for this tenant's functions already", own)
	case l.total >= l.limit, own >= fewCalls && l.total >= l.limit-l.limit/reservedPart:
		return queueFull("waitingPerRouter", "the router has no room for more waiting calls")
	}
	l.tenants[tenant]++
	l.total++
	return nil
}

// readmit counts a call that was admitted before, whatever the bounds.
func (l *lobby) readmit(tenant string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tenants[tenant]++
	l.total++
}

func (l *lobby) dismiss(tenant string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total--
	if l.tenants[tenant]--; l.tenants[tenant] == 0 {
		delete(l.tenants, tenant)
	}
}

func (l *lobby) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total
}

func queueFull(limit, format string, args ...any) error {
	p := problem.New(http.StatusTooManyRequests, lodgev1.ReasonQueueFull, format, args...)
	p.Limit, p.RetryAfter = limit, 1
	return p
}

func unavailable(reason, format string, args ...any) error {
	p := problem.New(http.StatusServiceUnavailable, reason, format, args...)
	p.RetryAfter = 1
	return p
}

func stopping() error {
	return unavailable(lodgev1.ReasonRouterUnavailable, "this router is stopping and has given up its pods")
}
