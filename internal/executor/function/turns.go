package function

import (
	"slices"
	"sync"

	"lodge.dev/lodge/internal/protocol/lease"
)

// So many warm functions move to a new image at once, in the cluster and in one tenant.
const (
	maxPatching          = 10
	maxPatchingPerTenant = 2
)

// patchTurns lets warm functions move in the order of their asking. The zero value has given none.
type patchTurns struct {
	mu sync.Mutex
	// asked has those that hold a turn, as true, and those that are in line.
	asked   map[lease.Function]bool
	holders []lease.Function
	line    []lease.Function
}

func (t *patchTurns) has(key lease.Function) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.asked[key]
}

// ask says whether a function wants a turn, and returns those that have now got one.
func (t *patchTurns) ask(key lease.Function, wants bool) (granted []lease.Function) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch _, known := t.asked[key]; {
	case known == wants:
		return nil
	case wants:
		if t.asked == nil {
			t.asked = map[lease.Function]bool{}
		}
		t.asked[key], t.line = false, append(t.line, key)
	default:
		delete(t.asked, key)
		same := func(other lease.Function) bool { return other == key }
		t.holders, t.line = slices.DeleteFunc(t.holders, same), slices.DeleteFunc(t.line, same)
	}
	for len(t.holders) < maxPatching {
		i := slices.IndexFunc(t.line, func(next lease.Function) bool { return t.heldBy(next.Namespace) < maxPatchingPerTenant })
		if i < 0 {
			break
		}
		next := t.line[i]
		t.asked[next], t.line = true, slices.Delete(t.line, i, i+1)
		t.holders, granted = append(t.holders, next), append(granted, next)
	}
	return granted
}

func (t *patchTurns) heldBy(tenant string) (n int) {
	for _, holder := range t.holders {
		if holder.Namespace == tenant {
			n++
		}
	}
	return n
}
