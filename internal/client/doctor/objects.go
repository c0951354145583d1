package doctor

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
)

// objects judges each of a namespace's objects, after those that it depends on.
func (s *site) objects(ctx context.Context) {
	for _, env := range s.environments[s.name] {
		s.judge(env, s.inspectEnvironment(env))
	}
	for _, pkg := range s.packages[s.name] {
		s.judge(pkg, s.inspectPackage(pkg))
	}
	for _, fn := range s.functions[s.name] {
		s.judge(fn, s.inspectFunction(ctx, fn))
	}
	inspectRoute := s.routeInspector()
	for _, trigger := range s.routes[s.name] {
		s.judge(trigger, inspectRoute(trigger))
	}
	for _, timer := range s.timers[s.name] {
		s.judge(timer, s.inspectTarget(timer.Spec.FunctionReference))
	}
	for _, watch := range s.watches[s.name] {
		s.judge(watch, s.inspectWatch(watch))
	}
	for _, queue := range s.queues[s.name] {
		s.judge(queue, finding(lodgev1.ReasonNotServed, "Lodge stores MessageQueueTriggers but does not act on them"))
	}
	for _, canary := range s.canaries[s.name] {
		s.judge(canary, nil)
	}
}

// judge weighs an object's status against the doctor's own finding. Status knows
// more, such as why code did not load, but only while the executor keeps it current.
func (s *site) judge(obj status.Object, found *problem.Problem) {
	about := subject{s.kindOf(obj), s.name, obj.GetName()}
	ready := status.Ready(obj)
	current := ready.Status != "" && ready.ObservedGeneration == obj.GetGeneration() &&
		!slices.Contains([]string{lodgev1.ReasonNotATenant, lodgev1.ReasonSuspended, lodgev1.ReasonTenantNotReady}, ready.Reason)

	switch {
	case found != nil && (s.executorDown || !s.active || !current || ready.Status != metav1.ConditionFalse):
		s.problem(about, Fault, found)
	case !s.active:
		s.ok(about, "nothing is wrong with its spec")
	case !current:
		s.add(about, Warning, ReasonNotReported, "the executor has not reported on its current spec")
	case ready.Status == metav1.ConditionTrue:
		s.judgeReady(about, obj, ready)
	case ready.Status == metav1.ConditionUnknown || s.underway(obj, ready.Reason):
		s.add(about, Warning, ready.Reason, "%s", ready.Message)
	default:
		s.add(about, Fault, ready.Reason, "%s", ready.Message)
	}
}

// underway reports whether an object only waits, for a build for example.
func (s *site) underway(obj status.Object, reason string) bool {
	if fn, ok := obj.(*fissionv1.Function); ok && reason == lodgev1.ReasonPackageNotReady {
		if pkg, ok := s.packages.get(s.name, fn.Spec.Package.PackageRef.Name); ok {
			reason = status.Ready(pkg).Reason
		}
	}
	remedy, _ := remedyOf(reason)
	return remedy.Well
}

// judgeReady looks for what holds back an object that does its job.
func (s *site) judgeReady(about subject, obj status.Object, ready metav1.Condition) {
	conditions := obj.Observation().Conditions
	if shared := meta.FindStatusCondition(conditions, lodgev1.ConditionSharedHost); shared != nil && shared.Reason == lodgev1.ReasonRouteConflict {
		s.add(about, s.intended(), shared.Reason, "%s", shared.Message)
		return
	}
	for _, condition := range conditions {
		if condition.Status == metav1.ConditionFalse && condition.Type != lodgev1.ConditionSharedHost {
			s.add(about, Warning, condition.Reason, "%s is false: %s", condition.Type, condition.Message)
			return
		}
	}
	if ready.Reason == lodgev1.ReasonNotLoadedYet {
		s.ok(about, "its code has not been tried yet; to try it, run: lodge invoke %s -n %s", about.name, s.name)
		return
	}
	s.ok(about, "%s", ready.Message)
}
