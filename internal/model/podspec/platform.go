package podspec

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AnnotationSafeToEvict lets the cluster autoscaler remove the node of a pod that has an emptyDir.
const AnnotationSafeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict"

// Platform is what the cluster needs of every pod that Lodge makes. No digest of a revision sees it.
type Platform struct {
	// OpenShift gives each namespace its own range of users, and refuses any other.
	OpenShift bool
	// PullSecrets are names of Secrets in the pod's own namespace.
	PullSecrets []string
	// Proxy is the URL through which archives and dependencies are downloaded, but from the hosts in NoProxy.
	Proxy   string
	NoProxy []string
}

// adapt has the cluster admit a pod, pull its images, and take its node away.
func (p Platform) adapt(meta *metav1.ObjectMeta, spec *corev1.PodSpec) {
	// These cannot be reserved like the others, since revisions that have them would get new ids.
	maps.DeleteFunc(meta.Annotations, pinsNode)
	maps.DeleteFunc(meta.Labels, pinsNode)
	metav1.SetMetaDataAnnotation(meta, AnnotationSafeToEvict, "true")

	for _, name := range p.PullSecrets {
		if secret := (corev1.LocalObjectReference{Name: name}); !slices.Contains(spec.ImagePullSecrets, secret) {
			spec.ImagePullSecrets = append(spec.ImagePullSecrets, secret)
		}
	}
	if p.OpenShift {
		for _, container := range containers(spec) {
			security := container.SecurityContext
			security.RunAsUser, security.RunAsGroup = unlessDefaultID(security.RunAsUser), unlessDefaultID(security.RunAsGroup)
		}
	}
}

// pinsNode reports whether a key is one by which a pod tells an autoscaler to keep its node.
func pinsNode(key, _ string) bool {
	return hasAnyPrefix(key, "karpenter.sh/", "autoscaling.cast.ai/", "spotinst.io/")
}

func unlessDefaultID(id *int64) *int64 {
	if id != nil && *id == nonRootUser {
		return nil
	}
	return id
}

// setProxy uses both spellings, since tools differ in which they read. A container that has a proxy of its own keeps it.
func (p Platform) setProxy(container *corev1.Container) {
	namesProxy := func(v corev1.EnvVar) bool {
		return strings.EqualFold(v.Name, "HTTP_PROXY") || strings.EqualFold(v.Name, "HTTPS_PROXY")
	}
	if p.Proxy == "" || slices.ContainsFunc(container.Env, namesProxy) {
		return
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		setEnv(container, name, p.Proxy)
	}
	ownExceptions := hasVariable(container.Env, "NO_PROXY") || hasVariable(container.Env, "no_proxy")
	if len(p.NoProxy) > 0 && !ownExceptions {
		setEnv(container, "NO_PROXY", strings.Join(p.NoProxy, ","))
		setEnv(container, "no_proxy", strings.Join(p.NoProxy, ","))
	}
}
