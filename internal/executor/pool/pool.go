// Package pool keeps the pods that wait for a function, and reports on Environments.
//
// An Environment has a pool only while it is active: for a while after it
// changes or is called. The pool holds its share of spares, plus one pod for
// each that a function has claimed. Claims are counts, not particular pods, so
// whichever pod is ready first serves whoever waits.
//
// A function that cannot use the Environment's spares has a pool of its own, which holds only what it claims.
package pool

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/commons"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	workers = 16
	// refillDelay keeps a spare's replacement from competing with the call that took it.
	refillDelay = 50 * time.Millisecond
)

// Config is what Pools work with.
type Config struct {
	Fleet     *fleet.Fleet
	Capacity  *capacity.Capacity
	Commons   *commons.Commons
	Resolver  *revision.Resolver
	Directory *membership.Directory
	Status    status.Writer
	Pods      podspec.Config
	// Budget is the most spares in the cluster; Idle is how long a pool stays active.
	Budget int
	Idle   time.Duration
	// MaxStarting is the most pods that a tenant has starting at once, which another tenant's may queue behind on a node.
	MaxStarting int
	Log         *slog.Logger
	// Wake tells a function that the answer to its claim may have changed. It must not block.
	Wake func(lease.Function)
}

// Pools is safe for concurrent use.
type Pools struct {
	Config
	loop *kube.Loop[poolKey]

	// mu is taken before the capacity's lock and the fleet's, and never held over a request.
	mu sync.Mutex
	// active is by namespace, then by key.
	active map[string]map[poolKey]*pool
	// holders are the pools that have a share, and allotted is the sum of those.
	holders  map[poolKey]*pool
	allotted int
}

// pool is that of an active Environment, or of one function.
type pool struct {
	key poolKey
	// own is set in a function's pool, until the function has no more use for it.
	own *ownPods
	// extended is true once a function has claimed pods that an outdated fetcher cannot load.
	extended bool
	// activeAt is the last change or call; calledAt and claimedAt are zero until there is one.
	activeAt, calledAt, claimedAt time.Time
	claims                        map[lease.Function]claim
	// share is how many spares the budget allows.
	share int

	// template is the digest that the fields below are about.
	template string
	// obstacle is why the present claims cannot be met.
	obstacle *problem.Problem
	// refusal is why the last pod could not be created, and refusedAt when.
	refusal   *problem.Problem
	refusedAt time.Time
	// lost counts the pods that have lately ended before they answered, the last at lostAt.
	lost   int
	lostAt time.Time
}

// New returns Pools, which must be run.
func New(config Config) *Pools {
	return &Pools{
		Config:  config,
		loop:    kube.NewLoop("environment", workers, func(key poolKey) string { return key.Namespace }),
		active:  map[string]map[poolKey]*pool{},
		holders: map[poolKey]*pool{},
	}
}

// Run keeps the pools until ctx ends. The fleet must already know its pods.
func (p *Pools) Run(ctx context.Context) error {
	environments := p.Resolver.Environments
	requeue := func(namespace string) {
		for _, env := range environments.In(namespace) {
			p.loop.Add(keyOf(env))
		}
		for _, pod := range p.Fleet.In(namespace) {
			if pod.Unassigned() {
				p.loop.Add(homeOf(pod))
			}
		}
	}
	if _, err := environments.OnChange(func(before, after *fissionv1.Environment) {
		p.loop.Add(keyOf(cmp.Or(after, before)))
	}); err != nil {
		return err
	}
	if _, err := p.Resolver.Tenants.OnChange(func(before, after *lodgev1.Tenant) { requeue(cmp.Or(after, before).Namespace) }); err != nil {
		return err
	}
	if err := p.Directory.OnChange(requeue); err != nil {
		return err
	}
	return p.loop.Run(ctx, p.Log, p.reconcile)
}

// PodChanged is for the fleet to call.
func (p *Pools) PodChanged(pod fleet.Pod) {
	if !pod.Pooled() || pod.Environment == "" {
		return
	}
	key := homeOf(pod)
	env, exists := p.Resolver.Environments.Get(pod.Key.Namespace, pod.Environment)
	env, _ = runtimes.Effective(env, p.Resolver.Runtimes)
	p.mu.Lock()
	defer p.mu.Unlock()
	pl := p.active[key.Namespace][key]
	// A pod that has loaded has left its pool, and matters there only as the proof that a fault is over.
	environmentFault, ownFault := exists && Fault(env) != nil, pl != nil && pl.own != nil && pl.own.fault != nil
	if pod.Served && !environmentFault && !ownFault {
		return
	}
	if pl != nil && pod.Phase == fleet.Spare {
		p.wakeClaimants(pl)
	}
	p.loop.Hurry(key)
}

func (p *Pools) activate(key poolKey, at time.Time) *pool {
	pl := p.active[key.Namespace][key]
	if pl == nil {
		if p.active[key.Namespace] == nil {
			p.active[key.Namespace] = map[poolKey]*pool{}
		}
		pl = &pool{key: key, claims: map[lease.Function]claim{}}
		p.active[key.Namespace][key] = pl
	}
	pl.activeAt = later(pl.activeAt, at)
	return pl
}

func (p *Pools) deactivate(key poolKey) {
	if pl := p.active[key.Namespace][key]; pl != nil {
		p.grant(pl, -pl.share)
		delete(p.active[key.Namespace], key)
		if len(p.active[key.Namespace]) == 0 {
			delete(p.active, key.Namespace)
		}
	}
}

func (p *Pools) wakeClaimants(pl *pool) {
	for fn := range pl.claims {
		p.Wake(fn)
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
