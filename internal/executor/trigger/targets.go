package trigger

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
)

// Targets are the objects that a trigger can name.
type Targets struct {
	functions kube.View[*fissionv1.Function]
	versions  kube.View[*fissionv1.FunctionVersion]
	aliases   kube.View[*fissionv1.FunctionAlias]
}

// NewTargets watches them through informers.
func NewTargets(ctx context.Context, informers cache.Informers) (t Targets, err error) {
	if t.functions, err = kube.NewView(ctx, informers, &fissionv1.Function{}); err != nil {
		return t, err
	}
	if t.versions, err = kube.NewView(ctx, informers, &fissionv1.FunctionVersion{}); err != nil {
		return t, err
	}
	t.aliases, err = kube.NewView(ctx, informers, &fissionv1.FunctionAlias{})
	return t, err
}

// Check returns what a reference lacks, by the rules that routers go by.
func (t Targets) Check(namespace string, ref routing.Reference) *problem.Problem {
	fn, exists := t.functions.Get(namespace, ref.Function)
	switch {
	case !exists:
		return problem.New(http.StatusNotFound, lodgev1.ReasonFunctionNotFound, "Function %q does not exist", ref.Function)
	case !ref.Pinned():
		return nil
	}
	_, why := routing.SplitOf(fn, ref, t.In(namespace))
	return why
}

// In returns the versions and aliases of a namespace.
func (t Targets) In(namespace string) routing.Shelf { return shelf{t, namespace} }

type shelf struct {
	Targets
	namespace string
}

func (s shelf) Version(name string) *fissionv1.FunctionVersion {
	v, _ := s.versions.Get(s.namespace, name)
	return v
}

func (s shelf) Alias(name string) *fissionv1.FunctionAlias {
	alias, _ := s.aliases.Get(s.namespace, name)
	return alias
}

// TargetSource queues the objects that name a Function when it or a version of it comes or goes, or an alias of it changes.
func TargetSource[T client.Object](targets Targets, objects kube.View[T], names func(obj T, function string) bool) source.Source {
	return kube.Source(func(enqueue kube.Enqueue) error {
		changed := func(namespace, function string) {
			for _, obj := range objects.In(namespace) {
				if names(obj, function) {
					enqueue(namespace, obj.GetName())
				}
			}
		}
		_, functionsErr := targets.functions.OnChange(func(before, after *fissionv1.Function) {
			if fn := cmp.Or(after, before); before == nil || after == nil || before.UID != after.UID {
				changed(fn.Namespace, fn.Name)
			}
		})
		_, versionsErr := targets.versions.OnChange(func(before, after *fissionv1.FunctionVersion) {
			if v := cmp.Or(after, before); before == nil || after == nil || before.UID != after.UID {
				changed(v.Namespace, v.Spec.FunctionName)
			}
		})
		_, aliasesErr := targets.aliases.OnChange(func(before, after *fissionv1.FunctionAlias) {
			for _, alias := range []*fissionv1.FunctionAlias{before, after} {
				if alias != nil {
					changed(alias.Namespace, alias.Spec.FunctionName)
				}
			}
		})
		return errors.Join(functionsErr, versionsErr, aliasesErr)
	})
}
