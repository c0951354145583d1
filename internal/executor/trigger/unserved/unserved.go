// Package unserved says so on each object of a kind that Lodge stores but does not act on.
package unserved

import (
	"context"
	"net/http"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
)

// Options are the controllers' settings.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
}

// Setup adds a controller for each such kind to mgr.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	return mark(ctx, mgr, options, "Workflows", &fissionv1.Workflow{})
}

func mark[T status.Object](ctx context.Context, mgr manager.Manager, options Options, plural string, kind T) error {
	view, err := kube.NewView(ctx, mgr.GetCache(), kind)
	if err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		Named(strings.ToLower(plural)).
		WithOptions(kube.FairOptions(1)).
		For(kind).
		WatchesRawSource(membership.Requeue(options.Directory, view)).
		Complete(reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
			obj, ok := view.Get(req.Namespace, req.Name)
			if !ok {
				return reconcile.Result{}, nil
			}
			_, why := options.Directory.Active(req.Namespace)
			if why == nil {
				why = problem.New(http.StatusNotImplemented, lodgev1.ReasonNotServed, "Lodge stores %s but does not act on them", plural)
			}
			return reconcile.Result{}, status.Update(ctx, options.Status, obj, func(obj T) { status.SetProblem(obj, why) })
		}))
}
