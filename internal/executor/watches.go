package executor

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// watched lists the executor's watches. Each is cluster-wide, so their number
// does not depend on the number of tenants.
func watched() []client.Object {
	return []client.Object{
		&corev1.Namespace{},
		&lodgev1.Tenant{},
		&lodgev1.TenantPlan{},
		&fissionv1.Environment{},
		&fissionv1.Package{},
		&fissionv1.Function{},
		&fissionv1.HTTPTrigger{},
		&fissionv1.TimeTrigger{},
		&fissionv1.KubernetesWatchTrigger{},
		&fissionv1.MessageQueueTrigger{},
		&fissionv1.CanaryConfig{},
		// Of these, only objects with Lodge's label.
		&corev1.Pod{},
		&appsv1.Deployment{},
		&autoscalingv2.HorizontalPodAutoscaler{},
		&corev1.ServiceAccount{},
		&rbacv1.RoleBinding{},
		&networkingv1.NetworkPolicy{},
		&corev1.ResourceQuota{},
		&corev1.LimitRange{},
	}
}
