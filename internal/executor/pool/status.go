package pool

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/problem"
	"lodge.dev/lodge/internal/status"
)

func (r *pass) report(ctx context.Context) error {
	if r.env == nil {
		return nil
	}
	return status.Update(ctx, r.Status, r.env, func(env *fissionv1.Environment) {
		env.Status.Spares = int32(r.spares)
		switch known := Fault(r.env); {
		case r.fault != nil:
			status.SetProblem(env, r.fault)
		case known != nil && lasting(known.Reason) && !r.proved:
			// Its pods are gone, but nothing shows that the next would do better.
		default:
			status.SetReady(env, lodgev1.ReasonAvailable, "nothing is known to keep pods from starting")
		}
	})
}

// Fault returns what an Environment's status says is keeping its pods from starting.
func Fault(env *fissionv1.Environment) *problem.Problem {
	ready := status.Ready(env)
	passing := []string{lodgev1.ReasonQuotaExceeded, lodgev1.ReasonPodRefused, lodgev1.ReasonUnschedulable}
	if ready.Status != metav1.ConditionFalse || ready.ObservedGeneration != env.Generation ||
		!lasting(ready.Reason) && !slices.Contains(passing, ready.Reason) {
		return nil
	}
	return &problem.Problem{Reason: ready.Reason, Detail: ready.Message}
}

// lasting reports whether a fault stands until a pod has started.
func lasting(reason string) bool {
	return reason == lodgev1.ReasonImagePullFailed || reason == lodgev1.ReasonContainerFailed
}

// changed reports whether an Environment is new, or has just become able to run.
// Status is the record of that, so a restart of the executor wakes no idle pool.
func changed(env *fissionv1.Environment) bool {
	ready := status.Ready(env)
	return ready.ObservedGeneration != env.Generation || ready.Status != metav1.ConditionTrue && Fault(env) == nil
}
