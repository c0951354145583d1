package courier

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"lodge.dev/lodge/internal/base/fair"
	"lodge.dev/lodge/internal/model/membership"
)

// So many calls may be in their first moments at once. One that takes longer
// makes way, so slow functions cannot keep others from starting.
const (
	pacerWidth = 64
	pacerTime  = 200 * time.Millisecond
)

// pacer spreads a burst of calls over time, taking tenants in turn. The zero value is open.
type pacer struct {
	mu      sync.Mutex
	inside  int
	waiting fair.Queue[chan struct{}]
}

func (p *pacer) enter(tenant string) (leave func()) {
	turn := make(chan struct{})
	p.mu.Lock()
	if p.inside < pacerWidth {
		p.inside++
		close(turn)
	} else {
		p.waiting.Push(tenant, turn)
	}
	p.mu.Unlock()
	<-turn

	makeWay := sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.waiting.Len() > 0 {
			close(p.waiting.Pop())
		} else {
			p.inside--
		}
	})
	slow := time.AfterFunc(pacerTime, makeWay)
	return func() { slow.Stop(); makeWay() }
}

// lanes keep each tenant's calls within its plan. Routers enforce the plan; this
// only spares them a storm of calls that they would refuse. The zero value is ready.
type lanes struct {
	mu   sync.Mutex
	open map[laneKey]*lane
}

type laneKey struct {
	tenant                string
	rate, burst, inFlight int
}

// lane exists only while calls use it.
type lane struct {
	users    int
	rate     *rate.Limiter
	inFlight *semaphore.Weighted
}

func (l *lanes) enter(ctx context.Context, tenant membership.Tenant) (leave func(), err error) {
	// Under a limit of 0, calls trickle to the router, which names the limit.
	key := laneKey{tenant.Name, max(tenant.Plan.CallsPerSecond, 1), max(tenant.Plan.Burst, 1), max(tenant.Plan.CallsInFlight, 1)}
	own := l.join(key)
	if err := own.inFlight.Acquire(ctx, 1); err != nil {
		l.part(key)
		return nil, err
	}
	leave = func() { own.inFlight.Release(1); l.part(key) }
	if err := own.rate.Wait(ctx); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

func (l *lanes) join(key laneKey) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		l.open = map[laneKey]*lane{}
	}
	if l.open[key] == nil {
		l.open[key] = &lane{rate: rate.NewLimiter(rate.Limit(key.rate), key.burst), inFlight: semaphore.NewWeighted(int64(key.inFlight))}
	}
	l.open[key].users++
	return l.open[key]
}

func (l *lanes) part(key laneKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[key].users--; l.open[key].users == 0 {
		delete(l.open, key)
	}
}
