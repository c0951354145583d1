package api

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

// tenantState judges a tenant's standing, and not its functions. The executor's messages
// name the platform's insides and its plans, so only the operator gets them.
func tenantState(member membership.Tenant, report *lodgev1.Tenant, planInEffect string, forOperator bool) manage.State {
	ready := status.Ready(report)
	outdated := ready.Reason == lodgev1.ReasonSuspended || ready.Reason == lodgev1.ReasonNotATenant || report.Status.Plan != member.Plan.Name
	applied := meta.FindStatusCondition(report.Status.Conditions, lodgev1.ConditionPlanApplied)
	// A tenant that asks for the default plan is well served by the built-in limits.
	mistyped := member.PlanName != planInEffect
	planAmiss := applied != nil && applied.Status == metav1.ConditionFalse
	planAmiss = planAmiss && (mistyped || applied.Reason != lodgev1.ReasonPlanNotFound)
	closed := member.Plan.Closed()

	switch {
	case member.Suspended:
		return manage.State{
			Health: manage.Suspended, Reason: lodgev1.ReasonSuspended, Message: cmp.Or(member.SuspensionReason, manage.NoReason),
		}
	case ready.Status == "":
		return manage.State{Health: manage.Pending, Reason: lodgev1.ReasonTenantNotReady, Message: "it is being set up"}
	case outdated:
		return manage.State{Health: manage.Pending, Reason: lodgev1.ReasonTenantNotReady, Message: "a change is stored, and has not taken effect yet"}
	case ready.Status != metav1.ConditionTrue && forOperator:
		return manage.State{Health: manage.Broken, Reason: ready.Reason, Message: ready.Message, Remedy: "Mend what the message names. Lodge keeps trying."}
	case ready.Status != metav1.ConditionTrue:
		return manage.State{Health: manage.Broken, Reason: ready.Reason, Message: "the platform could not set it up", Remedy: "Tell the platform's operator."}
	case closed != nil:
		return manage.State{Health: manage.Broken, Reason: closed.Reason, Message: closed.Detail, Remedy: "Change to a plan that allows calls."}
	case planAmiss && forOperator:
		return manage.State{Health: manage.Broken, Reason: applied.Reason, Message: applied.Message, Remedy: "Mend the plan, or choose another."}
	default:
		return manage.State{Health: manage.Ready}
	}
}
