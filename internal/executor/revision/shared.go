package revision

import (
	"context"
	"fmt"
	"maps"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// WhyUnshared says why an effective Environment's functions cannot take shared spares, if they cannot.
func (r *Resolver) WhyUnshared(env *fissionv1.Environment) string {
	if !runtimes.Offered(env.Spec.Runtime.Image, r.Runtimes) {
		return fmt.Sprintf("the image %s is not one of this install's runtimes, and so has no shared spares", env.Spec.Runtime.Image)
	}
	if field := podspec.Unshareable(env); field != "" {
		return "a shared spare cannot honour " + field
	}
	return ""
}

// share settles whether rev can take shared spares. That is outside its id: it runs alike on either kind of pod.
func (r *Resolver) share(rev *Revision, plan membership.Plan, objectBytes int) {
	switch {
	case !plan.Spec.SharedSpares, !rev.Pooled(), rev.Former, r.WhyUnshared(rev.Environment) != "":
	case podspec.AsksOwnPod(rev.Function):
		rev.Unshared = "the annotation " + lodgev1.AnnotationOwnPod + " asks for pods of its own"
	case rev.OwnPods():
		rev.Unshared = "its runtime takes variables only from a pod's spec"
	case objectBytes > fetcherapi.MaxObjectBytes:
		rev.Unshared = fmt.Sprintf("its Secrets and ConfigMaps hold more than the %d MiB that a shared spare can be sent", fetcherapi.MaxObjectBytes>>20)
	default:
		rev.Shares = true
	}
}

// SharedOrder is [Resolver.Order] for a pod outside the tenant's namespace.
func (r *Resolver) SharedOrder(ctx context.Context, rev *Revision, tenant membership.Tenant) (fetcherapi.Order, error) {
	order, err := r.Order(ctx, rev)
	if err != nil {
		return order, err
	}
	order.Assignment.Tenant, order.Assignment.TenantUID = tenant.Name, string(tenant.UID)
	order.Objects, err = r.objectsOf(ctx, rev.Function)
	return order, err
}

func (r *Resolver) objectsOf(ctx context.Context, fn *fissionv1.Function) (*fetcherapi.Objects, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	objects, size := &fetcherapi.Objects{}, 0
	for _, config := range references.Configs(fn) {
		found, err := r.reader().fetch(ctx, fn.Namespace, config)
		size += found.size()
		switch {
		case err != nil:
			return nil, fmt.Errorf("read %s %q: %w", config.Kind, config.Name, err)
		case !found.exists, found.token, size > fetcherapi.MaxObjectBytes:
			return nil, fmt.Errorf("%s %q has changed a moment ago", config.Kind, config.Name) // the next Resolve says how
		}
		files := found.keys()
		maps.Copy(files, found.binary)
		if config.Kind == references.Secret {
			objects.Secrets = append(objects.Secrets, files)
		} else {
			objects.ConfigMaps = append(objects.ConfigMaps, files)
		}
	}
	return objects, nil
}
