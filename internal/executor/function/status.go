package function

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/pool"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/podspec"
)

const (
	// clientGrace is how long Fission's CLI has to write a Function after its Package.
	clientGrace = 2 * time.Second
	// readyWithin is how long a loaded pod may take to pass the user's readiness probe.
	readyWithin = 30 * time.Second
)

// report returns the status to write, if any. It is settled when the stored one needs no change.
func (s *situation) report() (next *report, settled bool) {
	unknown := s.rev == nil && s.fault == nil
	if s.fn == nil || unknown || s.count(s.adopting) > 0 {
		return nil, true
	}
	// Status goes on describing the former revision, which is the way back, also for the next executor.
	if s.patch.onTrial {
		return nil, false
	}
	status := s.status()
	switch {
	case equality.Semantic.DeepEqual(s.fn.Status, status):
		return nil, true
	case s.awaitsClient(status.Code):
		return nil, false
	default:
		return &report{fn: s.fn, version: s.version, status: status}, false
	}
}

// awaitsClient reports whether news of a Package's code has to wait. Fission's CLI reads
// a Function, writes its Package, and then writes the Function as it read it, with the
// Package's new resourceVersion. A status written in between would make that fail.
func (s *situation) awaitsClient(code string) bool {
	reported := &s.fn.Status
	return s.specFunction().Spec.Package.PackageRef.ResourceVersion != "" && reported.ObservedGeneration == s.fn.Generation &&
		reported.Code != "" && reported.Code != code && !s.past(s.candidate.began.Add(clientGrace))
}

func (s *situation) status() fissionv1.FunctionStatus {
	status := *s.fn.Status.DeepCopy()
	status.ObservedGeneration, status.Pods = s.fn.Generation, int32(s.leases.serving)
	status.SharedPods = int32(s.count(func(pod *fleet.Pod) bool { return pod.Shared() && s.fit(pod) }))
	if rev := s.specRevision(); rev != nil {
		status.Revision, status.Code = rev.ID, rev.Code()
	}
	if s.rev != nil {
		status.LastIncident, status.RequestsPerPod = s.health.last, 0
		if s.rev.Pooled() && s.slots() != s.fn.Spec.Slots() {
			status.RequestsPerPod = s.slots()
		}
	}
	switch {
	case s.fn.Spec.Versioning == nil:
		status.Version = ""
	case s.setback == nil && s.published != "" && s.rollout.phase != untried:
		status.Version = s.published
	}
	set := func(conditionType string, c metav1.Condition) {
		c.Type, c.ObservedGeneration, c.LastTransitionTime = conditionType, s.fn.Generation, metav1.NewTime(s.now)
		meta.SetStatusCondition(&status.Conditions, c)
	}
	s.reportRuntime(&status)
	loaded := s.loaded()
	set(lodgev1.ConditionLoaded, loaded)
	set(lodgev1.ConditionReady, s.ready(loaded))
	if cause := s.unscalable(); cause != nil {
		set(lodgev1.ConditionScalable, because(metav1.ConditionFalse, cause))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, lodgev1.ConditionScalable)
	}
	if s.rev != nil && s.rev.Ignored != "" {
		set(lodgev1.ConditionApplied, metav1.Condition{Status: metav1.ConditionFalse, Reason: lodgev1.ReasonFieldIgnored, Message: s.rev.Ignored})
	} else {
		meta.RemoveStatusCondition(&status.Conditions, lodgev1.ConditionApplied)
	}
	if s.rev != nil && s.rev.Unshared != "" {
		set(lodgev1.ConditionSharedSpares, metav1.Condition{Status: metav1.ConditionFalse, Reason: lodgev1.ReasonNeedsOwnPods, Message: s.rev.Unshared})
	} else {
		meta.RemoveStatusCondition(&status.Conditions, lodgev1.ConditionSharedSpares)
	}
	return status
}

// specRevision returns the revision that status describes, which is not the one that runs while a version stands in.
func (s *situation) specRevision() *revision.Revision {
	if s.setback != nil {
		return s.setback.rev
	}
	return s.rev
}

// specFunction returns the Function as it is stored, also while a version stands in.
func (s *situation) specFunction() *fissionv1.Function {
	if s.setback != nil {
		return s.setback.fn
	}
	return s.fn
}

func (s *situation) loaded() metav1.Condition {
	stock := s.stocks.deployment
	hasReplicas := stock.Pods > 0 || !stock.Exists
	deploying := s.deployed() && hasReplicas && !s.dormant()
	beingTried := s.preloading() || deploying
	switch {
	case s.setback != nil && s.setback.rev != nil:
		return because(metav1.ConditionFalse, s.setback.cause)
	case s.setback != nil:
		return because(metav1.ConditionUnknown, s.setback.cause)
	case s.fault != nil:
		return because(metav1.ConditionUnknown, s.fault)
	case s.rollout.failure != nil && s.count(s.currentAndUsable) == 0:
		return because(metav1.ConditionFalse, s.rollout.failure)
	case s.leases.outdated > 0, s.rollout.phase == untried && beingTried:
		return metav1.Condition{Status: metav1.ConditionUnknown, Reason: lodgev1.ReasonUpdating, Message: "the current revision is taking over"}
	case s.rollout.phase == untried:
		return metav1.Condition{Status: metav1.ConditionUnknown, Reason: lodgev1.ReasonNotLoadedYet, Message: "the first call will load the code"}
	case s.health.ailment != nil:
		return because(metav1.ConditionTrue, s.health.ailment)
	default:
		return metav1.Condition{Status: metav1.ConditionTrue, Reason: lodgev1.ReasonLive, Message: "the current revision has loaded, and no older one answers"}
	}
}

// ready is true only when no older revision can answer, and nothing is known to keep this one from it.
func (s *situation) ready(loaded metav1.Condition) metav1.Condition {
	cause := s.hindrance()
	if s.setback != nil {
		cause = s.setback.cause
	}
	if cause != nil {
		c := because(metav1.ConditionFalse, cause)
		if c.Message += podspec.RootHint(s.tenant.Plan, cause.Detail) + s.stillServes(); cause.Reason == lodgev1.ReasonUpdating {
			c.Status = metav1.ConditionUnknown
		}
		return c
	}
	if closed := s.tenant.Plan.Closed(); closed != nil {
		return because(metav1.ConditionFalse, closed)
	}
	switch loaded.Reason {
	case lodgev1.ReasonUpdating:
	case lodgev1.ReasonLive, lodgev1.ReasonNotLoadedYet:
		loaded.Status = metav1.ConditionTrue
	default:
		loaded.Status = metav1.ConditionFalse
	}
	return loaded
}

// hindrance returns why the current revision has no pod that takes calls, if that is a fault.
func (s *situation) hindrance() *problem.Problem {
	if s.fault != nil || s.count(s.currentAndUsable) > 0 {
		return s.fault
	}
	obstacle := s.obstacle()
	if s.awaitsRoom() {
		obstacle = nil
	}
	unready := s.count(func(pod *fleet.Pod) bool {
		return s.currentAndAlive(pod) && pod.Phase == fleet.Loaded && pod.Withheld && s.past(pod.Since.Add(readyWithin))
	})
	switch cause := cmp.Or(s.rollout.failure, obstacle); {
	case cause != nil:
		return cause
	case unready > 0:
		return &problem.Problem{Reason: lodgev1.ReasonContainerFailed, Detail: "the pod runs, but fails its readiness probe"}
	case s.rev.Pooled() && !s.rev.OwnPods():
		return pool.Fault(s.rev.Environment)
	default:
		return nil
	}
}

// unscalable returns why a function that serves cannot get all the pods that it needs.
func (s *situation) unscalable() *problem.Problem {
	var cause *problem.Problem
	if s.count(s.currentAndUsable) > 0 { // or Ready says it
		cause = cmp.Or(s.rollout.failure, s.obstacle())
	}
	if s.fault != nil {
		return nil
	}
	return cmp.Or(cause, s.answers.deployment.Unscaled)
}

func because(value metav1.ConditionStatus, cause *problem.Problem) metav1.Condition {
	return metav1.Condition{Status: value, Reason: cause.Reason, Message: cause.Detail}
}

func loadedCondition(fn *fissionv1.Function) metav1.Condition {
	if c := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionLoaded); c != nil {
		return *c
	}
	return metav1.Condition{}
}
