package function

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/internal/protocol/manage"
)

func stateOf(obj status.Object) manage.State {
	ready := cluster.Readiness(obj)
	state := manage.State{Reason: ready.Reason, Message: ready.Message}
	switch {
	case ready.Reason == lodgev1.ReasonSuspended:
		state.Health, state.Remedy = manage.Suspended, doctor.Advise(ready.Reason)
	// An idle function is well, also one that no call has loaded yet.
	case ready.Status == metav1.ConditionTrue, ready.Reason == lodgev1.ReasonNotLoadedYet:
		state.Health = manage.Ready
	case ready.Status == metav1.ConditionUnknown, ready.Reason == lodgev1.ReasonUpdating:
		state.Health = manage.Pending
	default:
		state.Health, state.Remedy = manage.Broken, doctor.AdviseOn(ready.Reason, ready.Message)
	}
	return state
}
