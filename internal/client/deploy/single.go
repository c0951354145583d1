package deploy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/manage"
)

// This file adds and removes single routes and schedules. Later deploys take them for their own.

// AddRoute returns once the route is served, and leaves none behind that is not. The function's API keys close it too.
func (dr Deployer) AddRoute(ctx context.Context, function client.ObjectKey, want Route) (*fissionv1.HTTPTrigger, error) {
	if want.Path == "" {
		return nil, manage.Invalidf("a route needs a path, like /orders")
	}
	if err := want.Check(); err != nil {
		return nil, manage.Invalidf("%v", err)
	}
	route := &fissionv1.HTTPTrigger{}
	return route, dr.addTrigger(ctx, function, route, func(ctx context.Context, d *deployment) (string, error) {
		var all fissionv1.HTTPTriggerList
		if err := d.Cluster.List(ctx, &all, client.InNamespace(d.Namespace)); err != nil {
			return "", err
		}
		route.Spec = want.Trigger(d.Name).Spec
		var own []*fissionv1.HTTPTrigger
		taken := map[string]bool{}
		for i := range all.Items {
			other := &all.Items[i]
			if methods := routing.Contested(route, other); len(methods) > 0 {
				return "", manage.Errorf(http.StatusConflict, lodgev1.ReasonDuplicateRoute, "%s requests for %s go to function %q by route %q; choose another path or other methods",
					strings.Join(methods, ", "), Path(route), strings.Join(Targets(other), ", "), other.Name)
			}
			if taken[other.Name] = true; slices.Contains(Targets(other), d.Name) {
				own = append(own, other)
			}
		}
		route.Spec.APIKeys = d.newRoute(own).APIKeys
		return freeName(d.Name, want.Host+want.template(), taken), nil
	})
}

// AddSchedule returns once the schedule is in force, and leaves none behind that is not.
func (dr Deployer) AddSchedule(ctx context.Context, function client.ObjectKey, want Schedule) (*fissionv1.TimeTrigger, error) {
	if err := want.Check(); err != nil {
		return nil, manage.Invalidf("%v", err)
	}
	timer := &fissionv1.TimeTrigger{Spec: fissionv1.TimeTriggerSpec{FunctionReference: byName(function.Name)}}
	want.fill(&timer.Spec, true)
	return timer, dr.addTrigger(ctx, function, timer, func(ctx context.Context, d *deployment) (string, error) {
		var all fissionv1.TimeTriggerList
		if err := d.Cluster.List(ctx, &all, client.InNamespace(d.Namespace)); err != nil {
			return "", err
		}
		call := func(spec fissionv1.TimeTriggerSpec) [4]string {
			return [4]string{spec.FunctionReference.Name, spec.Cron, spec.Method, spec.Subpath}
		}
		taken := map[string]bool{}
		for _, other := range all.Items {
			if taken[other.Name] = true; call(other.Spec) == call(timer.Spec) {
				return "", manage.Conflictf("schedule %q makes the same calls", other.Name)
			}
		}
		return freeName(d.Name, fmt.Sprintf("{%s %s %s}", want.Cron, want.Method, want.Path), taken), nil
	})
}

// addTrigger creates a trigger under the name that plan gives, and plans again if another has just taken that.
func (dr Deployer) addTrigger(ctx context.Context, function client.ObjectKey, trigger status.Object, plan func(context.Context, *deployment) (string, error)) error {
	ctx, cancel := context.WithTimeout(ctx, dr.Timeout)
	defer cancel()
	d, err := dr.existing(ctx, function)
	if err != nil {
		return err
	}
	// An interrupt must not cut off the answer to the write, nor its undoing.
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), dr.Timeout+undoTimeout)
	defer cancel()
	trigger.SetNamespace(d.Namespace)
	trigger.SetLabels(map[string]string{labelCreatedBy: creator})
	if err := retry.OnError(contention(), apierrors.IsAlreadyExists, func() error {
		name, err := plan(ctx, d)
		if err != nil {
			return err
		}
		trigger.SetName(name)
		return d.Cluster.Create(lasting, trigger)
	}); err != nil {
		return err
	}
	made := client.Preconditions{UID: new(trigger.GetUID())}
	if err = d.awaitTrigger(ctx, trigger); err != nil {
		if failure := client.IgnoreNotFound(d.Cluster.Delete(lasting, trigger, made)); failure != nil {
			return fmt.Errorf("delete %q, which is not served: %w", trigger.GetName(), failure)
		}
	}
	return err
}

func (d *deployment) awaitTrigger(ctx context.Context, trigger status.Object) error {
	err := cluster.Await(ctx, func(ctx context.Context) error {
		if err := d.refresh(ctx, "trigger", trigger.GetName(), trigger); err != nil {
			return err
		}
		ready := cluster.Current(trigger, lodgev1.ConditionReady)
		switch {
		case ready == nil:
			return cluster.Pending("the executor has not reported on trigger %q", trigger.GetName())
		case ready.Status == metav1.ConditionTrue:
			return nil
		}
		refusal := manage.Errorf(http.StatusUnprocessableEntity, ready.Reason, "nothing was added: %s", ready.Message)
		if cluster.Transient(ready.Reason) {
			return cluster.Pending("%w", refusal)
		}
		return refusal
	})
	if errors.Is(err, ErrOvertaken) {
		return manage.Conflictf("%v", err)
	}
	return err
}

// RemoveRoute deletes a route of a function's, unless it serves another too.
func RemoveRoute(ctx context.Context, c *cluster.Cluster, function client.ObjectKey, name string) error {
	var all fissionv1.HTTPTriggerList
	if err := c.List(ctx, &all, client.InNamespace(function.Namespace)); err != nil {
		return err
	}
	for i := range all.Items {
		route := &all.Items[i]
		switch targets := Targets(route); {
		case route.Name != name, !slices.Contains(targets, function.Name):
		case len(targets) > 1:
			return manage.Conflictf("route %q stays, since it serves the functions %s", name, strings.Join(targets, ", "))
		default:
			return c.Delete(ctx, route, client.Preconditions{UID: &route.UID})
		}
	}
	return manage.NotFoundf("function %q has no route %.80q", function.Name, name)
}

// RemoveSchedule deletes a schedule of a function's.
func RemoveSchedule(ctx context.Context, c *cluster.Cluster, function client.ObjectKey, name string) error {
	var all fissionv1.TimeTriggerList
	if err := c.List(ctx, &all, client.InNamespace(function.Namespace)); err != nil {
		return err
	}
	for i := range all.Items {
		if timer := &all.Items[i]; timer.Name == name && timer.Spec.FunctionReference.Name == function.Name {
			return c.Delete(ctx, timer, client.Preconditions{UID: &timer.UID})
		}
	}
	return manage.NotFoundf("function %q has no schedule %.80q", function.Name, name)
}
