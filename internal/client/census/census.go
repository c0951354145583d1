// Package census tells which functions are on which image of the install's runtimes.
package census

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// State is how a function stands to its runtime's image.
type State string

// The states.
const (
	// Current functions are on the catalogue's image.
	Current State = "Current"
	// Moving functions have pods on an earlier image, and wait for their turn or are having it.
	Moving State = "Moving"
	// Idle functions have no pod, and move with their next call.
	Idle State = "Idle"
	// Held functions have failed on the catalogue's image, or cannot run their spec at all.
	Held State = "Held"
	// Pinned functions are in an Environment that names its own image.
	Pinned State = "Pinned"
)

// Image is one image of one runtime, and who is on it. Runtime is empty for images that follow none.
type Image struct {
	Runtime string `json:"runtime,omitempty"`
	Image   string `json:"image"`
	// Offered is true for the image that the catalogue has now.
	Offered   bool       `json:"offered"`
	Tenants   int        `json:"tenants"`
	Functions []Function `json:"functions"`
}

// Function is a Function, or a version that has pods or has failed.
type Function struct {
	Tenant string `json:"tenant"`
	Name   string `json:"name"`
	State  State  `json:"state"`
	// Why says what keeps it from the catalogue's image, or from being ready on it.
	Why string `json:"why,omitempty"`
}

// Count returns how many functions are in a state.
func (i Image) Count(state State) (n int) {
	for _, fn := range i.Functions {
		if fn.State == state {
			n++
		}
	}
	return n
}

type objects struct {
	tenants      lodgev1.TenantList
	environments fissionv1.EnvironmentList
	functions    fissionv1.FunctionList
	versions     fissionv1.FunctionVersionList
}

// Take reads one tenant, or all if namespace is empty. Each runtime's offered image comes before its others.
func Take(ctx context.Context, api client.Reader, namespace string) ([]Image, error) {
	var all objects
	for _, list := range []client.ObjectList{&all.tenants, &all.environments, &all.functions, &all.versions} {
		if err := api.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
	}
	if namespace != "" && len(all.tenants.Items) == 0 {
		return nil, fmt.Errorf("namespace %q is not a tenant", namespace)
	}
	return all.images(), nil
}

type place struct{ runtime, image string }

func (o *objects) images() []Image {
	// The executor tells each tenant the catalogue.
	catalogues, found := map[string]map[string]lodgev1.RuntimeImages{}, map[place]*Image{}
	at := func(p place) *Image {
		if found[p] == nil {
			found[p] = &Image{Runtime: p.runtime, Image: p.image, Functions: []Function{}}
		}
		return found[p]
	}
	for _, tenant := range o.tenants.Items {
		catalogues[tenant.Namespace] = tenant.Status.Runtimes
		for name, images := range tenant.Status.Runtimes {
			at(place{name, images.Image}).Offered = true
		}
	}
	environments := map[client.ObjectKey]*fissionv1.Environment{}
	for i := range o.environments.Items {
		environments[client.ObjectKeyFromObject(&o.environments.Items[i])] = &o.environments.Items[i]
	}
	add := func(obj client.Object, spec *fissionv1.FunctionSpec, status *fissionv1.FunctionStatus) {
		catalogue, isTenant := catalogues[obj.GetNamespace()]
		env := environments[client.ObjectKey{Namespace: obj.GetNamespace(), Name: spec.Environment.Name}]
		if !isTenant || env == nil || spec.Executor() == fissionv1.ExecutorContainer {
			return
		}
		where, state, why := locate(env, status, catalogue)
		at(where).Functions = append(at(where).Functions, Function{obj.GetNamespace(), obj.GetName(), state, why})
	}
	for i := range o.functions.Items {
		fn := &o.functions.Items[i]
		add(fn, &fn.Spec, &fn.Status)
	}
	for i := range o.versions.Items {
		if v := &o.versions.Items[i]; v.Status.Pods > 0 || v.Status.FailedRevision != "" {
			add(v, &v.Spec.Snapshot, &v.Status)
		}
	}
	return sorted(slices.Collect(maps.Values(found)))
}

func locate(env *fissionv1.Environment, status *fissionv1.FunctionStatus, catalogue map[string]lodgev1.RuntimeImages) (place, State, string) {
	name, follows := env.Annotations[lodgev1.AnnotationRuntime]
	if overlay := env.Spec.Runtime.Container; overlay != nil && overlay.Image != "" {
		return place{image: overlay.Image}, Pinned, fmt.Sprintf("Environment %q names an image in spec.runtime.container", env.Name)
	}
	if !follows {
		return place{image: env.Spec.Runtime.Image}, Pinned, fmt.Sprintf("Environment %q has no annotation %s", env.Name, lodgev1.AnnotationRuntime)
	}
	offered := place{name, catalogue[name].Image}
	on := offered
	if status.Runtime != nil {
		on = place{status.Runtime.Name, status.Runtime.Image}
	}
	held := meta.FindStatusCondition(status.Conditions, lodgev1.ConditionRuntimeCurrent)
	ready := meta.FindStatusCondition(status.Conditions, lodgev1.ConditionReady)
	pool := meta.FindStatusCondition(env.Status.Conditions, lodgev1.ConditionReady)
	var trouble string
	if ready != nil && ready.Status == metav1.ConditionFalse {
		trouble = "it is not ready: " + ready.Message
	}
	switch {
	case offered.image == "":
		return on, Held, fmt.Sprintf("this install offers no runtime %.64q", name)
	case on == offered:
		return on, Current, trouble
	case held != nil:
		return on, Held, held.Message
	case pool != nil && pool.Reason == lodgev1.ReasonImageNotAllowed:
		return on, Held, pool.Message
	case trouble != "":
		return on, Held, trouble
	case status.Pods > 0:
		return on, Moving, "it moves in its turn"
	default:
		return on, Idle, "it moves with its next call"
	}
}

func sorted(found []*Image) []Image {
	images := make([]Image, 0, len(found))
	for _, image := range found {
		slices.SortFunc(image.Functions, func(a, b Function) int { return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Name, b.Name)) })
		image.Tenants = len(slices.CompactFunc(slices.Clone(image.Functions), func(a, b Function) bool { return a.Tenant == b.Tenant }))
		images = append(images, *image)
	}
	first := func(a, b bool) int {
		switch {
		case a == b:
			return 0
		case a:
			return -1
		default:
			return 1
		}
	}
	slices.SortFunc(images, func(a, b Image) int {
		return cmp.Or(first(a.Runtime != "", b.Runtime != ""), cmp.Compare(a.Runtime, b.Runtime), first(a.Offered, b.Offered), cmp.Compare(a.Image, b.Image))
	})
	return images
}
