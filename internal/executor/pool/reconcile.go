package pool

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/runtimes"
)

const (
	// batch is the most pods that one turn creates.
	batch = 4
	// startLimit is how long a pod may take to start. It covers pulling a large image.
	startLimit = 10 * time.Minute
	// linger keeps the pods of a burst that has passed, in case it comes back.
	linger = 10 * time.Second
	// faultFor is how long a pod's fault answers calls before a new pod is tried.
	faultFor = 15 * time.Second
	// After a refusal, creation is tried again soon for a waiting call, and seldom for a spare.
	retryForClaim = 250 * time.Millisecond
	retryForSpare = 10 * time.Second
	// maxLost is how many pods in a row a node may turn away before that counts as a fault.
	maxLost = 3
	// reallotEvery is how often a pool that is short of its poolsize asks the budget again.
	reallotEvery = 15 * time.Second
)

// reconciliation is one reconcile of one pool.
type reconciliation struct {
	*Pools
	kube.Soonest

	key      poolKey
	env      *fissionv1.Environment
	tenant   membership.Tenant
	template string
	// values are those of the Environment's variables. rev is what a function's own pool makes pods for.
	values revision.Values
	rev    *revision.Revision
	// fault is what keeps pods from starting; proved is true if one has started.
	fault  *problem.Problem
	proved bool
	spares int
	// wants are the pods that the pool lacks, and bidding is true once it has asked for turns for them.
	wants   capacity.Wants
	bidding bool
	// shares is true if the plan has shared spares, and unshared says why the Environment cannot take them.
	shares   bool
	unshared string
}

func (p *Pools) reconcile(ctx context.Context, key poolKey) (time.Duration, error) {
	r := &reconciliation{Pools: p, key: key, Soonest: kube.Soonest{Now: time.Now()}}
	defer func() {
		if !r.bidding {
			p.Capacity.Withdraw(key.bidder())
		}
	}()
	r.env, _ = p.Resolver.Environments.Get(key.Namespace, key.Environment)
	r.tenant, r.fault = p.Directory.Active(key.Namespace)
	if r.fault == nil {
		r.env, r.fault = runtimes.Effective(r.env, p.Resolver.Runtimes)
	}
	if r.env != nil && r.fault == nil && !key.own() {
		r.template, r.fault = p.Resolver.PoolTemplate(r.env, r.tenant.Plan)
	}
	r.useCommons()
	if r.env == nil || r.env.DeletionTimestamp != nil || r.fault != nil {
		r.empty()
		return 0, r.report(ctx)
	}
	if err := p.Resolver.Provisioned(key.Namespace); err != nil {
		// Spares stay, and the Tenant's next change brings the Environment back here.
		if r.fault = problem.As(err); r.fault == nil {
			return 0, nil
		}
		return 0, r.report(ctx)
	}
	if err := r.followValues(ctx); err != nil {
		return 0, err
	}
	err := r.create(ctx, r.plan())
	return r.Delay, errors.Join(err, r.report(ctx))
}

// followValues makes spares that have old values of the Environment's variables outdated.
func (r *reconciliation) followValues(ctx context.Context) (err error) {
	if !r.key.own() {
		r.values, err = r.Resolver.ValuesOf(ctx, r.env)
		r.template = r.values.Template(r.env, r.template)
	}
	return err
}

// empty ends the pool.
func (r *reconciliation) empty() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deactivate(r.key)
	grace := fleet.ExitGrace
	if r.tenant.Suspended {
		grace = fleet.SuspendGrace
	}
	for _, pod := range r.Fleet.In(r.key.Namespace) {
		if r.key.holds(pod) {
			r.Fleet.Delete(pod, grace)
		}
	}
}

// plan deletes what the pool should not have, and returns how many pods to create.
func (r *reconciliation) plan() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := r.Fleet.In(r.key.Namespace)
	pl := r.wake(all)
	if pl == nil {
		return 0
	}
	asked := r.env.Spec.Spares()
	if r.key.own() {
		asked = 0
	}
	if pl.own != nil {
		r.rev, r.template = pl.own.revision, templateFor(pl.own.revision)
	}
	if r.values != "" {
		r.Within(revision.ConfigInterval)
	}
	if pl.template != r.template {
		pl.template, pl.obstacle, pl.refusal, pl.refusedAt = r.template, nil, nil, time.Time{}
	}
	wants := pl.claimed()
	claimed := wants.Total()
	abandoned := r.key.own() && pl.own == nil
	unused := abandoned || r.Reached(pl.activeAt.Add(r.Idle))
	expired := claimed == 0 && unused
	if expired {
		asked = 0
	}
	if r.allot(pl, asked, capacity.Spares(all, r.tenant.Plan)); pl.share < asked {
		r.Within(reallotEvery)
	}

	healthy, faulty := r.weed(pl, all, claimed > 0, expired)
	kept := r.trim(pl, healthy, pl.share+claimed)
	if expired && kept == 0 {
		r.deactivate(r.key)
		return 0
	}

	if r.Reached(r.Capacity.CrowdedUntil(r.key.Namespace)) {
		wants[capacity.Spare] = pl.share
	}
	r.wants = wants.Less(kept)
	missing := r.wants.Total()
	if missing <= 0 && r.Reached(pl.refusedAt.Add(time.Minute)) {
		pl.refusal = nil
	}
	if pl.refusal != nil && pl.refusal.Reason != lodgev1.ReasonLimitExceeded {
		r.fault = cmp.Or(r.fault, pl.refusal)
	}
	switch {
	case claimed <= kept:
		r.setObstacle(pl, nil)
	case faulty != nil && kept == 0:
		r.setObstacle(pl, faulty)
	}

	retry := retryForSpare
	if claimed > kept {
		retry = retryForClaim
	}
	// While one pod shows a fault, more would only show the same.
	if missing <= 0 || faulty != nil || !r.Reached(pl.refusedAt.Add(retry)) {
		return 0
	}
	starting := count(all, func(pod *fleet.Pod) bool { return pod.Unassigned() && pod.Phase == fleet.Starting && !pod.Broken() })
	if missing > r.MaxStarting-starting {
		r.Within(retryForClaim)
	}
	return min(missing, r.MaxStarting-starting)
}

// wake returns the pool, activating it if the Environment is new, has changed or has pods.
func (r *reconciliation) wake(all []fleet.Pod) *pool {
	pl := r.active[r.key.Namespace][r.key]
	hasPods := slices.ContainsFunc(all, func(pod fleet.Pod) bool { return r.key.holds(pod) })
	asRestored := r.env.Generation == 1 && r.env.Annotations[lodgev1.AnnotationRestored] != ""
	renewed := !r.key.own() && changed(r.env) && !asRestored
	if inherited := pl == nil && hasPods; inherited || renewed {
		return r.activate(r.key, r.Now)
	}
	return pl
}

// weed deletes the pool's outdated and dead pods. It returns the healthy ones,
// and the fault of a pod that is kept to show it.
func (r *reconciliation) weed(pl *pool, all []fleet.Pod, claimed, expired bool) (healthy []fleet.Pod, faulty *problem.Problem) {
	for _, pod := range all {
		if !r.key.holds(pod) {
			continue
		}
		switch {
		case unknown(pod) && !r.Reached(pod.Born.Add(time.Minute)):
			// It may be serving, with its labels still to come. Its fetcher will say.
			if pod.Template == r.template {
				healthy = append(healthy, pod)
			}
		case pod.Template != r.template, pl.extended && superseded(pod), pod.Broken() && expired, pod.Broken() && pl.excuse(pod, r.Now):
			r.Fleet.Delete(pod, fleet.ExitGrace)
		case pod.Broken():
			r.fault = pod.Fault
			if worthAnother := claimed || pod.Fault.Transient(); worthAnother && r.Reached(pod.Since.Add(faultFor)) {
				r.Fleet.Delete(pod, fleet.ExitGrace)
			} else {
				faulty = pod.Fault
			}
		case pod.Phase == fleet.Starting && r.Reached(pod.Born.Add(startLimit)):
			r.Fleet.Delete(pod, fleet.ExitGrace)
		default:
			r.fault = cmp.Or(r.fault, pod.Fault)
			healthy = append(healthy, pod)
		}
	}
	r.spares = count(healthy, func(pod *fleet.Pod) bool { return pod.Phase == fleet.Spare || unknown(*pod) })
	r.proved = count(all, func(pod *fleet.Pod) bool {
		started := pod.Running || pod.Served // a pod can load before the kubelet has reported it
		return pod.Template == r.template && started && !pod.Broken()
	}) > 0
	return healthy, faulty
}

// trim deletes pods beyond want, those furthest from ready first, and returns how many stay.
func (r *reconciliation) trim(pl *pool, pods []fleet.Pod, want int) int {
	if len(pods) <= want || !r.Reached(pl.claimedAt.Add(linger)) {
		return len(pods)
	}
	slices.SortFunc(pods, func(a, b fleet.Pod) int {
		return cmp.Or(cmp.Compare(readiness(a), readiness(b)), b.Born.Compare(a.Born))
	})
	kept := len(pods)
	for _, pod := range pods {
		if kept > want && !unknown(pod) {
			r.Fleet.Delete(pod, fleet.ExitGrace)
			kept--
		}
	}
	r.spares = min(r.spares, kept)
	return kept
}

// create starts up to a batch of pods, and leaves the rest to the next turn.
func (r *reconciliation) create(ctx context.Context, pods int) error {
	for i := range pods {
		if i == batch {
			r.loop.Hurry(r.key)
			break
		}
		launch, err := r.launch()
		if err == nil {
			bid := capacity.Bid{Bidder: r.key.bidder(), Wants: r.wants.Less(i), Wake: func() { r.loop.Hurry(r.key) }}
			err = r.Capacity.StartInTurn(ctx, bid, launch, r.tenant.Plan)
		}
		queued := errors.Is(err, capacity.ErrQueued)
		// At its tenant's own bound, the pool has no use for a further turn.
		goesOn := err == nil && i+1 < pods
		if r.bidding = queued || goesOn; queued {
			r.queued()
			break
		}
		refusal := cmp.Or(problem.As(err), podspec.Refusal(err))
		if err != nil && refusal == nil {
			return err
		}
		if r.created(refusal); refusal != nil {
			break
		}
	}
	return nil
}

func (r *reconciliation) launch() (*fleet.Launch, error) {
	if r.key.own() {
		return r.launchOwn()
	}
	template, err := r.Pods.Pool(r.env, r.tenant.Plan)
	if err != nil {
		return nil, err
	}
	return r.Fleet.PoolPod(r.env, template, r.template), nil
}

// queued lifts a refusal for lack of room, since only a pod that has room waits for a turn.
func (r *reconciliation) queued() {
	r.mu.Lock()
	defer r.mu.Unlock()
	pl := r.active[r.key.Namespace][r.key]
	if pl != nil && pl.refusal != nil && pl.refusal.Reason == lodgev1.ReasonLimitExceeded {
		pl.refusal = nil
		r.setObstacle(pl, nil)
	}
}

// created records how an attempt to create a pod ended.
func (r *reconciliation) created(refusal *problem.Problem) {
	r.mu.Lock()
	defer r.mu.Unlock()
	pl := r.active[r.key.Namespace][r.key]
	if pl == nil {
		return
	}
	// The first message of a refusal is kept, since each names another pod.
	if refusal == nil || pl.refusal == nil || pl.refusal.Reason != refusal.Reason || refusal.Limit != "" {
		if pl.refusal != refusal {
			r.Within(time.Millisecond) // to report it
		}
		pl.refusal = refusal
	}
	if refusal != nil {
		pl.refusedAt = time.Now()
		r.Within(retryForClaim)
	}
	r.setObstacle(pl, pl.refusal)
}

func (r *reconciliation) setObstacle(pl *pool, obstacle *problem.Problem) {
	if pl.obstacle != obstacle {
		pl.obstacle = obstacle
		r.wakeClaimants(pl)
	}
}

func readiness(pod fleet.Pod) int {
	switch {
	case pod.Fault != nil:
		return 0
	case pod.Phase == fleet.Starting:
		return 1
	default:
		return 2
	}
}

// unknown reports whether a pod is an earlier executor's and has not answered yet.
func unknown(pod fleet.Pod) bool {
	return pod.Adopted && pod.Phase == fleet.Starting && pod.Running && !pod.Broken()
}

// excuse reports whether a broken pod is simply replaced, because its end says nothing of the next one's chances.
func (pl *pool) excuse(pod fleet.Pod, now time.Time) bool {
	switch {
	case pod.Fault.Reason == lodgev1.ReasonPodSilent:
		return true
	case pod.Fault.Reason != lodgev1.ReasonContainerFailed:
		return false
	case pod.Adopted, pod.Since.Sub(pod.Born) >= time.Minute:
		return true
	case !pod.Fault.Transient():
		return false
	}
	if now.Sub(pl.lostAt) > time.Minute {
		pl.lost = 0
	}
	pl.lost, pl.lostAt = pl.lost+1, now
	return pl.lost <= maxLost
}

func count(pods []fleet.Pod, matches func(*fleet.Pod) bool) (n int) {
	for i := range pods {
		if matches(&pods[i]) {
			n++
		}
	}
	return n
}
