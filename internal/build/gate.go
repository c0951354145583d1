package build

import (
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// gate decides whose turn it is to build. A free place goes to the tenant with the
// fewest builds running, then to the one that has waited longest since its last
// turn; within a tenant, first come is first served.
type gate struct {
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

func newGate(capacity int) *gate {
	return &gate{capacity: capacity, admitted: map[client.ObjectKey]bool{}, lines: map[string]*line{}}
}

// enter reports whether it is the Package's turn, and otherwise keeps its place
// in line. Limit is the most builds that its tenant may run.
func (g *gate) enter(key client.ObjectKey, limit int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	l := g.line(key.Namespace)
	l.limit = limit
	if _, known := g.admitted[key]; !known {
		g.admitted[key] = false
		l.waiting = append(l.waiting, key)
	}
	g.dispatch()
	return g.admitted[key]
}

// hold counts a build that is running already, whatever the limits.
func (g *gate) hold(key client.ObjectKey) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.admitted[key] {
		g.admit(key)
	}
}

// leave gives up the Package's turn or its place in line, if it has either.
func (g *gate) leave(key client.ObjectKey) {
	g.mu.Lock()
	defer g.mu.Unlock()
	admitted, known := g.admitted[key]
	if !known {
		return
	}
	delete(g.admitted, key)
	l := g.lines[key.Namespace]
	l.remove(key)
	if admitted {
		l.running--
		g.running--
	}
	if l.running+len(l.waiting) == 0 {
		delete(g.lines, key.Namespace)
	}
	g.dispatch()
}

func (g *gate) size() (running, waiting int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.running, len(g.admitted) - g.running
}

func (g *gate) dispatch() {
	for g.running < g.capacity {
		var next *line
		for _, l := range g.lines {
			if len(l.waiting) > 0 && l.running < l.limit && (next == nil || l.before(next)) {
				next = l
			}
		}
		if next == nil {
			return
		}
		key := next.waiting[0]
		g.admit(key)
		g.wake(key)
	}
}

func (g *gate) admit(key client.ObjectKey) {
	l := g.line(key.Namespace)
	l.remove(key)
	g.clock++
	l.lastTurn = g.clock
	l.running++
	g.running++
	g.admitted[key] = true
}

func (g *gate) line(tenant string) *line {
	if g.lines[tenant] == nil {
		g.clock++
		g.lines[tenant] = &line{lastTurn: g.clock}
	}
	return g.lines[tenant]
}

func (l *line) before(other *line) bool {
	return l.running < other.running || (l.running == other.running && l.lastTurn < other.lastTurn)
}

func (l *line) remove(key client.ObjectKey) {
	if i := slices.Index(l.waiting, key); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
}
