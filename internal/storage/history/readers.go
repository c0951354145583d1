package history

import (
	"context"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

const (
	// maxReads is how many searches run at once, which leaves connections and processors to the rest of storage.
	maxReads = 2
	// maxTenantReaders bounds one tenant's open requests on one replica, followers included.
	maxTenantReaders = 32
)

// readers are the requests that are reading. It holds nothing for a tenant that has none.
type readers struct {
	searching chan struct{}

	mu      sync.Mutex
	tenants map[types.UID]*audience
}

// audience is one tenant's readers. They search one at a time, so that a tenant holds up no other.
type audience struct {
	searching chan struct{}
	members   map[*reader]bool
}

type reader struct {
	// news is signalled when this replica has stored lines of the tenant.
	news  chan struct{}
	turns []chan struct{}
}

func newReaders() *readers {
	return &readers{searching: make(chan struct{}, maxReads), tenants: map[types.UID]*audience{}}
}

// join returns a new reader, and the function by which it leaves.
func (rs *readers) join(tenant types.UID) (*reader, func(), error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	a := rs.tenants[tenant]
	if a == nil {
		a = &audience{searching: make(chan struct{}, 1), members: map[*reader]bool{}}
		rs.tenants[tenant] = a
	}
	if len(a.members) >= maxTenantReaders {
		p := problem.New(http.StatusTooManyRequests, lodgev1.ReasonLimitExceeded, "%d requests are reading this tenant's logs already", maxTenantReaders)
		p.RetryAfter = 1
		return nil, nil, p
	}
	r := &reader{news: make(chan struct{}, 1), turns: []chan struct{}{a.searching, rs.searching}}
	a.members[r] = true
	return r, func() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		if delete(a.members, r); len(a.members) == 0 {
			delete(rs.tenants, tenant)
		}
	}, nil
}

func (rs *readers) wake(tenant types.UID) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if a := rs.tenants[tenant]; a != nil {
		for r := range a.members {
			nudge(r.news)
		}
	}
}

// inTurn runs search when it is the reader's turn, and for [searchTimeout] at most.
func (r *reader) inTurn(ctx context.Context, search func(context.Context) error) error {
	for _, turn := range r.turns {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	return search(ctx)
}
