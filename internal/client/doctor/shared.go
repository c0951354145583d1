package doctor

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const linkShared = "shared spares"

// sharedPools reports on those of the tenant's plan. Without spares a first call is slow, and nothing worse.
func (s *site) sharedPools() {
	// A run over all tenants has listed each pool once.
	if s.tenant == nil || s.Namespace == "" {
		return
	}
	if plan, known := s.plans.get("", s.tenant.Status.Plan); known {
		s.pools(plan, s.name)
	}
}

// pools lists those of a plan under its own name or a tenant's.
func (e *exam) pools(plan *lodgev1.TenantPlan, under string) {
	for _, pool := range plan.Status.SharedPools {
		about := subject{linkShared, under, pool.Image}
		switch {
		case pool.Reason != "":
			e.add(about, Warning, pool.Reason, "the pool's pods do not start, so tenants start their own: %s", pool.Message).Remedy =
				"Have an operator look with `kubectl describe pods -n " + lodgev1.SharedNamespace(e.LodgeNamespace) + "`."
		case pool.Target == 0:
			e.add(about, Warning, lodgev1.ReasonLimitExceeded, "the budget of all shared pools leaves this one no spare").Remedy =
				"Have an operator raise the chart's `executor.sharedSpareBudget`."
		default:
			e.ok(about, "%d of %d are ready", pool.Spares, pool.Target)
		}
	}
}

// hasSharedNamespace is false only if the install is known to be without one.
func (e *exam) hasSharedNamespace(ctx context.Context) bool {
	return !apierrors.IsNotFound(e.client.Get(ctx, client.ObjectKey{Name: lodgev1.SharedNamespace(e.LodgeNamespace)}, &corev1.Namespace{}))
}
