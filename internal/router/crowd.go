package router

import (
	"net/http"
	"sync"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// crowd counts each tenant's open requests of each kind. It holds nothing for a tenant that has none.
type crowd struct {
	mu   sync.Mutex
	open map[crowdKey]int
}

type crowdKey struct{ tenant, kind string }

// enter counts a request until leave is called, or refuses it.
func (c *crowd) enter(tenant, kind string, limit int) (leave func(), p *problem.Problem) {
	key := crowdKey{tenant, kind}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[key] >= limit {
		p = problem.New(http.StatusTooManyRequests, lodgev1.ReasonLimitExceeded, "a router takes %d of a tenant's requests for %s at a time", limit, kind)
		p.RetryAfter = 1
		return nil, p
	}
	if c.open == nil {
		c.open = map[crowdKey]int{}
	}
	c.open[key]++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.open[key]--; c.open[key] == 0 {
			delete(c.open, key)
		}
	}, nil
}
