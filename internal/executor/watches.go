package executor

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
)

// watched lists the executor's watches. Each is cluster-wide, so their number
// does not depend on the number of tenants.
func watched() []client.Object {
	kinds := []client.Object{&corev1.Namespace{}}
	for _, kind := range kube.Kinds() {
		kinds = append(kinds, kind.Object)
	}
	return append(kinds,
		// Of these, only objects with Lodge's label.
		&corev1.Pod{},
		&appsv1.Deployment{},
		&autoscalingv2.HorizontalPodAutoscaler{},
		&corev1.ServiceAccount{},
		&rbacv1.RoleBinding{},
		&networkingv1.NetworkPolicy{},
		&corev1.ResourceQuota{},
		&corev1.LimitRange{},
	)
}
