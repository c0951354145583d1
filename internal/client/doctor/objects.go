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
	s.routes, s.mute = s.routeTable(), map[string]Check{}
	for _, kind := range s.kinds {
		if _, versions := kind.empty.(*fissionv1.FunctionVersion); versions {
			s.judgeVersions(kind.name)
			continue
		}
		for _, obj := range kind.shelf[s.name] {
			if pkg, ok := obj.(*fissionv1.Package); ok && s.isCopy(pkg) {
				continue
			}
			about := subject{kind.name, s.name, obj.GetName()}
			check := s.judge(about, obj, s.inspect(ctx, obj))
			if fn, ok := obj.(*fissionv1.Function); ok {
				check = s.judgeDestinations(about, fn, s.judgeAnswers(about, fn, check))
			} else if alias, ok := obj.(*fissionv1.FunctionAlias); ok {
				check = s.judgeAlias(alias, check)
			} else if !s.specsOnly {
				check = s.judgeDelivery(about, obj, s.judgeTargets(obj, check))
			}
			s.checks = append(s.checks, s.judgeQueues(about, obj, check))
		}
	}
}

// judge weighs an object's status against the doctor's own finding. Status knows
// more, such as why code did not load, but only while the executor keeps it current.
func (s *site) judge(about subject, obj status.Object, found *problem.Problem) Check {
	ready := status.Ready(obj)
	current := describesSpec(obj) &&
		!slices.Contains([]string{lodgev1.ReasonNotATenant, lodgev1.ReasonSuspended, lodgev1.ReasonTenantNotReady}, ready.Reason)
	statusExplains := s.active && !s.executorDown && current && ready.Status == metav1.ConditionFalse

	switch {
	case found != nil && !statusExplains && found.Transient():
		return s.check(about, Warning, found.Reason, "%s", found.Detail)
	case found != nil && !statusExplains:
		return s.check(about, Fault, found.Reason, "%s", found.Detail)
	case !s.active:
		return s.check(about, OK, "", "nothing is wrong with its spec")
	case !current:
		return s.check(about, Warning, ReasonNotReported, "the executor has not reported on its current spec")
	case ready.Status == metav1.ConditionTrue:
		return s.judgeReady(about, obj, ready)
	case ready.Status == metav1.ConditionUnknown || s.underway(obj, ready.Reason):
		return s.check(about, Warning, ready.Reason, "%s", ready.Message)
	default:
		return s.check(about, Fault, ready.Reason, "%s", ready.Message)
	}
}

func describesSpec(obj status.Object) bool {
	ready := status.Ready(obj)
	return ready.Status != "" && ready.ObservedGeneration == obj.GetGeneration()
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
func (s *site) judgeReady(about subject, obj status.Object, ready metav1.Condition) Check {
	conditions := obj.Observation().Conditions
	if shared := meta.FindStatusCondition(conditions, lodgev1.ConditionSharedHost); shared != nil && shared.Reason == lodgev1.ReasonRouteConflict {
		// It is Ready, so it answers on the tenant's own host.
		return s.check(about, Warning, shared.Reason, "%s", shared.Message)
	}
	for _, condition := range conditions {
		if condition.Status == metav1.ConditionFalse && condition.Type != lodgev1.ConditionSharedHost {
			return s.check(about, Warning, condition.Reason, "%s is false: %s", condition.Type, condition.Message)
		}
	}
	if ready.Reason == lodgev1.ReasonNotLoadedYet {
		return s.check(about, OK, "", "its code has not been tried yet; to try it, run: lodge invoke %s -n %s", about.name, s.name)
	}
	if fn, ok := obj.(*fissionv1.Function); ok && fn.Status.SharedPods > 0 {
		return s.check(about, OK, "", "%s; pods that were shared spares: %d of %d", ready.Message, fn.Status.SharedPods, fn.Status.Pods)
	}
	return s.check(about, OK, "", "%s", ready.Message)
}
