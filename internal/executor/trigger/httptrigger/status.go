package httptrigger

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/routing"
)

// describe returns the change that puts a verdict into a trigger's status.
func describe(verdict routing.Verdict) func(*fissionv1.HTTPTrigger) {
	return func(trigger *fissionv1.HTTPTrigger) {
		trigger.Status.Path = routing.PathOf(trigger)
		trigger.Status.Claim = verdict.Claim

		var hint string
		if verdict.Hint != "" {
			hint = ". Note that " + verdict.Hint
		}
		switch {
		case verdict.Problem != nil:
			status.SetProblem(trigger, verdict.Problem)
		case verdict.Unshared != nil:
			status.SetReady(trigger, lodgev1.ReasonRouted, "served, with an exception: "+verdict.Unshared.Detail+hint)
		default:
			status.SetReady(trigger, lodgev1.ReasonRouted, "served"+hint)
		}

		switch {
		case verdict.Unshared != nil:
			status.Set(trigger, lodgev1.ConditionSharedHost, metav1.ConditionFalse, verdict.Unshared.Reason, verdict.Unshared.Detail)
		case verdict.Problem != nil:
			meta.RemoveStatusCondition(&trigger.Status.Conditions, lodgev1.ConditionSharedHost)
		default:
			status.Set(trigger, lodgev1.ConditionSharedHost, metav1.ConditionTrue, lodgev1.ReasonRouted,
				"served on the shared host, but for any narrower route that another tenant had first")
		}
	}
}
