package doctor

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/podspec"
)

const (
	linkQueues     = "queues"
	linkConnectors = "connectors"
)

// platform examines what serves all tenants, beyond the servers. Nothing that a tenant writes is a fault here.
func (e *exam) platform(ctx context.Context) {
	e.databaseUsers()
	e.connectors(ctx)
	if plans := read[*lodgev1.TenantPlan](ctx, e, &lodgev1.TenantPlanList{}); plans != nil {
		for _, plan := range plans[""] {
			e.plan(ctx, plan)
		}
		e.openness(plans[""])
	}
	if e.executor != nil {
		e.placement(ctx)
	}
	if e.Platform {
		e.onboardings(ctx)
	}
}

// databaseUsers says what the state of the database means for queues and for the console, whose pods are ready without it.
func (e *exam) databaseUsers() {
	if e.databaseState == nil {
		return
	}
	queues, why := subject{link: linkQueues}, e.databaseState.Problem
	verdict := Fault
	switch {
	case why == nil && e.everywhere.toCalls != nil:
		e.add(queues, Fault, ReasonComponentDown, "asynchronous calls and events wait, since no router runs").Remedy = e.everywhere.toCalls.Remedy
	case why == nil:
		e.ok(queues, "storage has a database to keep them in, and a router to deliver through")
	case why.Reason == lodgev1.ReasonDatabaseOff:
		verdict = Warning
		e.add(queues, Skipped, "", "asynchronous calls and topics are off, since there is no database")
	default:
		e.add(queues, Fault, why.Reason, "asynchronous calls and events are neither taken nor delivered without the database")
	}
	if why != nil && e.console.enabled {
		e.add(subject{link: linkComponent, name: console}, verdict, why.Reason, "nobody can sign in, since tokens are kept in the database")
	}
}

// connectors finds those that do not run. A tenant's load can exhaust its own, so only an image that cannot be pulled is a fault.
func (e *exam) connectors(ctx context.Context) {
	pods := read[*corev1.Pod](ctx, e, &corev1.PodList{}, client.MatchingLabels{lodgev1.LabelRole: lodgev1.RoleConnector})
	if pods == nil {
		return
	}
	well := 0
	for _, namespace := range slices.Sorted(maps.Keys(pods)) {
		for _, pod := range pods[namespace] {
			fault, verdict := podspec.Fault(pod), Warning
			if fault == nil {
				well++
				continue
			}
			if fault.Reason == lodgev1.ReasonImagePullFailed {
				verdict = Fault
			}
			e.problem(subject{linkConnectors, namespace, pod.Name}, verdict, fault).Remedy =
				"See `kubectl describe pod " + pod.Name + " -n " + namespace + "`. If Lodge's image needs a login, set the chart's `image.tenantPullSecrets`."
		}
	}
	e.ok(subject{link: linkConnectors}, "%d have nothing amiss", well)
}

func (e *exam) plan(ctx context.Context, plan *lodgev1.TenantPlan) {
	about := subject{link: "TenantPlan", name: plan.Name}
	if ready := status.Ready(plan); ready.Status == metav1.ConditionFalse {
		e.add(about, Fault, ready.Reason, "%s", ready.Message)
	}
	if plan.Spec.SharedSpares && !e.hasSharedNamespace(ctx) {
		e.add(about, Warning, ReasonNotInstalled, "it asks for shared spares, and the install has no namespace for them").Remedy =
			"Set the chart's `executor.sharedSpareBudget` above 0."
	}
	e.pools(plan, plan.Name)
}

// onboardings finds the tenants that Lodge has failed to set up, which no tenant can cause or mend.
func (e *exam) onboardings(ctx context.Context) {
	reports := read[*lodgev1.Tenant](ctx, e, &lodgev1.TenantList{})
	if reports == nil {
		return
	}
	well := 0
	for _, namespace := range slices.Sorted(maps.Keys(reports)) {
		report, ok := reports.get(namespace, namespace)
		if !ok || status.Ready(report).Reason == lodgev1.ReasonNotATenant {
			continue
		}
		provisioned := meta.FindStatusCondition(report.Status.Conditions, lodgev1.ConditionProvisioned)
		applied := meta.FindStatusCondition(report.Status.Conditions, lodgev1.ConditionPlanApplied)
		switch {
		case provisioned == nil: // it is being set up
		case provisioned.Status != metav1.ConditionTrue:
			e.add(subject{link: "Tenant", namespace: namespace}, Fault, provisioned.Reason, "%s", provisioned.Message)
		case applied != nil && applied.Reason == lodgev1.ReasonPlanDeleted:
			e.add(subject{link: linkPlan, namespace: namespace}, Warning, applied.Reason, "%s", applied.Message)
		default:
			well++
		}
	}
	e.ok(subject{link: "Tenant"}, "%d are set up; for their own objects, run: lodge doctor", well)
}
