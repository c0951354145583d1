// Package summary counts each tenant's objects into its Tenant, since the console may not list them cluster-wide.
//
// A summary has nothing of pods or calls, and is worked out from caches. So it is written
// only when a tenant's objects come, go, break or recover, and a restart writes nothing.
package summary

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

// ofFunctions returns the part of a summary that is about functions.
func ofFunctions(functions []*fissionv1.Function, building func(*fissionv1.Function) bool) lodgev1.TenantSummary {
	summary := lodgev1.TenantSummary{Functions: int32(len(functions))}
	for _, fn := range functions {
		reason := fault(fn)
		awaitsBuild := reason == lodgev1.ReasonPackageNotReady && building(fn)
		if reason == "" || awaitsBuild {
			continue
		}
		summary.BrokenFunctions++
		if summary.FirstBroken == "" || fn.Name < summary.FirstBroken {
			summary.FirstBroken, summary.FirstBrokenReason = fn.Name, reason
		}
	}
	return summary
}

// fault returns why a function is not ready, unless the cause is its tenant's standing.
func fault(fn *fissionv1.Function) (reason string) {
	ready := status.Ready(fn)
	switch ready.Reason {
	case lodgev1.ReasonNotATenant, lodgev1.ReasonTenantNotReady, lodgev1.ReasonSuspended:
		return ""
	}
	if ready.Status != metav1.ConditionFalse {
		return ""
	}
	return ready.Reason
}

// beingBuilt is also true of a Package that has no status yet.
func beingBuilt(pkg *fissionv1.Package) bool {
	reason := status.Ready(pkg).Reason
	return reason == "" || reason == lodgev1.ReasonBuilding || reason == lodgev1.ReasonBuildQueued
}
