// Package function describes functions, with their state and how they are reached.
package function

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Catalog reads one namespace, or all of them.
type Catalog struct {
	Cluster   *cluster.Cluster
	Namespace string
	// URL is the start of a route's. Without it, that is a path.
	URL string
}

// List describes each function.
func (c Catalog) List(ctx context.Context) ([]manage.Function, error) {
	var functions fissionv1.FunctionList
	if err := c.list(ctx, &functions); err != nil || len(functions.Items) == 0 {
		return nil, err
	}
	return c.describe(ctx, functions.Items...)
}

// Get describes one.
func (c Catalog) Get(ctx context.Context, name string) (manage.Function, error) {
	fn, err := c.function(ctx, name)
	if err != nil {
		return manage.Function{}, err
	}
	described, err := c.describe(ctx, *fn)
	if err != nil {
		return manage.Function{}, err
	}
	return described[0], nil
}

// Variables returns the names of a function's variables, and where each comes from.
func (c Catalog) Variables(ctx context.Context, name string) (all []manage.Variable, err error) {
	fn, err := c.function(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, env := range fn.Spec.Env {
		variable := manage.Variable{Name: env.Name}
		switch from := env.ValueFrom; {
		case from == nil:
		case from.SecretKeyRef != nil:
			variable.Secret, variable.Key = from.SecretKeyRef.Name, from.SecretKeyRef.Key
		case from.ConfigMapKeyRef != nil:
			variable.ConfigMap, variable.Key = from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key
		}
		all = append(all, variable)
	}
	for _, from := range fn.Spec.EnvFrom {
		switch {
		case from.SecretRef != nil:
			all = append(all, manage.Variable{Secret: from.SecretRef.Name})
		case from.ConfigMapRef != nil:
			all = append(all, manage.Variable{ConfigMap: from.ConfigMapRef.Name})
		}
	}
	return all, nil
}

func (c Catalog) function(ctx context.Context, name string) (*fissionv1.Function, error) {
	return c.Cluster.Function(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name})
}

func (c Catalog) list(ctx context.Context, list client.ObjectList) error {
	return c.Cluster.List(ctx, list, client.InNamespace(c.Namespace))
}

func (c Catalog) describe(ctx context.Context, functions ...fissionv1.Function) ([]manage.Function, error) {
	described, byKey := make([]manage.Function, len(functions)), map[client.ObjectKey]*manage.Function{}
	for i := range functions {
		fn := &functions[i]
		described[i] = manage.Function{
			Name: fn.Name, Tenant: fn.Namespace, State: c.state(ctx, fn), Ready: string(cluster.Readiness(fn).Status),
			Runtime: fn.Spec.Environment.Name, Executor: string(fn.Spec.Executor()), Version: fn.Status.Version,
			Pods: int(fn.Status.Pods), URLs: []string{}, CreatedAt: fn.CreationTimestamp.UTC(),
		}
		if limit := fn.Spec.Resources.Limits.Memory(); !limit.IsZero() {
			described[i].Memory = limit.String()
		}
		byKey[client.ObjectKeyFromObject(fn)] = &described[i]
	}
	return described, c.addTriggers(ctx, byKey)
}

func (c Catalog) addTriggers(ctx context.Context, functions map[client.ObjectKey]*manage.Function) error {
	var (
		routes fissionv1.HTTPTriggerList
		timers fissionv1.TimeTriggerList
		queues fissionv1.MessageQueueTriggerList
	)
	for _, list := range []client.ObjectList{&routes, &timers} {
		if err := c.list(ctx, list); err != nil {
			return err
		}
	}
	// A role that was made before queues were served may lack them.
	if err := c.list(ctx, &queues); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	for i := range routes.Items {
		route := &routes.Items[i]
		path := route.Spec.Host + deploy.Path(route)
		if len(route.Spec.APIKeys) > 0 {
			path += "(key)"
		}
		for _, name := range deploy.Targets(route) {
			if fn := functions[client.ObjectKey{Namespace: route.Namespace, Name: name}]; fn != nil {
				fn.Routes = append(fn.Routes, path)
				if url := deploy.Address(c.URL, route); !slices.Contains(fn.URLs, url) {
					fn.URLs = append(fn.URLs, url)
				}
			}
		}
	}
	for _, timer := range timers.Items {
		if fn := functions[client.ObjectKey{Namespace: timer.Namespace, Name: timer.Spec.FunctionReference.Name}]; fn != nil {
			fn.Schedules = append(fn.Schedules, timer.Spec.Cron)
		}
	}
	for i := range queues.Items {
		queue, topic := &queues.Items[i], queues.Items[i].Spec.Topic
		if ready := cluster.Readiness(queue); ready.Status == metav1.ConditionFalse {
			topic += "(" + ready.Reason + ")"
		}
		if fn := functions[client.ObjectKey{Namespace: queue.Namespace, Name: queue.Spec.FunctionReference.Name}]; fn != nil {
			fn.Topics = append(fn.Topics, topic)
		}
	}
	return nil
}

// state asks the Package of a function that has no code, since only that tells a build under way from one that has failed.
func (c Catalog) state(ctx context.Context, fn *fissionv1.Function) manage.State {
	state := stateOf(fn)
	var pkg fissionv1.Package
	key := client.ObjectKey{Namespace: fn.Namespace, Name: fn.Spec.Package.PackageRef.Name}
	if state.Reason == lodgev1.ReasonPackageNotReady && c.Cluster.Get(ctx, key, &pkg) == nil {
		if built := status.Ready(&pkg); built.Reason == lodgev1.ReasonBuilding || built.Reason == lodgev1.ReasonBuildQueued {
			state.Health, state.Remedy = manage.Pending, ""
		}
	}
	return state
}
