package catalog

import (
	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Trim leaves of a version, an alias or a Tenant what a router reads, since there are many
// even where nothing is called. It is for a cache that serves nothing but the table.
func Trim(obj any) {
	switch o := obj.(type) {
	case *fissionv1.FunctionVersion:
		snapshot := fissionv1.FunctionSpec{
			FunctionTimeout: o.Spec.Snapshot.FunctionTimeout, Streaming: o.Spec.Snapshot.Streaming, Invocation: o.Spec.Snapshot.Invocation,
		}
		snapshot.InvokeStrategy.ExecutionStrategy.ExecutorType = o.Spec.Snapshot.Executor()
		o.Labels, o.Annotations, o.OwnerReferences = nil, nil, nil
		o.Spec = fissionv1.FunctionVersionSpec{FunctionName: o.Spec.FunctionName, FunctionUID: o.Spec.FunctionUID, Snapshot: snapshot}
		o.Status = fissionv1.FunctionStatus{}
	case *lodgev1.Tenant:
		o.Labels, o.Annotations = nil, nil
		o.Status = lodgev1.TenantStatus{Hosts: o.Status.Hosts, Plan: o.Status.Plan, Terms: o.Status.Terms}
	case *fissionv1.FunctionAlias:
		o.Labels, o.Annotations = nil, nil
		o.Status = fissionv1.FunctionAliasStatus{ResolvedVersion: o.Status.ResolvedVersion}
	}
}
