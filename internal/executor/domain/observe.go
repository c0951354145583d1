package domain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// entrance is what other controllers say of a host's way in.
type entrance struct {
	// refused is true if the API server does not take the Ingress or HTTPRoute.
	refused bool
	// unrouted and uncertified say what is missing, or are empty.
	unrouted, uncertified string
	addresses             []string
	// notAfter is the end of the certificate, if it has one.
	notAfter time.Time
}

// reported has the fields that Lodge reads in the status of an Ingress, an HTTPRoute and a Certificate.
type reported struct {
	LoadBalancer networkingv1.IngressLoadBalancerStatus `json:"loadBalancer"`
	Parents      []struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"parents"`
	Conditions []metav1.Condition `json:"conditions"`
	NotAfter   metav1.Time        `json:"notAfter"`
}

// statusOf returns the zero value, which means waiting, for an object that is missing or unreadable.
func statusOf(obj *unstructured.Unstructured) (status reported) {
	if obj == nil {
		return status
	}
	if fields, _ := obj.Object["status"].(object); runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &status) != nil {
		return reported{}
	}
	return status
}

func (e *entrance) readIngress(ingress *unstructured.Unstructured) {
	for _, point := range statusOf(ingress).LoadBalancer.Ingress {
		if address := cmp.Or(point.Hostname, point.IP); address != "" {
			e.addresses = append(e.addresses, address)
		}
	}
	if slices.Sort(e.addresses); len(e.addresses) == 0 {
		e.unrouted = "the platform's ingress controller has not given the host an address yet"
	}
}

// readRoute is content with one parent, since a Gateway's other listeners may be for other hosts.
func (e *entrance) readRoute(route *unstructured.Unstructured) {
	e.unrouted = "the platform's gateway has not accepted the host yet"
	for _, parent := range statusOf(route).Parents {
		accepted, resolved := current(route, parent.Conditions, "Accepted"), current(route, parent.Conditions, "ResolvedRefs")
		switch {
		case accepted.Status == metav1.ConditionFalse:
			e.unrouted = fmt.Sprintf("the platform's gateway does not accept the host: %.100s", accepted.Reason)
		case resolved.Status == metav1.ConditionFalse:
			e.unrouted = fmt.Sprintf("the platform's gateway does not reach the router: %.100s", resolved.Reason)
		case accepted.Status == metav1.ConditionTrue:
			e.unrouted = ""
			return
		}
	}
}

func (e *entrance) readCertificate(certificate *unstructured.Unstructured, host string) {
	if certificate == nil {
		e.uncertified = "no certificate has been requested for the host yet"
		return
	}
	status := statusOf(certificate)
	names, _, _ := unstructured.NestedStringSlice(certificate.Object, "spec", "dnsNames")
	ready, issuing := current(certificate, status.Conditions, "Ready"), current(certificate, status.Conditions, "Issuing")
	switch {
	case !slices.Contains(names, host):
		e.uncertified = "the certificate that has been requested is for other names"
	case ready.Status == metav1.ConditionTrue:
		e.notAfter = status.NotAfter.Time
	case issuing.Status == metav1.ConditionFalse:
		e.uncertified = fmt.Sprintf("the certificate could not be issued, and will be tried again: %.400s", issuing.Message)
	default:
		e.uncertified = "the certificate is being issued"
	}
}

// current returns a condition unless it is about an older generation, or the zero value.
func current(obj *unstructured.Unstructured, conditions []metav1.Condition, conditionType string) metav1.Condition {
	found := meta.FindStatusCondition(conditions, conditionType)
	if found == nil {
		return metav1.Condition{}
	}
	if found.ObservedGeneration != 0 && found.ObservedGeneration != obj.GetGeneration() {
		return metav1.Condition{}
	}
	return *found
}
