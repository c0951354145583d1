package doctor

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
)

const pageSize = 200

// shelf holds one kind's objects by namespace, in order of name. It is nil if they could not be read.
type shelf[T client.Object] map[string][]T

func (s shelf[T]) get(namespace, name string) (found T, ok bool) {
	for _, obj := range s[namespace] {
		if obj.GetName() == name {
			return obj, true
		}
	}
	return found, false
}

// lacks is true only if the object is known not to exist.
func (s shelf[T]) lacks(namespace, name string) bool {
	_, ok := s.get(namespace, name)
	return s != nil && !ok
}

// inventory is read with one list for each kind, however many tenants there are.
type inventory struct {
	environments shelf[*fissionv1.Environment]
	packages     shelf[*fissionv1.Package]
	functions    shelf[*fissionv1.Function]
	routes       shelf[*fissionv1.HTTPTrigger]
	timers       shelf[*fissionv1.TimeTrigger]
	watches      shelf[*fissionv1.KubernetesWatchTrigger]
	queues       shelf[*fissionv1.MessageQueueTrigger]
	canaries     shelf[*fissionv1.CanaryConfig]

	tenants  shelf[*lodgev1.Tenant]
	plans    shelf[*lodgev1.TenantPlan]
	bindings shelf[*rbacv1.RoleBinding]
	quotas   shelf[*corev1.ResourceQuota]
	pods     shelf[*corev1.Pod]
}

// readObjects reads Fission's kinds.
func (e *exam) readObjects(ctx context.Context) *inventory {
	in := client.InNamespace(e.Namespace)
	return &inventory{
		environments: read[*fissionv1.Environment](ctx, e, &fissionv1.EnvironmentList{}, in),
		packages:     read[*fissionv1.Package](ctx, e, &fissionv1.PackageList{}, in),
		functions:    read[*fissionv1.Function](ctx, e, &fissionv1.FunctionList{}, in),
		routes:       read[*fissionv1.HTTPTrigger](ctx, e, &fissionv1.HTTPTriggerList{}, in),
		timers:       read[*fissionv1.TimeTrigger](ctx, e, &fissionv1.TimeTriggerList{}, in),
		watches:      read[*fissionv1.KubernetesWatchTrigger](ctx, e, &fissionv1.KubernetesWatchTriggerList{}, in),
		queues:       read[*fissionv1.MessageQueueTrigger](ctx, e, &fissionv1.MessageQueueTriggerList{}, in),
		canaries:     read[*fissionv1.CanaryConfig](ctx, e, &fissionv1.CanaryConfigList{}, in),
	}
}

// readTenancy adds what Lodge keeps and runs in tenants, and what limits them.
func (e *exam) readTenancy(ctx context.Context, inv *inventory) {
	in, own := client.InNamespace(e.Namespace), client.HasLabels{lodgev1.LabelRole}
	inv.tenants = read[*lodgev1.Tenant](ctx, e, &lodgev1.TenantList{}, in)
	inv.plans = read[*lodgev1.TenantPlan](ctx, e, &lodgev1.TenantPlanList{})
	inv.bindings = read[*rbacv1.RoleBinding](ctx, e, &rbacv1.RoleBindingList{}, in, own)
	inv.quotas = read[*corev1.ResourceQuota](ctx, e, &corev1.ResourceQuotaList{}, in)
	inv.pods = read[*corev1.Pod](ctx, e, &corev1.PodList{}, in, own)
}

// holdsObjects reports whether someone meant a namespace to run functions.
func (inv *inventory) holdsObjects(namespace string) bool {
	return len(inv.environments[namespace])+len(inv.functions[namespace])+len(inv.routes[namespace]) > 0
}

// read lists a kind page by page, and records it if that fails.
func read[T client.Object](ctx context.Context, e *exam, empty client.ObjectList, opts ...client.ListOption) shelf[T] {
	found := shelf[T]{}
	for next := ""; ; {
		page, _ := empty.DeepCopyObject().(client.ObjectList)
		err := e.client.List(ctx, page, append(opts, client.Limit(pageSize), client.Continue(next))...)
		if err == nil {
			err = meta.EachListItem(page, func(item runtime.Object) error {
				if pkg, ok := item.(*fissionv1.Package); ok {
					code.Trim(pkg)
				}
				obj, _ := item.(T)
				found[obj.GetNamespace()] = append(found[obj.GetNamespace()], obj)
				return nil
			})
		}
		if err != nil {
			kind := strings.TrimSuffix(e.kindOf(empty), "List")
			e.unread(subject{link: kind}, "list "+kind+"s", err)
			return nil
		}
		if next = page.GetContinue(); next == "" {
			return found
		}
	}
}

func (e *exam) kindOf(obj runtime.Object) string {
	gvk, _ := e.client.GroupVersionKindFor(obj) // every kind that is read is in the scheme
	return gvk.Kind
}
