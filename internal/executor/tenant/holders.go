package tenant

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// contender is a tenant that is entitled to a host.
type contender struct {
	name    string
	created time.Time
	// holds is true if its Tenant has the host.
	holds bool
}

// holders remembers to whom this leader has given each host. The lasting record is the Tenant's
// status, but the cache shows that late, and two tenants are reconciled at once.
type holders struct {
	mu    sync.Mutex
	given map[string]string
}

// take reports whether a host is the tenant's. Its holder keeps it, and a free one goes to the oldest, as in the routers.
func (h *holders) take(host, tenant string, contenders func() []contender) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	rank := func(c contender) int {
		switch {
		case h.given[host] == c.name:
			return 0
		case c.holds:
			return 1
		default:
			return 2
		}
	}
	all := contenders()
	if len(all) == 0 {
		return false
	}
	winner := slices.MinFunc(all, func(a, b contender) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.created.Compare(b.created), cmp.Compare(a.name, b.name))
	})
	if winner.name != tenant {
		return false
	}
	if h.given == nil {
		h.given = map[string]string{}
	}
	h.given[host] = tenant
	return true
}

// release forgets that a tenant was given a host.
func (h *holders) release(host, tenant string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.given[host] == tenant {
		delete(h.given, host)
	}
}
