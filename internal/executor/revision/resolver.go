package revision

import (
	"context"
	"errors"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/mesh"
)

// ErrOnboarding means that the tenant's grants are on their way. Calls should wait.
var ErrOnboarding = errors.New("the tenant is being onboarded")

// Resolver follows a Function's references.
type Resolver struct {
	Tenants      kube.View[*lodgev1.Tenant]
	Environments kube.View[*fissionv1.Environment]
	Packages     kube.View[*fissionv1.Package]
	// Runtimes are the install's images, which an Environment may follow.
	Runtimes map[string]lodgev1.RuntimeImages
	// API reads what no cache holds: Secrets, ConfigMaps and large literals.
	API client.Reader
	// Core is a client of the core API group, for the versions of Secrets and ConfigMaps.
	Core rest.Interface
	// Key keys revision ids; StorageKey signs tickets for StorageURL.
	Key, StorageKey mesh.Key
	StorageURL      string
	// InternalURL is where pods call functions by name.
	InternalURL string

	configs configs
	digests poolDigests
}

// Resolve returns fn's revision. An error that is a [problem.Problem] is for the
// tenant to mend; any other is an outage.
func (r *Resolver) Resolve(ctx context.Context, fn *fissionv1.Function, plan membership.Plan) (*Revision, error) {
	return r.resolve(ctx, fn, plan, nil)
}

// ResolveOn is [Resolver.Resolve] on an earlier image of the runtime that fn follows.
// It takes the catalogue's if image is nil, is another runtime's, or is no longer allowed by the plan.
func (r *Resolver) ResolveOn(ctx context.Context, fn *fissionv1.Function, plan membership.Plan, image *fissionv1.RuntimeImage) (*Revision, error) {
	rev, err := r.resolve(ctx, fn, plan, image)
	if p := problem.As(err); p != nil && p.Reason == lodgev1.ReasonImageNotAllowed {
		return r.Resolve(ctx, fn, plan)
	}
	return rev, err
}

func (r *Resolver) resolve(ctx context.Context, fn *fissionv1.Function, plan membership.Plan, image *fissionv1.RuntimeImage) (*Revision, error) {
	if err := r.Provisioned(fn.Namespace); err != nil {
		return nil, err
	}
	found, p := references.Follow(fn, references.Objects{Environment: r.Environments.Get, Package: r.Packages.Get})
	if p != nil {
		return nil, p
	}
	rev := &Revision{Function: fn, Runtime: runtimes.Followed(found.Environment, r.Runtimes), archive: found.Archive}
	installed := r.Runtimes
	if rev.Former = runtimes.Behind(image, rev.Runtime); rev.Former {
		rev.Runtime = image
		installed = map[string]lodgev1.RuntimeImages{image.Name: {Image: image.Image, Native: image.Native}}
	}
	if rev.Environment, p = runtimes.Effective(found.Environment, installed); p != nil {
		return nil, p
	}
	if found.Package != nil {
		rev.pkg = client.ObjectKeyFromObject(found.Package)
	}
	// The pod comes first, because a forbidden image ends warm pods, and other faults do not.
	var err error
	if rev.Template, err = r.template(ctx, rev, plan); err != nil {
		return nil, err
	}
	if p = r.lostCode(rev); p != nil {
		return nil, p
	}
	config, configBytes, err := r.configs.digestOf(ctx, r.reader(), fn)
	if err != nil {
		return nil, err
	}
	if err := r.configure(ctx, rev, installed); err != nil {
		return nil, err
	}
	rev.identify(r.Key, config)
	r.share(rev, plan, configBytes)
	return rev, nil
}

func (r *Resolver) reader() configReader { return configReader{r.API, r.Core} }

// Provisioned returns nil once an active tenant's grants have been proved.
func (r *Resolver) Provisioned(namespace string) error {
	tenant, ok := r.Tenants.Get(namespace, namespace)
	if !ok {
		return ErrOnboarding
	}
	switch ready := status.Ready(tenant); {
	case ready.Status == metav1.ConditionTrue:
		return nil
	// The caller knows that the tenant is active, so these two are out of date.
	case ready.Status != metav1.ConditionFalse, ready.Reason == lodgev1.ReasonSuspended, ready.Reason == lodgev1.ReasonNotATenant:
		return ErrOnboarding
	default:
		return unavailable(lodgev1.ReasonTenantNotReady, "the tenant is not ready: %s", ready.Message)
	}
}

func broken(reason, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusInternalServerError, reason, format, args...)
}

func unavailable(reason, format string, args ...any) *problem.Problem {
	p := problem.New(http.StatusServiceUnavailable, reason, format, args...)
	p.RetryAfter = 5
	return p
}
