package deploy

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Delete is [Remove] for a function that should exist. It returns what has become of its parts, also with an error.
func Delete(ctx context.Context, c *cluster.Cluster, key client.ObjectKey) (removal manage.Removal, err error) {
	found, err := Remove(ctx, c, key, func(event Event) {
		switch e := event.(type) {
		case Applied:
			removal.Parts = append(removal.Parts, manage.RemovedPart{Kind: e.Kind, Name: e.Name})
		case Kept:
			removal.Parts = append(removal.Parts, manage.RemovedPart{Kind: e.Kind, Name: e.Name, Kept: e.Why})
		}
	})
	if err == nil && !found {
		err = cluster.NoFunction(key)
	}
	return removal, err
}

// Remove deletes a function, with the routes, the schedules and the Package that a deploy
// made for it, unless they serve another too. The Environment is shared, and stays.
// It reports each object that it deletes or keeps, and whether it found any.
func Remove(ctx context.Context, c *cluster.Cluster, key client.ObjectKey, report func(Event)) (found bool, err error) {
	remove := func(kind string, obj client.Object) error {
		if err := c.Delete(ctx, obj); err != nil {
			return client.IgnoreNotFound(err)
		}
		found = true
		report(Applied{Kind: kind, Name: obj.GetName(), Outcome: Deleted})
		return nil
	}

	stillNamed := fmt.Sprintf("it still names function %q", key.Name)
	var routes fissionv1.HTTPTriggerList
	if err := c.List(ctx, &routes, client.InNamespace(key.Namespace)); err != nil {
		return false, err
	}
	for i := range routes.Items {
		route := &routes.Items[i]
		switch targets := Targets(route); {
		case !slices.Contains(targets, key.Name):
		case Made(route) && len(targets) == 1:
			if err := remove(kindRoute, route); err != nil {
				return found, err
			}
		default:
			report(Kept{Kind: kindRoute, Name: route.Name, Why: stillNamed})
		}
	}

	var timers fissionv1.TimeTriggerList
	if err := c.List(ctx, &timers, client.InNamespace(key.Namespace)); err != nil {
		return found, err
	}
	for i := range timers.Items {
		switch timer := &timers.Items[i]; {
		case timer.Spec.FunctionReference.Name != key.Name:
		case Made(timer):
			if err := remove(kindSchedule, timer); err != nil {
				return found, err
			}
		default:
			report(Kept{Kind: kindSchedule, Name: timer.Name, Why: stillNamed})
		}
	}

	// A role that was made before queues were served may lack them.
	var queues fissionv1.MessageQueueTriggerList
	if err := c.List(ctx, &queues, client.InNamespace(key.Namespace)); err != nil && !apierrors.IsForbidden(err) {
		return found, err
	}
	for i := range queues.Items {
		if queue := &queues.Items[i]; queue.Spec.FunctionReference.Name == key.Name {
			report(Kept{Kind: "messagequeuetrigger", Name: queue.Name, Why: stillNamed})
		}
	}

	var fn fissionv1.Function
	fn.Namespace, fn.Name = key.Namespace, key.Name
	if err := remove("function", &fn); err != nil {
		return found, err
	}

	var pkg fissionv1.Package
	if err := c.Get(ctx, key, &pkg); err != nil || !Made(&pkg) {
		return found, client.IgnoreNotFound(err)
	}
	users, err := usersOf(ctx, c, &pkg, key.Name)
	if err != nil {
		return found, err
	}
	if len(users) > 0 {
		report(Kept{Kind: "package", Name: pkg.Name, Why: fmt.Sprintf("function %q uses it", users[0])})
		return found, nil
	}
	err = remove("package", &pkg)
	return found, err
}

// usersOf returns the functions that run a Package's code, but for one.
func usersOf(ctx context.Context, c *cluster.Cluster, pkg *fissionv1.Package, except string) ([]string, error) {
	var functions fissionv1.FunctionList
	if err := c.List(ctx, &functions, client.InNamespace(pkg.Namespace)); err != nil {
		return nil, err
	}
	var users []string
	for _, fn := range functions.Items {
		if fn.Name != except && fn.Spec.Package.PackageRef.Name == pkg.Name {
			users = append(users, fn.Name)
		}
	}
	return users, nil
}
