package deploy

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/cluster"
)

// Remove deletes a function, with the route and the Package that a deploy made
// for it, unless they serve another too. The Environment is shared, and stays.
// It reports each object that it deletes or keeps, and whether it found any.
func Remove(ctx context.Context, c *cluster.Cluster, key client.ObjectKey, report func(line string)) (found bool, err error) {
	remove := func(kind string, obj client.Object) error {
		if err := c.Delete(ctx, obj); err != nil {
			return client.IgnoreNotFound(err)
		}
		found = true
		report(kind + "/" + obj.GetName() + " deleted")
		return nil
	}

	var routes fissionv1.HTTPTriggerList
	if err := c.List(ctx, &routes, client.InNamespace(key.Namespace)); err != nil {
		return false, err
	}
	for i := range routes.Items {
		route := &routes.Items[i]
		switch targets := Targets(route); {
		case !slices.Contains(targets, key.Name):
		case Made(route) && len(targets) == 1:
			if err := remove("httptrigger", route); err != nil {
				return found, err
			}
		default:
			report(fmt.Sprintf("httptrigger/%s kept; it still names function %q", route.Name, key.Name))
		}
	}

	var fn fissionv1.Function
	fn.Namespace, fn.Name = key.Namespace, key.Name
	if err := remove("function", &fn); err != nil {
		return found, err
	}

	var pkg fissionv1.Package
	if err := c.Get(ctx, key, &pkg); apierrors.IsNotFound(err) || (err == nil && !Made(&pkg)) {
		return found, nil
	} else if err != nil {
		return found, err
	}
	users, err := usersOf(ctx, c, &pkg, key.Name)
	if err != nil {
		return found, err
	}
	if len(users) > 0 {
		report(fmt.Sprintf("package/%s kept; function %q uses it", pkg.Name, users[0]))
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
