package membership

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

type reservation struct{ namespace, why string }

// reservations are the namespaces that nothing makes a tenant. The chart's
// template lodge.reserved repeats them for the API server, and a test compares the two.
func (r Rules) reservations() [4]reservation {
	const kubernetes = "it is Kubernetes' own, and a tenant's functions can read every Secret of their namespace"
	return [...]reservation{
		{r.Home, "Lodge runs in it, and a tenant's functions could read Lodge's keys"},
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
