package kube

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Kind is one of the kinds that Lodge's CRDs define.
type Kind struct {
	schema.GroupVersionKind
	// Resource is its name in URLs and roles, such as "functions".
	Resource string
	// Object and List are empty, and the caller's own.
	Object client.Object
	List   client.ObjectList
}

// TenantKinds are the kinds that tenants write, each after those that it refers to. A
// kind listed here is cached, watched, in the executor's rights, and examined by the doctor.
func TenantKinds() []Kind {
	fission := fissionv1.GroupVersion()
	return []Kind{
		kind(fission, &fissionv1.Environment{}, &fissionv1.EnvironmentList{}),
		kind(fission, &fissionv1.Package{}, &fissionv1.PackageList{}),
		kind(fission, &fissionv1.Function{}, &fissionv1.FunctionList{}),
		kind(fission, &fissionv1.FunctionVersion{}, &fissionv1.FunctionVersionList{}),
		kind(fission, &fissionv1.FunctionAlias{}, &fissionv1.FunctionAliasList{}),
		kind(fission, &fissionv1.HTTPTrigger{}, &fissionv1.HTTPTriggerList{}),
		kind(fission, &fissionv1.TimeTrigger{}, &fissionv1.TimeTriggerList{}),
		kind(fission, &fissionv1.KubernetesWatchTrigger{}, &fissionv1.KubernetesWatchTriggerList{}),
		kind(fission, &fissionv1.MessageQueueTrigger{}, &fissionv1.MessageQueueTriggerList{}),
		kind(fission, &fissionv1.CanaryConfig{}, &fissionv1.CanaryConfigList{}),
		kind(fission, &fissionv1.Workflow{}, &fissionv1.WorkflowList{}),
	}
}

// Kinds are the [TenantKinds], and those that only the operator and Lodge write.
func Kinds() []Kind {
	lodge := lodgev1.GroupVersion()
	return append(TenantKinds(),
		kind(lodge, &lodgev1.Tenant{}, &lodgev1.TenantList{}),
		kind(lodge, &lodgev1.TenantPlan{}, &lodgev1.TenantPlanList{}),
	)
}

// kind names a kind after its Go type, as the scheme does.
func kind(group schema.GroupVersion, obj client.Object, list client.ObjectList) Kind {
	gvk := group.WithKind(reflect.TypeOf(obj).Elem().Name())
	plural, _ := meta.UnsafeGuessKindToResource(gvk) // a test compares it with the CRD's
	return Kind{GroupVersionKind: gvk, Resource: plural.Resource, Object: obj, List: list}
}
