package intake

import (
	"net/http"
	"sync"

	"lodge.dev/lodge/internal/protocol/manage"
)

// retrySeconds is about as long as a deploy takes.
const retrySeconds = 5

// budget shares bytes between tenants. Its last quarter is only for tenants that hold
// little, so that a few with large deploys cannot keep out the many with small ones.
type budget struct {
	// what is shared, and work is what takes it, in the singular.
	what, work  string
	each, total int64

	mu   sync.Mutex
	held map[string]int64
	sum  int64
}

func newBudget(what, work string, each, total int64) *budget {
	return &budget{what: what, work: work, each: each, total: total, held: map[string]int64{}}
}

func (b *budget) take(tenant string, bytes int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	own, all := b.held[tenant]+bytes, b.sum+bytes
	modest := own <= b.each/32
	switch {
	case bytes > b.each:
		return manage.Errorf(http.StatusRequestEntityTooLarge, manage.ReasonTooLarge,
			"this %s needs more than the %d MiB of the console's %s that a tenant may use; split it", b.work, b.each>>20, b.what)
	case own > b.each:
		return busy("this tenant's %ss already use their %d MiB of the console's %s; wait for one to end", b.work, b.each>>20, b.what)
	case all > b.total, all > b.total/4*3 && !modest:
		return busy("the console's %s is taken up by other %ss; try again", b.what, b.work)
	}
	if bytes > 0 {
		b.held[tenant], b.sum = own, all
	}
	return nil
}

func (b *budget) give(tenant string, bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sum -= bytes
	if b.held[tenant] -= bytes; b.held[tenant] == 0 {
		delete(b.held, tenant)
	}
}

func busy(format string, args ...any) error {
	refusal := manage.Errorf(http.StatusTooManyRequests, manage.ReasonTooMany, format, args...)
	refusal.RetryAfter = retrySeconds
	return refusal
}
