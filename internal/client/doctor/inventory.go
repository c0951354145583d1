package doctor

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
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

// lookup returns get, or nil if the kind could not be read.
func (s shelf[T]) lookup() func(namespace, name string) (T, bool) {
	if s == nil {
		return nil
	}
	return s.get
}

// inventory is read with one list for each kind, however many tenants there are.
type inventory struct {
	// kinds has all that tenants write. Those that others refer to follow by themselves.
	kinds        []kindShelf
	environments shelf[*fissionv1.Environment]
	packages     shelf[*fissionv1.Package]
	functions    shelf[*fissionv1.Function]
	versions     shelf[*fissionv1.FunctionVersion]
	queues       shelf[*fissionv1.MessageQueueTrigger]

	tenants  shelf[*lodgev1.Tenant]
	plans    shelf[*lodgev1.TenantPlan]
	bindings shelf[*rbacv1.RoleBinding]
	quotas   shelf[*corev1.ResourceQuota]
	pods     shelf[*corev1.Pod]
}

type kindShelf struct {
	name  string
	empty client.Object
	shelf shelf[status.Object]
}

// readObjects reads the kinds that tenants write.
func (e *exam) readObjects(ctx context.Context) *inventory {
	var kinds []kindShelf
	for _, kind := range kube.TenantKinds() {
		kinds = append(kinds, kindShelf{kind.Kind, kind.Object, read[status.Object](ctx, e, kind.List, client.InNamespace(e.Namespace))})
	}
	return newInventory(kinds)
}

func newInventory(kinds []kindShelf) *inventory {
	return &inventory{
		kinds:        kinds,
		environments: shelfOf[*fissionv1.Environment](kinds),
		packages:     shelfOf[*fissionv1.Package](kinds),
		functions:    shelfOf[*fissionv1.Function](kinds),
		versions:     shelfOf[*fissionv1.FunctionVersion](kinds),
		queues:       shelfOf[*fissionv1.MessageQueueTrigger](kinds),
	}
}

func shelfOf[T client.Object](kinds []kindShelf) shelf[T] {
	for _, kind := range kinds {
		if _, ok := kind.empty.(T); !ok || kind.shelf == nil {
			continue
		}
		typed := shelf[T]{}
		for namespace, objects := range kind.shelf {
			for _, obj := range objects {
				one, _ := obj.(T)
				typed[namespace] = append(typed[namespace], one)
			}
		}
		return typed
	}
	return nil
}

// readTenancy adds what Lodge keeps and runs in tenants, and what limits them.
func (e *exam) readTenancy(ctx context.Context, inv *inventory) {
	e.readOwnTenancy(ctx, inv)
	inv.plans = read[*lodgev1.TenantPlan](ctx, e, &lodgev1.TenantPlanList{})
	inv.bindings = read[*rbacv1.RoleBinding](ctx, e, &rbacv1.RoleBindingList{}, client.InNamespace(e.Namespace), client.HasLabels{lodgev1.LabelRole})
}

// readOwnTenancy adds the part of that which is a tenant's to see.
func (e *exam) readOwnTenancy(ctx context.Context, inv *inventory) {
	in := client.InNamespace(e.Namespace)
	inv.tenants = read[*lodgev1.Tenant](ctx, e, &lodgev1.TenantList{}, in)
	inv.quotas = read[*corev1.ResourceQuota](ctx, e, &corev1.ResourceQuotaList{}, in)
	inv.pods = read[*corev1.Pod](ctx, e, &corev1.PodList{}, in, client.HasLabels{lodgev1.LabelRole})
}

// holdsObjects reports whether someone meant a namespace to run functions.
func (inv *inventory) holdsObjects(namespace string) bool {
	return slices.ContainsFunc(inv.kinds, func(kind kindShelf) bool { return len(kind.shelf[namespace]) > 0 })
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
		if meta.IsNoMatchError(err) {
			// Fission 1.22 lacks the newer kinds. Where Lodge runs, identify has seen them all.
			return found
		}
		if err != nil {
			kind := strings.TrimSuffix(e.kindOf(empty), "List")
			e.unread(subject{link: kind}, "list the objects of kind "+kind, err)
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
