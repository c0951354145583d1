package membership

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

type reservation struct{ namespace, why string }

// reservations are the namespaces that nothing makes a tenant. The chart's
// template lodge.reserved repeats them for the API server, and a test compares the two.
func (r Rules) reservations() [5]reservation {
	const kubernetes = "it is Kubernetes' own, and a tenant's functions can read every Secret of their namespace"
	return [...]reservation{
		{r.Home, "Lodge runs in it, and a tenant's functions could read Lodge's keys"},
		{lodgev1.SharedNamespace(r.Home), "the spares that all tenants share run in it"},
		{metav1.NamespaceSystem, kubernetes},
		{metav1.NamespacePublic, kubernetes},
		{corev1.NamespaceNodeLease, kubernetes},
	}
}

// Reserved returns why a namespace can never be a tenant, or nil if it can.
func (r Rules) Reserved(namespace string) *problem.Problem {
	for _, reserved := range r.reservations() {
		if namespace != "" && namespace == reserved.namespace {
			return problem.New(http.StatusNotFound, lodgev1.ReasonNotATenant, "namespace %q can never be a tenant: %s", namespace, reserved.why)
		}
	}
	return nil
}

// TenantOfPod returns the namespace that a pod works for: its own, or that of the tenant who has taken it as a shared
// spare, and then with that Namespace's UID. It is empty for a shared spare that nobody is known to have taken.
func (r Rules) TenantOfPod(pod metav1.Object) (namespace string, uid types.UID) {
	if pod.GetNamespace() != lodgev1.SharedNamespace(r.Home) {
		return pod.GetNamespace(), ""
	}
	labels := pod.GetLabels()
	return labels[fissionv1.LabelFunctionNamespace], types.UID(labels[lodgev1.LabelTenantUID])
}
