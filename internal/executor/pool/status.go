package pool

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/runtimes"
)

func (r *reconciliation) report(ctx context.Context) error {
	if r.key.own() {
		r.reportOwn()
		return nil
	}
	if r.env == nil {
		return nil
	}
	return status.Update(ctx, r.Status, r.env, func(env *fissionv1.Environment) {
		env.Status.Spares = int32(r.spares)
		env.Status.FirstValues = cmp.Or(env.Status.FirstValues, string(r.values))
		r.reportSharing(env)
		switch known := Fault(r.env); {
		case r.fault != nil:
			status.SetProblem(env, r.fault)
			env.Status.FailingImage = ""
			if image := runtimes.Followed(r.env, r.Resolver.Runtimes); image != nil && lasting(r.fault.Reason) {
				env.Status.FailingImage = image.Image
			}
		case known != nil && lasting(known.Reason) && !r.proved:
			// Its pods are gone, but nothing shows that the next would do better.
		default:
			env.Status.FailingImage = ""
			status.SetReady(env, lodgev1.ReasonAvailable, "nothing is known to keep pods from starting")
		}
	})
}

// Fault returns what an effective Environment's status says is keeping its pods from starting.
func Fault(env *fissionv1.Environment) *problem.Problem {
	patched := env.Status.FailingImage != "" && env.Status.FailingImage != env.Spec.Runtime.Image
	if patched || changed(env) || status.Ready(env).Status != metav1.ConditionFalse {
		return nil
	}
	return &problem.Problem{Reason: status.Ready(env).Reason, Detail: status.Ready(env).Message}
}

// lasting reports whether a fault stands until a pod has started.
func lasting(reason string) bool {
	return slices.Contains([]string{
		lodgev1.ReasonImagePullFailed, lodgev1.ReasonContainerFailed, lodgev1.ReasonSecretNotFound, lodgev1.ReasonConfigMapNotFound,
	}, reason)
}

// changed reports whether an Environment is new, or was last kept from running by its
// tenant's standing. Status is the record of that, so a restart wakes no idle pool.
func changed(env *fissionv1.Environment) bool {
	ready := status.Ready(env)
	return ready.ObservedGeneration != env.Generation || slices.Contains([]string{
		lodgev1.ReasonNotATenant, lodgev1.ReasonSuspended, lodgev1.ReasonTenantNotReady, lodgev1.ReasonImageNotAllowed,
		lodgev1.ReasonRuntimeNotFound,
	}, ready.Reason)
}
