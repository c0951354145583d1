package function

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/deployment"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// recheck is how often a function is looked at while calls wait or are refused.
	recheck = 500 * time.Millisecond
	// missingConfigEvery is how often an idle function looks for a Secret or ConfigMap that it lacks.
	missingConfigEvery = 5 * time.Second
	// newFor is how long a new Function's calls wait for objects that were applied with it.
	newFor         = 2 * time.Second
	requestTimeout = 5 * time.Second
)

// pass is one reconcile of one function.
type pass struct {
	*Scaler
	*state
	kube.Soonest

	key lease.Function
	// fn is nil if the Function is gone.
	fn     *fissionv1.Function
	tenant membership.Tenant
	// rev is nil if fault says why there is none, or if that is not known yet.
	rev   *revision.Revision
	fault *problem.Problem
	// terms are the plan's for pods. They are empty for a function that has to stop anyway.
	terms string
	// obstacle is why the function cannot have all the pods that it needs.
	obstacle *problem.Problem

	usage      ledger.Usage
	deployment *appsv1.Deployment
	// pods are the function's own, oldest first; neighbours are all in its namespace.
	pods, neighbours []fleet.Pod
	// serving counts the pods that take calls; outdated, those of old revisions that may still answer.
	serving, outdated int
}

func (s *Scaler) reconcile(ctx context.Context, key lease.Function) (time.Duration, error) {
	p := s.begin(key)
	resolveErr := p.resolve(ctx)
	p.observe()

	p.judgeLoads()
	p.retire()
	p.lease()
	scaleErr := errors.Join(p.scalePool(ctx), p.scaleDeployment(ctx))
	p.makeRoom()
	p.refuse()

	s.end(p, p.report())
	return p.Delay, errors.Join(resolveErr, scaleErr)
}

func (s *Scaler) begin(key lease.Function) *pass {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states[key] == nil {
		s.states[key] = newState()
	}
	return &pass{Scaler: s, state: s.states[key], key: key}
}

// end forgets a function that has nothing going on, so that an idle tenant costs no memory here.
func (s *Scaler) end(p *pass, reported bool) {
	if p.usage.Demand > 0 {
		p.Within(recheck)
	}
	idle := len(p.pods)+len(p.usage.Pods)+p.usage.Demand+deployment.Replicas(p.deployment) == 0 && p.claim.Name == "" && p.cramped.IsZero()
	if !idle && p.fn != nil && revision.HasConfig(p.fn) {
		p.Within(revision.ConfigInterval)
	}
	if idle && reported && p.Reached(p.retryAt) && p.Reached(p.woke.Add(newFor)) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.states, p.key)
		delete(s.room.yield, p.key)
		if p.fn == nil || p.tenant.UID == "" {
			s.metrics.forget(p.key)
		}
	}
}

// resolve finds out what the function should run, or why it should not.
func (p *pass) resolve(ctx context.Context) error {
	if fn, ok := p.Functions.Get(p.key.Namespace, p.key.Name); ok && fn.UID == p.key.UID {
		p.fn = fn
	}
	p.tenant, p.fault = p.Directory.Active(p.key.Namespace)
	switch plan := p.tenant.Plan; {
	case p.fault != nil:
	case p.fn == nil:
		p.fault = problem.New(http.StatusNotFound, lodgev1.ReasonFunctionNotFound, "Function %q has been deleted", p.key.Name)
	case !membership.WithinLimit(p.fn, p.Functions.In(p.key.Namespace), plan.Functions):
		p.fault = membership.OverLimit("functions", int64(plan.Functions))
	}
	if p.fault != nil {
		return p.stop(ctx)
	}

	var err error
	p.rev, err = p.Resolver.Resolve(ctx, p.fn, p.tenant.Plan)
	p.fault, p.terms = problem.As(err), podspec.Terms(p.tenant.Plan)
	if p.fault != nil && (p.fault.Reason == lodgev1.ReasonImageNotAllowed || p.runsUnderOldTerms()) {
		return p.stop(ctx)
	}
	p.stopping = time.Time{}
	switch {
	case p.rev != nil && p.rev.ID != p.revision:
		p.progress = progressOf(p.fn, p.rev.ID, time.Now())
	case p.fault != nil && slices.Contains([]string{lodgev1.ReasonSecretNotFound, lodgev1.ReasonConfigMapNotFound}, p.fault.Reason):
		p.Within(missingConfigEvery)
	case p.fault == nil && !errors.Is(err, revision.ErrOnboarding):
		return err
	}
	return nil
}

func (p *pass) runsUnderOldTerms() bool {
	return slices.ContainsFunc(p.Fleet.In(p.key.Namespace), func(pod fleet.Pod) bool { return ownerOf(pod) == p.key && p.underOldTerms(&pod) })
}

// underOldTerms reports whether the plan has changed its terms since a pod was made. Such a
// pod serves while its successor starts, but never as the last working revision.
func (p *pass) underOldTerms(pod *fleet.Pod) bool {
	return p.terms != "" && pod.Terms != "" && pod.Terms != p.terms
}

// stop marks the function as one that may have no pods. A cache may be stale, so
// before warm pods go for a missing Function or label, the API server is asked.
func (p *pass) stop(ctx context.Context) error {
	if !p.stopping.IsZero() {
		return nil
	}
	running := p.Deployments.Get(p.key) != nil || p.Ledger.Usage(p.key).Demand > 0 ||
		slices.ContainsFunc(p.Fleet.In(p.key.Namespace), func(pod fleet.Pod) bool { return ownerOf(pod) == p.key && !pod.Leaving })
	if running {
		if stale, err := p.cacheIsStale(ctx); stale || err != nil {
			p.fault = nil
			p.Within(recheck)
			return err
		}
	}
	p.stopping = time.Now()
	return nil
}

func (p *pass) cacheIsStale(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var (
		stale bool
		err   error
	)
	switch p.fault.Reason {
	case lodgev1.ReasonFunctionNotFound:
		var fn fissionv1.Function
		err = p.API.Get(ctx, client.ObjectKey{Namespace: p.key.Namespace, Name: p.key.Name}, &fn)
		stale = fn.UID == p.key.UID
	case lodgev1.ReasonNotATenant, lodgev1.ReasonSuspended:
		var ns corev1.Namespace
		err = p.API.Get(ctx, client.ObjectKey{Name: p.key.Namespace}, &ns)
		member, ok := p.Directory.Rules.Of(&ns)
		stale = ok && !member.Suspended
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("confirm %s: %w", p.fault.Reason, err)
	}
	return stale, nil
}

// observe reads the fleet before the ledger, and both after any wait for the network.
func (p *pass) observe() {
	p.neighbours = p.Fleet.In(p.key.Namespace)
	for _, pod := range p.neighbours {
		if ownerOf(pod) == p.key {
			p.pods = append(p.pods, pod)
		}
	}
	slices.SortFunc(p.pods, func(a, b fleet.Pod) int { return cmp.Or(a.Born.Compare(b.Born), cmp.Compare(a.Key.Name, b.Key.Name)) })
	p.usage = p.Ledger.Usage(p.key)
	p.deployment = p.Deployments.Get(p.key)
	p.Now = time.Now()
}

// refuse has routers answer waiting calls with a cause that waiting will not mend.
// The refusal is lifted once the calls stop, so that a later call gets a fresh verdict.
func (p *pass) refuse() {
	var cause *problem.Problem
	switch {
	case p.usage.Demand == 0:
	case p.fault != nil:
		if p.fn == nil || !p.stopping.IsZero() || p.Reached(p.fn.CreationTimestamp.Add(newFor)) {
			cause = p.fault
		}
	case p.rev == nil:
	case !p.Reached(p.retryAt):
		cause = p.failure
	case p.obstacle != nil && !p.expecting():
		cause = p.obstacle
	}
	p.Ledger.Refuse(p.key, cause)
}

// expecting reports whether a pod may yet come despite the obstacle.
func (p *pass) expecting() bool {
	coming := p.count(func(pod *fleet.Pod) bool { return p.current(pod) && alive(pod) }) > 0
	return coming || !p.cramped.IsZero() && p.makingRoom()
}

// current reports whether a pod is of the revision that the function should run, as far as that is known.
func (p *pass) current(pod *fleet.Pod) bool { return pod.Assignment.Revision == p.revision }

func (p *pass) count(matches func(*fleet.Pod) bool) (n int) {
	for i := range p.pods {
		if matches(&p.pods[i]) {
			n++
		}
	}
	return n
}

// alive reports whether a pod takes calls or is on its way to.
func alive(pod *fleet.Pod) bool { return !pod.Leaving && !pod.Broken() && pod.Retired.IsZero() }

// preloading reports whether the Function asks for its revision to be tried without a call.
func (p *pass) preloading() bool {
	return p.rev != nil && p.fn.Annotations[lodgev1.AnnotationPreload] == "true" && p.loaded.IsZero() && p.failure == nil
}
