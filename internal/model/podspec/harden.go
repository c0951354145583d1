package podspec

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/model/membership"
)

// nonRootUser runs the fetcher, and under the restricted level any container that names no user.
const nonRootUser = 65532

func restricted(plan membership.Plan) bool { return plan.Spec.PodSecurity == "restricted" }

// harden fills in what a container's security context leaves open. The check has
// already refused whatever contradicts it.
func harden(container *corev1.Container, pod *corev1.PodSecurityContext, restricted bool) {
	pod = cmp.Or(pod, &corev1.PodSecurityContext{})
	container.SecurityContext = cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
	security := container.SecurityContext
	security.AllowPrivilegeEscalation = new(false)
	if security.SeccompProfile == nil {
		security.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	// With raw sockets a container could read the fetcher's traffic, which shares its network.
	drop := corev1.Capability("NET_RAW")
	if restricted {
		drop = "ALL"
		security.RunAsNonRoot = new(true)
		if security.RunAsUser == nil && pod.RunAsUser == nil {
			security.RunAsUser = new(int64(nonRootUser))
		}
	}
	security.Capabilities = cmp.Or(security.Capabilities, &corev1.Capabilities{})
	if !slices.Contains(security.Capabilities.Drop, drop) {
		security.Capabilities.Drop = append(security.Capabilities.Drop, drop)
	}
}
