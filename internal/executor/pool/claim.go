package pool

import (
	"context"
	"errors"
	"slices"
	"time"

	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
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
		owed += pl.claims[fn]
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
	obstacle := p.claim(want, order)
	// A spare that turned ready just before the claim has woken nobody.
	if want.Load > 0 && order == nil && err == nil && p.hasSpare(want) {
		p.Wake(want.Function)
	}
	if errors.Is(err, code.ErrChanged) {
		err = nil // the Package's event is on its way
	}
	return supply.Answer{Obstacle: obstacle}, errors.Join(borrowErr, err)
}

// claim replaces a function's earlier claim, and returns what is known to keep it from being met.
func (p *Pools) claim(want supply.Want, order *fetcherapi.Order) *problem.Problem {
	p.mu.Lock()
	defer p.mu.Unlock()
	loaded := 0
	for _, pod := range p.Fleet.In(want.Function.Namespace) {
		if order != nil {
			pod.Target.Version = want.Revision.Version
		}
		if order != nil && loaded < min(want.Load, want.Pods) && fits(pod, want) && p.Fleet.Load(pod, *order) {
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
	before, unmet := pl.claims[want.Function], want.Pods-loaded
	if unmet == 0 {
		delete(pl.claims, want.Function)
		p.loop.AddAfter(pl.key, refillDelay)
		return nil
	}
	if len(pl.claims) == 0 {
		// A new wait gets a new try, not the verdict on an old one.
		pl.obstacle, pl.refusedAt = nil, time.Time{}
	}
	pl.claims[want.Function], pl.claimedAt = unmet, pl.activeAt
	if unmet != before || loaded > 0 {
		p.loop.Add(pl.key)
	}
	// With pods loading, the rest is judged again when those have loaded.
	if loaded > 0 || pl.template != templateFor(want.Revision) {
		return nil
	}
	return pl.obstacle
}

// release withdraws a function's claims on every pool but one.
func (p *Pools) release(fn lease.Function, except poolKey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pl := range p.active[fn.Namespace] {
		if pl.key != except && pl.claims[fn] > 0 {
			delete(pl.claims, fn)
			p.loop.Add(pl.key)
		}
	}
}

func (p *Pools) hasSpare(want supply.Want) bool {
	return slices.ContainsFunc(p.Fleet.In(want.Function.Namespace), func(pod fleet.Pod) bool { return fits(pod, want) })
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
