package pool

import (
	"context"
	"errors"
	"time"

	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// Stock returns the pods that fn has claimed and not yet got.
func (p *Pools) Stock(fn lease.Function) supply.Stock {
	p.mu.Lock()
	defer p.mu.Unlock()
	owed := 0
	for _, pl := range p.active[fn.Namespace] {
		owed += pl.claims[fn].pods
	}
	return supply.Stock{Exists: owed > 0, Pods: owed}
}

// Provide loads what spares there are, and has pods started for the rest.
func (p *Pools) Provide(ctx context.Context, want supply.Want) (supply.Answer, error) {
	key := keyFor(want)
	if want.Revision != nil && !key.own() {
		p.called(key, want.LastCall)
	}
	fault := p.follow(want)
	want, borrowErr := p.borrow(ctx, want)
	if want.Pods == 0 {
		p.release(want.Function, poolKey{})
		return supply.Answer{Obstacle: fault}, nil
	}
	p.release(want.Function, key)

	// An order may cost a read of the Package, so it is made only when a spare is there.
	var (
		order *fetcherapi.Order
		err   error
	)
	if want.Load > 0 && p.hasSpare(want) {
		var made fetcherapi.Order
		if made, err = p.Resolver.Order(ctx, want.Revision); err == nil {
			order = &made
		}
	}
	answer := p.claim(want, order)
	// A spare that turned ready just before the claim has woken nobody.
	if want.Load > 0 && order == nil && err == nil && p.hasSpare(want) {
		p.Wake(want.Function)
	}
	if errors.Is(err, code.ErrChanged) {
		err = nil // the Package's event is on its way
	}
	return answer, errors.Join(borrowErr, err)
}

// claim replaces a function's earlier claim, and returns what is known to keep it from being met.
func (p *Pools) claim(want supply.Want, order *fetcherapi.Order) supply.Answer {
	p.mu.Lock()
	defer p.mu.Unlock()
	loaded := 0
	spares, kept := p.sparesFor(want)
	// A function with calls looks again by itself.
	if kept && want.Class == capacity.Soon {
		time.AfterFunc(keptFor, func() { p.Wake(want.Function) })
	}
	for _, pod := range spares {
		if order != nil {
			pod.Target.Version = want.Revision.Version
		}
		if order != nil && loaded < min(want.Load, want.Pods) && p.Fleet.Load(pod, *order) {
			loaded++
		}
	}
	pl := p.activate(keyFor(want), time.Now())
	pl.calledAt = pl.activeAt
	if pl.key.own() && pl.own == nil {
		pl.own = &ownPods{function: want.Function, revision: want.Revision}
	}
	if want.Revision.Extended() && !pl.extended {
		pl.extended = true
		p.loop.Add(pl.key)
	}
	before, unmet := pl.claims[want.Function], pl.renewed(want, time.Now())
	if loaded > 0 {
		unmet.pods, unmet.class = unmet.pods-loaded, capacity.More
	}
	if unmet.pods == 0 {
		delete(pl.claims, want.Function)
		p.loop.AddAfter(pl.key, refillDelay)
		return supply.Answer{}
	}
	busy := p.busy(pl, want, unmet)
	switch {
	case busy == nil:
	case want.Standing:
		unmet.pods, unmet.class = 1, capacity.Soon
	default:
		// No pod is started for callers that have been sent away.
		if delete(pl.claims, want.Function); before.pods > 0 {
			p.loop.Add(pl.key)
		}
		return supply.Answer{Busy: busy}
	}
	if len(pl.claims) == 0 {
		// A new wait gets a new try, not the verdict on an old one.
		pl.obstacle, pl.refusedAt = nil, time.Time{}
	}
	pl.claims[want.Function], pl.claimedAt = unmet, pl.activeAt
	if unmet.pods != before.pods || unmet.class != before.class || loaded > 0 {
		p.loop.Hurry(pl.key)
	}
	// With pods loading, the rest is judged again when those have loaded.
	if loaded > 0 || pl.template != templateFor(want.Revision) {
		return supply.Answer{Busy: busy}
	}
	return supply.Answer{Obstacle: pl.obstacle, Busy: busy}
}

// release withdraws a function's claims on every pool but one.
func (p *Pools) release(fn lease.Function, except poolKey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pl := range p.active[fn.Namespace] {
		if pl.key != except && pl.claims[fn].pods > 0 {
			delete(pl.claims, fn)
			p.loop.Add(pl.key)
		}
	}
}

func (p *Pools) hasSpare(want supply.Want) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	spares, _ := p.sparesFor(want)
	return len(spares) > 0
}

// fits reports whether a pod is a ready spare for the revision.
func fits(pod fleet.Pod, want supply.Want) bool {
	ready := keyFor(want).holds(pod) && pod.Phase == fleet.Spare && !pod.Broken() && pod.Template == templateFor(want.Revision)
	unable := ready && superseded(pod) && want.Revision.Extended()
	return ready && !unable
}

// superseded reports whether a spare has an earlier release's fetcher, where a new one would not.
func superseded(pod fleet.Pod) bool { return pod.Adopted && pod.Outdated }

// called keeps an Environment active for a call that a warm pod took.
func (p *Pools) called(environment poolKey, at time.Time) {
	if time.Since(at) >= p.Idle {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.active[environment.Namespace][environment] == nil {
		p.loop.Add(environment)
	}
	pl := p.activate(environment, at)
	pl.calledAt = later(pl.calledAt, at)
}

// Promised reports whether pod is a spare of a pool for which some function waits.
func (p *Pools) Promised(pod fleet.Pod) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	pl := p.active[pod.Key.Namespace][homeOf(pod)]
	return pod.Unassigned() && pl != nil && len(pl.claims) > 0
}
