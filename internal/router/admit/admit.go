// Package admit holds each tenant to its plan's calls a second and calls in flight, across routers.
//
// Every router has the whole allowance, so it does not matter how traffic is spread.
// Routers tell each other what they admitted, every [Interval] and only while busy.
// A call never waits for another router's answer.
package admit

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	// Interval is the time between two reports of a busy router.
	Interval = 100 * time.Millisecond
	// A count of calls in flight is repeated after refresh, and forgotten after expiry.
	refresh = time.Second
	expiry  = 3 * time.Second
	// forgetAfter is how long an idle tenant keeps its account.
	forgetAfter = time.Minute
	// A call that only the peers' counts keep out looks again so often, for they may be stale.
	rechecks = 3
)

// Limiter admits calls. It is safe for concurrent use.
type Limiter struct {
	id     string
	lookup func(name string) (*membership.Tenant, bool)
	now    func() time.Time
	// woken has a value when busy is no longer empty.
	woken chan struct{}

	mu       sync.RWMutex
	accounts map[types.UID]*Account

	// busyMu is taken under an account's lock, never the other way round.
	busyMu   sync.Mutex
	busy     []*Account
	sequence uint64
}

// Account is one tenant's use of its allowance.
type Account struct {
	name string
	uid  types.UID

	mu                 sync.Mutex
	bucket             bucket
	inFlight, checking int
	peers              map[string]peerLoad
	// admitted counts since the last report.
	admitted         int
	reportedInFlight int
	reported         time.Time
	listed, closed   bool
}

type peerLoad struct {
	inFlight int
	sequence uint64
	heard    time.Time
}

// NewLimiter returns a limiter whose id is unique among routers. Lookup finds the tenants that peers report on.
func NewLimiter(id string, lookup func(name string) (*membership.Tenant, bool)) *Limiter {
	return &Limiter{id: id, lookup: lookup, now: time.Now, woken: make(chan struct{}, 1), accounts: map[types.UID]*Account{}}
}

// Admit counts a call, which must end with [Account.Release], or names the limit that it is beyond.
func (l *Limiter) Admit(ctx context.Context, tenant *membership.Tenant) (*Account, *problem.Problem) {
	plan := &tenant.Plan
	a, now := l.lock(tenant), l.now()
	defer a.mu.Unlock()
	for tries := 0; a.inFlight+a.elsewhere(now) >= plan.CallsInFlight; tries++ {
		if tries == rechecks || a.inFlight+a.checking >= plan.CallsInFlight || ctx.Err() != nil {
			return nil, membership.OverLimit("callsInFlight", int64(plan.CallsInFlight))
		}
		a.pause(ctx)
		now = l.now()
	}
	if p := l.take(a, plan, now); p != nil {
		return nil, p
	}
	a.inFlight++
	return a, nil
}

// Spend counts a call against the rate alone, for it is stored and not run.
func (l *Limiter) Spend(tenant *membership.Tenant) *problem.Problem {
	if p := tenant.Plan.Closed(); p != nil {
		return p
	}
	a := l.lock(tenant)
	defer a.mu.Unlock()
	return l.take(a, &tenant.Plan, l.now())
}

// take takes a token from a locked account.
func (l *Limiter) take(a *Account, plan *membership.Plan, now time.Time) *problem.Problem {
	if a.bucket.fill(now, plan.CallsPerSecond, plan.Burst); !a.bucket.take() {
		return membership.OverLimit("callsPerSecond", int64(plan.CallsPerSecond))
	}
	a.admitted++
	if !a.listed {
		a.listed = true
		l.enlist(a)
	}
	return nil
}

// Release ends a call.
func (a *Account) Release() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inFlight--
}

// pause gives up the lock until the peers have had time to report.
func (a *Account) pause(ctx context.Context) {
	a.checking++
	a.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-time.After(Interval):
	}
	a.mu.Lock()
	a.checking--
}

func (a *Account) elsewhere(now time.Time) (inFlight int) {
	for id, peer := range a.peers {
		if now.Sub(peer.heard) > expiry {
			delete(a.peers, id)
			continue
		}
		inFlight += peer.inFlight
	}
	return inFlight
}

// lock returns a tenant's account, locked.
func (l *Limiter) lock(tenant *membership.Tenant) *Account {
	for {
		l.mu.RLock()
		a := l.accounts[tenant.UID]
		l.mu.RUnlock()
		if a == nil {
			a = l.open(tenant)
		}
		if a.mu.Lock(); !a.closed {
			return a
		}
		a.mu.Unlock()
	}
}

func (l *Limiter) open(tenant *membership.Tenant) *Account {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.accounts[tenant.UID] == nil {
		l.accounts[tenant.UID] = &Account{name: tenant.Name, uid: tenant.UID}
	}
	return l.accounts[tenant.UID]
}

func (l *Limiter) enlist(a *Account) {
	l.busyMu.Lock()
	defer l.busyMu.Unlock()
	l.busy = append(l.busy, a)
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

// Sweep forgets the accounts that a new one would be no different from.
func (l *Limiter) Sweep() {
	now := l.now()
	l.mu.Lock()
	defer l.mu.Unlock()
	for uid, a := range l.accounts {
		a.mu.Lock()
		idle := now.Sub(a.bucket.filled)
		full := a.bucket.rate == 0 || a.bucket.tokens+idle.Seconds()*a.bucket.rate >= a.bucket.burst
		if a.closed = idle > forgetAfter && full && !a.listed && a.checking == 0; a.closed {
			delete(l.accounts, uid)
		}
		a.mu.Unlock()
	}
}
