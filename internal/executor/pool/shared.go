package pool

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/commons"
	"lodge.dev/lodge/internal/executor/supply"
)

// borrow meets what it can of a want from the shared spares, and returns the rest. The tenant's own spare goes first.
func (p *Pools) borrow(ctx context.Context, want supply.Want) (supply.Want, error) {
	if want.Load == 0 || !want.Revision.Shares || p.hasSpare(want) {
		return want, nil
	}
	lent, err := p.Commons.Lend(ctx, want.Revision, min(want.Load, want.Pods))
	want.Pods, want.Load = want.Pods-lent, want.Load-lent
	if lent > 0 {
		want.Class = capacity.More
	}
	return want, err
}

// mayShare reports whether the Environment works, and its plan has shared spares.
func (r *reconciliation) mayShare() bool {
	return r.env != nil && r.env.DeletionTimestamp == nil && r.fault == nil && r.tenant.Plan.Spec.SharedSpares
}

// useCommons has a shared pool kept for as long as the Environment could take from it.
func (r *reconciliation) useCommons() {
	if r.key.own() {
		return
	}
	var key commons.Key
	if r.shares = r.mayShare(); r.shares {
		if r.unshared = r.Resolver.WhyUnshared(r.env); r.unshared == "" {
			key = commons.Key{Plan: r.tenant.Plan.Name, Image: r.env.Spec.Runtime.Image}
		}
	}
	r.Commons.Use(client.ObjectKey{Namespace: r.key.Namespace, Name: r.key.Environment}, key)
}

func (r *reconciliation) reportSharing(env *fissionv1.Environment) {
	switch {
	case !r.shares:
		meta.RemoveStatusCondition(&env.Status.Conditions, lodgev1.ConditionSharedSpares)
	case r.unshared != "":
		status.Set(env, lodgev1.ConditionSharedSpares, metav1.ConditionFalse, lodgev1.ReasonNeedsOwnPods, r.unshared)
	default:
		status.Set(env, lodgev1.ConditionSharedSpares, metav1.ConditionTrue, lodgev1.ReasonSharesSpares, "a function without a pod takes a shared spare")
	}
}
