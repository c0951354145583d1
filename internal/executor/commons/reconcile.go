package commons

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

const (
	// retryAfter is the pause after a pod was refused.
	retryAfter = 5 * time.Second
	// censusFor is how long a new leader keeps a pool that no Environment has claimed yet.
	censusFor = time.Minute
)

// recipe is how a pool's pods are made.
type recipe struct {
	namespace *corev1.Namespace
	template  *corev1.PodTemplateSpec
	commons   fleet.Commons
	digest    string
}

func (c *Commons) reconcile(ctx context.Context, key Key) (time.Duration, error) {
	clock := &kube.Soonest{Now: time.Now()}
	made, fault := c.recipeOf(key)
	if fault != nil {
		clock.Within(retryAfter)
	}
	bid := capacity.Bid{
		Bidder: capacity.Bidder{Tenant: c.Namespace, Kind: lodgev1.RolePool, Name: key.Plan + "/" + key.Image},
		Wake:   func() { c.loop.Add(key) },
	}
	for missing := c.plan(key, made, fault, clock); missing > 0; missing-- {
		bid.Wants[capacity.Soon] = missing
		launch := c.Fleet.SharedPod(made.namespace, made.commons, made.template.DeepCopy(), made.digest)
		err := c.Capacity.StartShared(ctx, bid, launch)
		if errors.Is(err, capacity.ErrQueued) {
			return clock.Delay, nil
		}
		if refusal := cmp.Or(problem.As(err), podspec.Refusal(err)); refusal != nil {
			c.refused(key, refusal)
			return retryAfter, nil
		} else if err != nil {
			return 0, err
		}
	}
	c.Capacity.Withdraw(bid.Bidder)
	return clock.Delay, nil
}

// recipeOf is zero for a pool whose plan no longer has shared spares.
func (c *Commons) recipeOf(key Key) (recipe, *problem.Problem) {
	stored, _ := c.Plans.Get("", key.Plan)
	plan := membership.PlanOf(stored)
	if !plan.Spec.SharedSpares {
		return recipe{}, nil
	}
	namespace, exists := c.Namespaces.Get("", c.Namespace)
	if !exists {
		return recipe{}, problem.New(http.StatusServiceUnavailable, lodgev1.ReasonPodRefused, "namespace %q does not exist; the chart creates it", c.Namespace)
	}
	if membership.Labelled(namespace) {
		return recipe{}, problem.New(http.StatusServiceUnavailable, lodgev1.ReasonPodRefused,
			"namespace %q has a tenant's label, so its users may reach every pod there; remove the label and their rights", c.Namespace)
	}
	template, err := c.Pods.Shared(key.Image, plan)
	if err != nil {
		return recipe{}, cmp.Or(problem.As(err), problem.New(http.StatusInternalServerError, lodgev1.ReasonInvalidPodSpec, "%v", err))
	}
	commons := fleet.Commons{Plan: key.Plan, Image: key.Image, Terms: podspec.SharedTerms(plan)}
	// Unlike a tenant's own pods, these follow Lodge's own part too: replacing a spare disturbs nobody.
	sum := sha256.Sum256(append(podspec.Frozen(template), commons.Terms...))
	return recipe{namespace: namespace, template: template, commons: commons, digest: fmt.Sprintf("%x", sum[:8])}, nil
}

// plan deletes what the pool should not have, and returns how many pods to create.
func (c *Commons) plan(key Key, made recipe, fault *problem.Problem, clock *kube.Soonest) (create int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pl := c.pool(key)
	pods := slices.DeleteFunc(c.Fleet.In(c.Namespace), func(pod fleet.Pod) bool { return keyOf(pod) != key || !pod.Unassigned() })
	if pl.users == 0 && made.template != nil && len(pods) > 0 && !clock.Reached(c.began.Add(censusFor)) {
		return 0
	}
	was := pl.summary()
	c.retarget(pl, clock)
	to := aim{template: made.digest, terms: made.commons.Terms}
	if made.template != nil {
		to.target = pl.target
		// A new leader does not know the demand that the pool has grown for.
		if inherited := count(pods, func(pod fleet.Pod) bool { return pod.Adopted }); inherited > to.target && !clock.Reached(c.began.Add(censusFor)) {
			to.target = inherited
		}
	}
	s := decide(pods, to, clock)
	for _, pod := range s.remove {
		c.Fleet.Delete(pod, fleet.ExitGrace)
	}

	pl.ready, fault = s.ready, cmp.Or(fault, s.fault)
	// A fault stands until a pod has started, and not only while some pod shows it.
	proved := slices.ContainsFunc(pods, func(pod fleet.Pod) bool { return ready(pod) && pod.Since.After(pl.retryAt.Add(-retryAfter)) })
	if fault != nil || proved || to.target == 0 {
		pl.fault = fault
	}
	if pl.users == 0 && len(pods) == 0 {
		delete(c.pools, key)
		c.reports.AddAfter(key.Plan, reportDelay)
	} else if pl.summary() != was {
		c.reports.AddAfter(key.Plan, reportDelay)
	}
	if s.create == 0 || !clock.Reached(pl.retryAt) {
		return 0
	}
	return s.create
}

// retarget gives the pool its part of the budget, and wakes the others whose part that changes.
func (c *Commons) retarget(pl *pool, clock *kube.Soonest) {
	wants := map[Key]int{}
	for key, other := range c.pools {
		if other.users > 0 {
			wants[key] = other.demand.size(c.Least, clock.Now)
		}
	}
	given := allot(wants, c.Budget)
	pl.target = given[pl.key]
	for key, other := range c.pools {
		if other.target != given[key] {
			c.loop.Add(key)
		}
	}
	if pl.demand.peak > 0 {
		clock.Reached(pl.demand.peakAt.Add(peakFor))
	}
}

func (c *Commons) refused(key Key, refusal *problem.Problem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pl := c.pool(key)
	// The first message is kept, since each names another pod.
	if pl.fault == nil || pl.fault.Reason != refusal.Reason {
		pl.fault = refusal
		c.reports.AddAfter(key.Plan, reportDelay)
	}
	pl.retryAt = time.Now().Add(retryAfter)
}

func count(pods []fleet.Pod, matches func(fleet.Pod) bool) (n int) {
	for _, pod := range pods {
		if matches(pod) {
			n++
		}
	}
	return n
}
