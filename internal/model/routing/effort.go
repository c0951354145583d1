package routing

import "sync"

// The work of expressions is counted in bytes times instructions.
const (
	// matchBudget is for all searches of one request.
	matchBudget = 4 << 20
	// lockedBudget is the part of it that may be spent under the table's lock. A
	// writer that waits for one slow reader would hold up every other.
	lockedBudget = 16 << 10
)

// effort is what expressions have cost one request.
type effort struct {
	// lock, if set, is held for reading. What was read under it may be outdated after a try.
	lock  *sync.RWMutex
	spent int
	tried map[*template]bool
}

// try matches the rest of the request's path against a template's expression, once.
func (e *effort) try(t *template, rest string) (matches, affordable bool) {
	if matches, known := e.tried[t]; known {
		return matches, true
	}
	if e.spent += t.size * len(rest); e.spent > matchBudget {
		return false, false
	}
	if e.lock != nil && e.spent > lockedBudget {
		e.lock.RUnlock()
		defer e.lock.RLock()
	}
	if e.tried == nil {
		e.tried = map[*template]bool{}
	}
	e.tried[t] = t.tail.MatchString(rest)
	return e.tried[t], true
}
