// Package key keeps the API keys of a function's routes. A route stores only their hashes.
package key

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/protocol/apikey"
	"lodge.dev/lodge/internal/protocol/manage"
)

// seenTimeout bounds the wait for Lodge to have seen a change.
const seenTimeout = 5 * time.Second

// Ring is the keys of one function.
type Ring struct {
	Cluster             *cluster.Cluster
	Namespace, Function string
	// Route, if set, narrows it to the route with that path or name.
	Route string
}

// List returns the keys, and the paths that need none.
func (r Ring) List(ctx context.Context) (manage.Keys, error) {
	routes, err := r.routes(ctx)
	all := manage.Keys{Keys: []manage.Key{}}
	for _, route := range routes {
		if len(route.Spec.APIKeys) == 0 {
			all.Open = append(all.Open, place(route))
		}
		for _, stored := range route.Spec.APIKeys {
			at := slices.IndexFunc(all.Keys, func(k manage.Key) bool { return k.Name == stored.Name })
			if at < 0 {
				at, all.Keys = len(all.Keys), append(all.Keys, manage.Key{Name: stored.Name})
			}
			all.Keys[at].Routes = append(all.Keys[at].Routes, place(route))
		}
	}
	return all, err
}

// Create adds a key to each route, and returns its text, which is stored nowhere. Without a name it makes one up.
func (r Ring) Create(ctx context.Context, name string) (manage.IssuedKey, error) {
	whole := r
	whole.Route = ""
	existing, err := whole.List(ctx)
	if err != nil {
		return manage.IssuedKey{}, err
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(existing.Keys, func(k manage.Key) bool { return k.Name == name })
	}
	for n := 1; name == ""; n++ {
		if next := "key-" + strconv.Itoa(n); !taken(next) {
			name = next
		}
	}
	switch {
	case len(validation.IsDNS1123Label(name)) > 0:
		return manage.IssuedKey{}, manage.Invalidf("the name %q must be at most 63 lower-case letters, digits and hyphens", name)
	case taken(name):
		return manage.IssuedKey{}, manage.Conflictf("function %q already has a key named %q", r.Function, name)
	}
	routes, err := r.routes(ctx)
	if err != nil {
		return manage.IssuedKey{}, err
	}

	text, hash := apikey.New()
	add := func(route *fissionv1.HTTPTrigger) error {
		route.Spec.APIKeys = append(route.Spec.APIKeys, fissionv1.APIKey{Name: name, SHA256: hash})
		return nil
	}
	made, err := r.edit(ctx, name, routes, add)
	if err != nil {
		return manage.IssuedKey{}, err
	}
	return manage.IssuedKey{Key: made, Secret: text}, nil
}

// Revoke takes a key off each route. Unless mayOpen is set, it refuses to take a route's last.
func (r Ring) Revoke(ctx context.Context, name string, mayOpen bool) (manage.Key, error) {
	routes, err := r.routes(ctx)
	if err != nil {
		return manage.Key{}, err
	}
	named := func(k fissionv1.APIKey) bool { return k.Name == name }
	routes = slices.DeleteFunc(routes, func(route *fissionv1.HTTPTrigger) bool { return !slices.ContainsFunc(route.Spec.APIKeys, named) })
	if len(routes) == 0 {
		return manage.Key{}, manage.NotFoundf("function %q has no key of that name", r.Function)
	}
	return r.edit(ctx, name, routes, func(route *fissionv1.HTTPTrigger) error {
		if route.Spec.APIKeys = slices.DeleteFunc(route.Spec.APIKeys, named); len(route.Spec.APIKeys) == 0 && !mayOpen {
			return manage.Errorf(http.StatusConflict, manage.ReasonLastKey,
				"key %q of route %s: it is the last key, and a route without keys is open to everyone", name, place(route))
		}
		return nil
	})
}

// edit rehearses a change on all routes before it makes it on any.
func (r Ring) edit(ctx context.Context, name string, routes []*fissionv1.HTTPTrigger, change func(*fissionv1.HTTPTrigger) error) (manage.Key, error) {
	// Unless it is strict, an API server drops the keys that its CRD has no field for.
	strict := client.WithFieldValidation(r.Cluster, metav1.FieldValidationStrict)
	for _, writer := range []client.Client{client.NewDryRunClient(strict), strict} {
		for _, route := range routes {
			err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
				if err := writer.Get(ctx, client.ObjectKeyFromObject(route), route); err != nil {
					return err
				}
				if err := change(route); err != nil {
					return err
				}
				return writer.Update(ctx, route)
			})
			if problem.As(err) != nil {
				return manage.Key{}, err
			}
			if apierrors.IsBadRequest(err) {
				err = fmt.Errorf("this cluster's Lodge may be too old for API keys: %w", err)
			}
			if err != nil {
				return manage.Key{}, fmt.Errorf("key %q of route %s: %w", name, place(route), err)
			}
		}
	}

	ctx, cancel := context.WithTimeout(ctx, seenTimeout)
	defer cancel()
	edited := manage.Key{Name: name}
	for _, route := range routes {
		edited.Routes = append(edited.Routes, place(route))
		// The change is stored, so a slow executor must not cost the user the key.
		_ = cluster.Await(ctx, func(ctx context.Context) error {
			if err := r.Cluster.Refresh(ctx, route); err != nil || route.Status.ObservedGeneration == route.Generation {
				return err
			}
			return cluster.Pending("the executor has not seen route %q", route.Name)
		})
	}
	return edited, nil
}

// routes returns all that lead to the function, whoever made them: one left out would stay open.
func (r Ring) routes(ctx context.Context) ([]*fissionv1.HTTPTrigger, error) {
	var all fissionv1.HTTPTriggerList
	if err := r.Cluster.List(ctx, &all, client.InNamespace(r.Namespace)); err != nil {
		return nil, err
	}
	var routes []*fissionv1.HTTPTrigger
	for i := range all.Items {
		route := &all.Items[i]
		chosen := slices.Contains([]string{"", route.Name, deploy.Path(route), place(route)}, r.Route)
		if chosen && slices.Contains(deploy.Targets(route), r.Function) {
			routes = append(routes, route)
		}
	}
	switch {
	case len(routes) > 0:
		return routes, nil
	case r.Route != "":
		return nil, manage.NotFoundf("function %q has no route %q", r.Function, r.Route)
	default:
		return nil, manage.NotFoundf("no route in namespace %q leads to a function %q, and keys belong to routes", r.Namespace, r.Function)
	}
}

func place(route *fissionv1.HTTPTrigger) string { return route.Spec.Host + deploy.Path(route) }
