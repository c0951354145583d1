package function

import (
	"cmp"
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/pool"
	"lodge.dev/lodge/internal/protocol/lease"
)

const reporters = 8

// reportDelay keeps the API server from competing with a first call, and folds quick changes into one write.
const reportDelay = 25 * time.Millisecond

// clientGrace is how long Fission's CLI has to write a Function after its Package.
const clientGrace = 2 * time.Second

// report queues the Function's status if it has changed, and returns true if it has not.
func (p *pass) report() (settled bool) {
	if p.fn == nil || p.rev == nil && p.fault == nil || p.count(p.adopting) > 0 {
		p.reports.set(p.key, nil)
		return true
	}
	next := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Generation: p.fn.Generation}, Status: *p.fn.Status.DeepCopy()}
	p.describe(next)
	if equality.Semantic.DeepEqual(p.fn.Status, next.Status) {
		p.reports.set(p.key, nil)
		return true
	}
	if p.awaitsClient(next.Status.Code) {
		p.reports.set(p.key, nil)
	} else {
		p.reports.set(p.key, &report{fn: p.fn, status: next.Status})
	}
	return false
}

// awaitsClient reports whether news of a Package's code has to wait. Fission's CLI reads
// a Function, writes its Package, and then writes the Function as it read it, with the
// Package's new resourceVersion. A status written in between would make that fail.
func (p *pass) awaitsClient(code string) bool {
	reported := &p.fn.Status
	return p.fn.Spec.Package.PackageRef.ResourceVersion != "" && reported.ObservedGeneration == p.fn.Generation &&
		reported.Code != "" && reported.Code != code && !p.Reached(p.began.Add(clientGrace))
}

// describe sets fn's status. Ready is true only when no older revision can answer.
func (p *pass) describe(fn *fissionv1.Function) {
	fn.Status.ObservedGeneration, fn.Status.Pods = fn.Generation, int32(p.serving)
	if p.rev != nil {
		fn.Status.Revision, fn.Status.Code = p.rev.ID, p.rev.Code()
	}
	loaded := func(value metav1.ConditionStatus, reason, message string) {
		status.Set(fn, lodgev1.ConditionLoaded, value, reason, message)
	}
	usable := p.count(func(pod *fleet.Pod) bool { return p.current(pod) && pod.Usable() }) > 0
	const live, untried = "the current revision has loaded, and no older one answers", "the first call will load the code"

	switch {
	case p.fault != nil:
		loaded(metav1.ConditionUnknown, p.fault.Reason, p.fault.Detail)
	case p.failure != nil && !usable:
		loaded(metav1.ConditionFalse, p.failure.Reason, p.failure.Detail)
	case p.outdated > 0, p.loaded.IsZero() && (p.preloading() || !p.rev.Pooled() && p.hasReplicas()):
		loaded(metav1.ConditionUnknown, lodgev1.ReasonUpdating, "the current revision is taking over")
	case p.loaded.IsZero():
		loaded(metav1.ConditionUnknown, lodgev1.ReasonNotLoadedYet, untried)
	default:
		loaded(metav1.ConditionTrue, lodgev1.ReasonLive, live)
	}

	hindrance := cmp.Or(p.fault, p.failure, p.obstacle)
	if hindrance == nil && p.rev.Pooled() && !usable {
		hindrance = pool.Fault(p.rev.Environment)
	}
	switch loaded := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionLoaded); {
	case hindrance != nil && (p.fault != nil || !usable):
		status.SetProblem(fn, p.explain(hindrance))
	case loaded.Reason == lodgev1.ReasonUpdating:
		status.Set(fn, lodgev1.ConditionReady, metav1.ConditionUnknown, loaded.Reason, loaded.Message)
	default:
		status.SetReady(fn, loaded.Reason, loaded.Message)
	}

	if !usable {
		hindrance = nil // Ready has said it
	}
	if hindrance = cmp.Or(hindrance, p.unscaled); hindrance != nil && p.fault == nil {
		status.Set(fn, lodgev1.ConditionScalable, metav1.ConditionFalse, hindrance.Reason, hindrance.Detail)
	} else {
		meta.RemoveStatusCondition(&fn.Status.Conditions, lodgev1.ConditionScalable)
	}
}

func (p *pass) hasReplicas() bool {
	return p.deployment == nil || *p.deployment.Spec.Replicas > 0
}

func (p *pass) explain(cause *problem.Problem) *problem.Problem {
	if p.serving == 0 || !p.stopping.IsZero() {
		return cause
	}
	return &problem.Problem{Reason: cause.Reason, Detail: cause.Detail + " (warm pods still serve the last working revision)"}
}

// reporter writes status apart from the reconcile, so that a slow API server delays no call.
type reporter struct {
	writer status.Writer
	loop   *kube.Loop[lease.Function]

	mu      sync.Mutex
	pending map[lease.Function]*report
}

// report is a status, and the version of the Function that it was worked out from.
type report struct {
	fn     *fissionv1.Function
	status fissionv1.FunctionStatus
}

func newReporter(writer status.Writer) *reporter {
	return &reporter{writer: writer, loop: kube.NewLoop("function-status", reporters, tenantOf), pending: map[lease.Function]*report{}}
}

// set replaces the function's unwritten report; nil withdraws it.
func (r *reporter) set(key lease.Function, next *report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if next == nil {
		delete(r.pending, key)
		return
	}
	r.pending[key] = next
	r.loop.AddAfter(key, reportDelay)
}

func (r *reporter) write(ctx context.Context, key lease.Function) (time.Duration, error) {
	r.mu.Lock()
	next := r.pending[key]
	r.mu.Unlock()
	if next == nil {
		return 0, nil
	}
	if err := status.Update(ctx, r.writer, next.fn, func(fn *fissionv1.Function) { fn.Status = *next.status.DeepCopy() }); err != nil {
		return 0, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending[key] == next {
		delete(r.pending, key)
	}
	return 0, nil
}
