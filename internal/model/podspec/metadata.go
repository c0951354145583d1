package podspec

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func environmentLabels(env *fissionv1.Environment) map[string]string {
	return map[string]string{
		fissionv1.LabelEnvironmentName:      env.Name,
		fissionv1.LabelEnvironmentNamespace: env.Namespace,
		fissionv1.LabelEnvironmentUID:       string(env.UID),
	}
}

// metadata is Lodge's labels over what may be copied from the tenant's objects.
func metadata(labels map[string]string, owners []metav1.Object) metav1.ObjectMeta {
	var meta metav1.ObjectMeta
	for _, owner := range owners {
		for key, value := range owner.GetLabels() {
			if !reserved(key, value) {
				metav1.SetMetaDataLabel(&meta, key, value)
			}
		}
		for key, value := range owner.GetAnnotations() {
			if !reserved(key, value) {
				metav1.SetMetaDataAnnotation(&meta, key, value)
			}
		}
	}
	if meta.Labels == nil {
		meta.Labels = map[string]string{}
	}
	maps.Copy(meta.Labels, labels)
	return meta
}

// reserved reports whether a label or annotation means something, on a pod, to
// Lodge, Fission's CLI, Kubernetes, or a well-known plug-in that grants an
// identity, a network or a runtime setting.
func reserved(key, value string) bool {
	domain, name, qualified := strings.Cut(strings.ToLower(key), "/")
	if hasAnyPrefix(domain, "io.kubernetes.", "io.containerd.", "io.katacontainers.", "io.cri-containerd.", "dev.gvisor.", "run.oci.", "org.systemd.") {
		return true
	}
	if !qualified {
		return reservedName(key, value)
	}
	switch {
	case domain == "app.kubernetes.io":
		return false
	case domain == "sidecar.istio.io" && name == "inject", domain == "linkerd.io" && name == "inject":
		return false
	}
	for _, owner := range []string{
		"lodge.dev", "fission.io", "kubernetes.io", "k8s.io", "cncf.io", "cri-o.io", "openshift.io",
		"projectcalico.org", "cilium.io", "antrea.io", "ovn.org", "istio.io", "linkerd.io",
		"amazonaws.com", "gke.io", "azure.workload.identity", "hashicorp.com", "spiffe.io",
	} {
		if domain == owner || strings.HasSuffix(domain, "."+owner) {
			return true
		}
	}
	return false
}

func reservedName(key, value string) bool {
	switch key {
	case fissionv1.LabelExecutorType, fissionv1.LabelManaged,
		fissionv1.LabelEnvironmentName, fissionv1.LabelEnvironmentNamespace, fissionv1.LabelEnvironmentUID,
		fissionv1.LabelFunctionName, fissionv1.LabelFunctionNamespace, fissionv1.LabelFunctionUID,
		"pod-template-hash", "aadpodidbinding":
		return true
	case "application":
		// Fission's CLI port-forwards to a pod with such a label, in any namespace.
		return strings.HasPrefix(value, "fission-")
	default:
		return false
	}
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
