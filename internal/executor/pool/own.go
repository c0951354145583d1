package pool

import (
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/protocol/lease"
)

// ownPods is what a function's own pool knows beyond an Environment's. A pool without
// it, such as one that a new leader has found and no function claims, deletes its pods.
type ownPods struct {
	function lease.Function
	revision *revision.Revision
	// fault is what an Environment's status would say. It outlasts the claim, so that the function's status can.
	fault *problem.Problem
}

// follow tells a function's own pools what it runs now, and returns why pods for that did not start, if they did not.
func (p *Pools) follow(want supply.Want) (fault *problem.Problem) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, pl := range p.active[want.Function.Namespace] {
		switch {
		case pl.own == nil, pl.own.function != want.Function:
		case key != keyFor(want):
			pl.own = nil
			clear(pl.claims)
			p.loop.Add(key)
		case pl.own.revision.ID != want.Revision.ID:
			pl.own.revision, pl.own.fault = want.Revision, nil
			p.loop.Add(key)
		default:
			pl.own.revision, fault = want.Revision, pl.own.fault
		}
	}
	return fault
}

func (r *reconciliation) launchOwn() (*fleet.Launch, error) {
	template, err := r.Pods.OwnPod(r.rev.Function, r.rev.Environment, r.tenant.Plan)
	if err != nil {
		return nil, err
	}
	r.rev.Furnish(&template.Spec)
	return r.Fleet.PoolPod(r.env, template, r.template).For(r.key.Function), nil
}

// reportOwn keeps a fault for the function, and so away from the Environment.
func (r *reconciliation) reportOwn() {
	r.mu.Lock()
	defer r.mu.Unlock()
	pl := r.active[r.key.Namespace][r.key]
	if pl == nil || pl.own == nil || pl.own.revision.ID != r.template {
		return
	}
	// Its pods may be gone, with nothing to show that the next would do better.
	unproved := r.fault == nil && !r.proved
	if !unproved && pl.own.fault != r.fault {
		pl.own.fault = r.fault
		r.Wake(pl.own.function)
	}
}
