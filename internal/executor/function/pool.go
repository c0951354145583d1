package function

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/executor/deployment"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/pool"
)

// wanted returns how many pods of the current revision the function's calls need.
func (p *pass) wanted() int {
	spec := &p.fn.Spec
	switch {
	case !p.rev.Pooled():
		return deployment.Replicas(p.deployment)
	case spec.OnceOnly:
		return p.usage.Waiting
	default:
		return min((p.usage.Demand+spec.Slots()-1)/spec.Slots(), spec.MaxPods())
	}
}

// scalePool claims the pods that a poolmgr function lacks.
func (p *pass) scalePool(ctx context.Context) error {
	req := pool.Request{Function: p.key}
	var err error
	if p.rev != nil && p.rev.Pooled() {
		req.Environment, req.Template = client.ObjectKeyFromObject(p.rev.Environment), p.rev.Template
		p.Pools.Called(req.Environment, p.usage.LastCall)
		req.Pods, req.Load = p.lacking()
		if req.Load > 0 && slices.ContainsFunc(p.neighbours, func(pod fleet.Pod) bool { return pool.Fits(pod, req.Environment.Name, req.Template) }) {
			req.Order, err = p.Resolver.Order(ctx, p.rev)
		}
		if req.Order.Timeout == 0 {
			req.Load = 0
		}
	}
	if p.claim.Name != "" && (p.claim != req.Environment || req.Pods == 0) {
		p.Pools.Release(p.key, p.claim)
		p.claim = client.ObjectKey{}
	}
	if req.Pods > 0 {
		var loading int
		loading, p.obstacle = p.Pools.Claim(req)
		p.claim = req.Environment
		if loading > 0 {
			p.obstacle = nil // judged again when those pods have loaded
		}
		// A spare may have turned ready between the snapshot and the claim.
		if req.Load == 0 && err == nil && p.spareAppeared(req) {
			p.queue.Add(p.key)
		}
	}
	if errors.Is(err, code.ErrChanged) {
		return nil // the Package's event is on its way
	}
	return err
}

func (p *pass) spareAppeared(req pool.Request) bool {
	fits := func(pod fleet.Pod) bool { return pool.Fits(pod, req.Environment.Name, req.Template) }
	return !slices.ContainsFunc(p.neighbours, fits) && slices.ContainsFunc(p.Fleet.In(p.key.Namespace), fits)
}

// lacking returns how many more pods the function needs, and how many of them may be loaded now.
func (p *pass) lacking() (pods, load int) {
	if !p.Reached(p.retryAt) {
		return 0, 0
	}
	want := p.wanted()
	// Warm pods of an old revision are replaced even when idle, which also shows whether the new one loads.
	if p.preloading() || p.outdated > 0 && !p.cutOver && p.failure == nil {
		want = max(want, 1)
	}
	have := p.count(func(pod *fleet.Pod) bool { return p.current(pod) && alive(pod) })
	if p.failure != nil {
		want = min(want, p.count(func(pod *fleet.Pod) bool { return p.current(pod) && pod.Usable() })+1)
	}
	pods = max(want-have, 0)
	if p.loaded.IsZero() {
		// One pod is enough to find out that code does not load.
		return pods, min(pods, max(1-have, 0))
	}
	return pods, pods
}
