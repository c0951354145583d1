package tenant

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
)

// planReporter gives each TenantPlan the verdict that its Tenants have. Only the
// API server can judge a plan's resources, and it does so in a tenant.
type planReporter struct {
	plans   kube.View[*lodgev1.TenantPlan]
	tenants kube.View[*lodgev1.Tenant]
	status  status.Writer
}

func setUpPlanStatus(ctx context.Context, mgr manager.Manager, tenants kube.View[*lodgev1.Tenant], writer status.Writer) error {
	plans, err := kube.NewView(ctx, mgr.GetCache(), &lodgev1.TenantPlan{})
	if err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		For(&lodgev1.TenantPlan{}).
		WithOptions(kube.FairOptions(1)).
		WatchesRawSource(kube.Source(func(enqueue kube.Enqueue) error {
			_, err := tenants.OnChange(func(before, after *lodgev1.Tenant) {
				for _, tenant := range []*lodgev1.Tenant{before, after} {
					if tenant != nil && planRefusal(tenant) != "" {
						enqueue("", tenant.Status.Plan)
					}
				}
			})
			return err
		})).
		Complete(&planReporter{plans: plans, tenants: tenants, status: writer})
}

func (r *planReporter) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	plan, ok := r.plans.Get("", req.Name)
	if !ok {
		return reconcile.Result{}, nil
	}
	var first *lodgev1.Tenant
	for _, tenant := range r.tenants.All() {
		sortsFirst := first == nil || tenant.Name < first.Name
		if tenant.Status.Plan == plan.Name && planRefusal(tenant) != "" && sortsFirst {
			first = tenant
		}
	}
	return reconcile.Result{}, status.Update(ctx, r.status, plan, func(plan *lodgev1.TenantPlan) {
		if first == nil {
			status.SetReady(plan, lodgev1.ReasonPlanApplied, "nothing of it has been refused in any tenant")
		} else {
			status.SetProblem(plan, &problem.Problem{Reason: lodgev1.ReasonPlanInvalid, Detail: planRefusal(first)})
		}
	})
}

// planRefusal returns why Kubernetes refuses the tenant's plan, if it does.
func planRefusal(tenant *lodgev1.Tenant) string {
	if applied := condition(tenant, lodgev1.ConditionPlanApplied); applied.Reason == lodgev1.ReasonPlanInvalid {
		return applied.Message
	}
	return ""
}
