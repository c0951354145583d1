package tenant

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
)

func (p *reconciliation) reportOnboarding(ctx context.Context, report *lodgev1.Tenant, tenant membership.Tenant, result outcome) error {
	hosts := p.hostsOf(tenant)
	_, inactive := p.Directory.Active(p.namespace)
	if tenant.Suspended {
		inactive = tenant.Notice()
	}
	after, err := p.writeStatus(ctx, report, func(t *lodgev1.Tenant) {
		t.Status.Source, t.Status.Plan, t.Status.Terms = tenant.Source, tenant.Plan.Name, tenant.Plan.Terms()
		t.Status.Hosts, t.Status.URL = hosts, tenantURL(p.PublicURL, hosts)
		t.Status.GatewayURL, t.Status.Runtimes = p.GatewayURL, p.Runtimes
		if !p.Console {
			t.Status.Summary = lodgev1.TenantSummary{} // nothing keeps it true any more
		}
		setProvisioned(t, result)
		setPlanApplied(t, tenant, errors.Join(result.resources, result.policy))
		setCallsAllowed(t, tenant.Plan)
		if inactive != nil {
			status.SetProblem(t, inactive)
			return
		}
		chain := condition(t, lodgev1.ConditionProvisioned)
		status.Set(t, lodgev1.ConditionReady, chain.Status, chain.Reason, chain.Message)
	})
	if !provisioned(report) && provisioned(after) {
		p.metrics.onboarding.Observe(time.Since(p.started).Seconds())
		p.Log.InfoContext(ctx, "onboarded", "tenant", p.namespace, "source", tenant.Source, "plan", tenant.Plan.Name)
	}
	plan := condition(after, lodgev1.ConditionPlanApplied)
	// Without a default plan the built-in limits apply, which is no cause for an Event in every tenant.
	expected := plan.Reason == lodgev1.ReasonPlanNotFound && tenant.PlanName == p.Directory.Rules.DefaultPlan
	if plan.Status == metav1.ConditionFalse && !expected && plan.Message != condition(report, lodgev1.ConditionPlanApplied).Message {
		p.Status.Events.Event(after, corev1.EventTypeWarning, plan.Reason, plan.Message)
	}
	return err
}

// setProvisioned takes a working tenant out of service only for a broken link. An
// outage does not, nor does a mistake in a plan, whose last quota stays in force, nor a fault in the console's grant.
func setProvisioned(t *lodgev1.Tenant, result outcome) {
	switch err := errors.Join(result.chain, result.resources, result.console); {
	case err == nil:
		status.Set(t, lodgev1.ConditionProvisioned, metav1.ConditionTrue, lodgev1.ReasonOnboarded, "the grants are in place and proved")
	case !provisioned(t) || isFault(result.chain):
		why := explain(err)
		status.Set(t, lodgev1.ConditionProvisioned, metav1.ConditionFalse, why.Reason, why.Detail)
	}
}

func setPlanApplied(t *lodgev1.Tenant, tenant membership.Tenant, unapplied error) {
	switch {
	case unapplied != nil:
		why := explain(unapplied)
		status.Set(t, lodgev1.ConditionPlanApplied, metav1.ConditionFalse, why.Reason, why.Detail)
	case tenant.Plan.Deleted:
		status.Set(t, lodgev1.ConditionPlanApplied, metav1.ConditionFalse, lodgev1.ReasonPlanDeleted,
			fmt.Sprintf("TenantPlan %q was deleted, so the tenant keeps the terms that it last had", tenant.Plan.Name))
	case tenant.Plan.Name != tenant.PlanName:
		instead := "the built-in limits apply"
		if tenant.Plan.Name != "" {
			instead = fmt.Sprintf("the default plan %q applies", tenant.Plan.Name)
		}
		status.Set(t, lodgev1.ConditionPlanApplied, metav1.ConditionFalse, lodgev1.ReasonPlanNotFound,
			fmt.Sprintf("TenantPlan %.253q does not exist, so %s", tenant.PlanName, instead))
	default:
		status.Set(t, lodgev1.ConditionPlanApplied, metav1.ConditionTrue, lodgev1.ReasonPlanApplied, "")
	}
}

func setCallsAllowed(t *lodgev1.Tenant, plan membership.Plan) {
	if why := plan.Closed(); why != nil {
		status.Set(t, lodgev1.ConditionCallsAllowed, metav1.ConditionFalse, why.Reason, why.Detail)
	} else {
		meta.RemoveStatusCondition(&t.Status.Conditions, lodgev1.ConditionCallsAllowed)
	}
}

func (p *reconciliation) reportOffboarding(ctx context.Context, report *lodgev1.Tenant, state string) error {
	if report == nil {
		return nil
	}
	_, err := p.writeStatus(ctx, report, func(t *lodgev1.Tenant) {
		t.Status.Hosts, t.Status.URL = nil, ""
		status.Set(t, lodgev1.ConditionReady, metav1.ConditionFalse, lodgev1.ReasonNotATenant, "the namespace is no longer a tenant; "+state)
	})
	return err
}

// writeStatus returns the Tenant as it is stored afterwards, which is report itself if nothing was written.
func (p *reconciliation) writeStatus(ctx context.Context, report *lodgev1.Tenant, change func(*lodgev1.Tenant)) (*lodgev1.Tenant, error) {
	var after *lodgev1.Tenant
	err := status.Update(ctx, p.Status, report, func(t *lodgev1.Tenant) {
		change(t)
		after = t
	})
	if err != nil || after.ResourceVersion == report.ResourceVersion {
		return report, err
	}
	p.children.tenant.wrote(p, "patch", after)
	return after, nil
}

// warn is for a fault that no Tenant can carry. The Event stays in the tenant's namespace.
func (p *reconciliation) warn(report *lodgev1.Tenant, why *problem.Problem) {
	p.Status.Events.Event(report, corev1.EventTypeWarning, why.Reason, why.Detail)
}

func provisioned(t *lodgev1.Tenant) bool {
	return meta.IsStatusConditionTrue(t.Status.Conditions, lodgev1.ConditionProvisioned)
}

func condition(t *lodgev1.Tenant, conditionType string) metav1.Condition {
	if found := meta.FindStatusCondition(t.Status.Conditions, conditionType); found != nil {
		return *found
	}
	return metav1.Condition{}
}
