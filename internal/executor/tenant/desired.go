package tenant

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/rights"
)

// policyName is that of a tenant's NetworkPolicy, ResourceQuota and LimitRange.
const policyName = "lodge"

func objectMeta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{lodgev1.LabelRole: lodgev1.RoleTenant}}
}

func tenantObject(namespace string) *lodgev1.Tenant {
	return &lodgev1.Tenant{ObjectMeta: objectMeta(namespace, namespace)}
}

func fetcherAccount(namespace string) *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: objectMeta(namespace, string(rights.Fetcher))}
}

func fetcherBinding(namespace string) *rbacv1.RoleBinding {
	return binding(objectMeta(namespace, rights.FetcherBinding), rights.FetcherRole, namespace, rights.Fetcher)
}

// executorBinding is the source of every right that the executor has inside a tenant.
func executorBinding(namespace, home string) *rbacv1.RoleBinding {
	return binding(objectMeta(namespace, rights.ExecutorBinding), rights.ExecutorRole, home, rights.Executor)
}

// consoleBinding is the same for the console.
func consoleBinding(namespace, home string) *rbacv1.RoleBinding {
	return binding(objectMeta(namespace, rights.ConsoleBinding), rights.ConsoleRole, home, rights.Console)
}

func binding(meta metav1.ObjectMeta, role, accountNamespace string, account rights.Component) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: accountNamespace, Name: string(account)}},
	}
}

// resourceQuota returns nil when the plan has nothing for it. It repeats the plan's
// limit on pods, because autoscalers and rollouts make pods without asking the executor.
func resourceQuota(namespace string, plan *lodgev1.TenantPlanSpec) *corev1.ResourceQuota {
	hard := stored(plan.Resources.Total)
	if limit := plan.Limits.Pods; limit != nil {
		if total, ok := hard[corev1.ResourcePods]; !ok || total.CmpInt64(int64(*limit)) > 0 {
			hard[corev1.ResourcePods] = *resource.NewQuantity(int64(*limit), resource.DecimalSI)
		}
	}
	if len(hard) == 0 {
		return nil
	}
	return &corev1.ResourceQuota{ObjectMeta: objectMeta(namespace, policyName), Spec: corev1.ResourceQuotaSpec{Hard: hard}}
}

// limitRange returns nil when the plan says nothing of single containers. It fills
// in what Kubernetes would, so that the stored object does not look like drift.
func limitRange(namespace string, plan lodgev1.Resources) *corev1.LimitRange {
	requests, limits := podspec.Defaults(plan)
	item := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, Max: stored(plan.Max), Default: stored(limits), DefaultRequest: stored(requests)}
	if len(item.DefaultRequest) == 0 {
		return nil
	}
	return &corev1.LimitRange{ObjectMeta: objectMeta(namespace, policyName), Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}}}
}

// stored copies a list, and rounds as the API server does.
func stored(list corev1.ResourceList) corev1.ResourceList {
	rounded := corev1.ResourceList{}
	for name, quantity := range list.DeepCopy() {
		quantity.RoundUp(resource.Milli)
		rounded[name] = quantity
	}
	return rounded
}
