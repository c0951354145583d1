package build

import (
	"cmp"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// turns decides whose turn it is to build. A free place goes to the tenant with the
// fewest builds running, then to the one that has waited longest since its last
// turn; within a tenant, first come is first served.
type turns struct {
	// wake is told of each Package whose turn has come. It must not block.
	wake func(client.ObjectKey)

	mu       sync.Mutex
	capacity int
	// admitted is true for a Package that has its turn, and false for one that waits.
	admitted map[client.ObjectKey]bool
	running  int
	lines    map[string]*line
	clock    uint64
}

// line is one tenant's builds.
type line struct {
	limit, running int
	waiting        []client.ObjectKey
	lastTurn       uint64
}

func newTurns(capacity int) *turns {
	return &turns{capacity: capacity, admitted: map[client.ObjectKey]bool{}, lines: map[string]*line{}}
}

// enter reports whether it is the Package's turn, and otherwise keeps its place
// in line. Limit is the most builds that its tenant may run.
func (t *turns) enter(key client.ObjectKey, limit int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := t.line(key.Namespace)
	l.limit = limit
	if _, known := t.admitted[key]; !known {
		t.admitted[key] = false
		l.waiting = append(l.waiting, key)
	}
	t.dispatch()
	return t.admitted[key]
}

// hold counts a build that is running already, whatever the limits.
func (t *turns) hold(key client.ObjectKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.admitted[key] {
		t.admit(key)
	}
}

// leave gives up the Package's turn or its place in line, if it has either.
func (t *turns) leave(key client.ObjectKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	admitted, known := t.admitted[key]
	if !known {
		return
	}
	delete(t.admitted, key)
	l := t.lines[key.Namespace]
	l.remove(key)
	if admitted {
		l.running--
		t.running--
	}
	if l.running+len(l.waiting) == 0 {
		delete(t.lines, key.Namespace)
	}
	t.dispatch()
}

func (t *turns) size() (running, waiting int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running, len(t.admitted) - t.running
}

func (t *turns) dispatch() {
	for t.running < t.capacity {
		var next *line
		for _, l := range t.lines {
			mayStart := len(l.waiting) > 0 && l.running < l.limit
			foremost := next == nil || l.before(next)
			if mayStart && foremost {
				next = l
			}
		}
		if next == nil {
			return
		}
		key := next.waiting[0]
		t.admit(key)
		t.wake(key)
	}
}

func (t *turns) admit(key client.ObjectKey) {
	l := t.line(key.Namespace)
	l.remove(key)
	t.clock++
	l.lastTurn = t.clock
	l.running++
	t.running++
	t.admitted[key] = true
}

func (t *turns) line(tenant string) *line {
	if t.lines[tenant] == nil {
		t.clock++
		t.lines[tenant] = &line{lastTurn: t.clock}
	}
	return t.lines[tenant]
}

func (l *line) before(other *line) bool {
	return cmp.Or(cmp.Compare(l.running, other.running), cmp.Compare(l.lastTurn, other.lastTurn)) < 0
}

func (l *line) remove(key client.ObjectKey) {
	if i := slices.Index(l.waiting, key); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
}
