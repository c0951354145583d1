package pool

import (
	"context"
	"errors"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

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
	var environment client.ObjectKey
	if want.Revision != nil {
		environment = client.ObjectKeyFromObject(want.Revision.Environment)
		p.called(environment, want.LastCall)
	}
	if want.Pods == 0 {
		p.release(want.Function, client.ObjectKey{})
		return supply.Answer{}, nil
	}
	p.release(want.Function, environment)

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
	return supply.Answer{Obstacle: obstacle}, err
}

// claim replaces a function's earlier claim, and returns what is known to keep it from being met.
func (p *Pools) claim(want supply.Want, order *fetcherapi.Order) *problem.Problem {
	p.mu.Lock()
	defer p.mu.Unlock()
	loaded := 0
	for _, pod := range p.Fleet.In(want.Function.Namespace) {
		if order != nil && loaded < min(want.Load, want.Pods) && fits(pod, want) && p.Fleet.Load(pod, *order) {
			loaded++
		}
	}
	pl := p.activate(client.ObjectKeyFromObject(want.Revision.Environment), time.Now())
	pl.calledAt = pl.activeAt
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
	if loaded > 0 || pl.template != want.Revision.Template {
		return nil
	}
	return pl.obstacle
}

// release withdraws a function's claims on every Environment but one.
func (p *Pools) release(fn lease.Function, except client.ObjectKey) {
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
	return pod.Unassigned() && pod.Phase == fleet.Spare && !pod.Broken() &&
		pod.Environment == want.Revision.Environment.Name && pod.Template == want.Revision.Template
}

// called keeps an Environment active for a call that a warm pod took.
func (p *Pools) called(environment client.ObjectKey, at time.Time) {
	if time.Since(at) >= p.Idle {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.active[environment.Namespace][environment.Name] == nil {
		p.loop.Add(environment)
	}
	pl := p.activate(environment, at)
	pl.calledAt = later(pl.calledAt, at)
}

// Promised reports whether pod is a spare of an Environment for which some function waits.
func (p *Pools) Promised(pod fleet.Pod) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	pl := p.active[pod.Key.Namespace][pod.Environment]
	return pod.Unassigned() && pl != nil && len(pl.claims) > 0
}
