package router

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Lines a second, and lines at once, about failed calls.
const (
	tenantLogRate, tenantLogBurst = 1, 20
	totalLogRate, totalLogBurst   = 20, 200
)

// logLimit keeps callers from filling a disk, and one tenant's failures from crowding out another's.
type logLimit struct {
	mu      sync.Mutex
	total   *rate.Limiter
	tenants map[string]*rate.Limiter
}

func newLogLimit() *logLimit {
	return &logLimit{total: rate.NewLimiter(totalLogRate, totalLogBurst), tenants: map[string]*rate.Limiter{}}
}

// allow reports whether a line may be written. Requests that reached no tenant share the name "".
func (l *logLimit) allow(tenant string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.tenants[tenant]
	if own == nil {
		own = rate.NewLimiter(tenantLogRate, tenantLogBurst)
		l.tenants[tenant] = own
	}
	return own.AllowN(now, 1) && l.total.AllowN(now, 1)
}

// sweep forgets the tenants whose allowance is whole again.
func (l *logLimit) sweep(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.tenants, func(_ string, own *rate.Limiter) bool { return own.TokensAt(now) >= tenantLogBurst })
}
