package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/secret"
	"lodge.dev/lodge/internal/model/routing"
)

var unknownField = regexp.MustCompile(`unknown field "([^"]+)"`)

// validate refuses what cannot work, so that a mistake leaves nothing half done.
func (d *deployment) validate(ctx context.Context) error {
	if err := errors.Join(d.checkHosts(), d.checkContests(), d.checkMemory(ctx), d.checkSecrets(ctx)); err != nil {
		return err
	}
	d.noteUnsetStrangers()
	if slices.Contains(unknownFields(d.rehearse(ctx, d.functionPart())), "spec.versioning") {
		d.oldServer, d.versioned = true, false
		if command, _ := given(d.Settings.Command, false); command != "" {
			return tooOld("a command")
		}
		if memory, _ := given(d.Settings.Memory, false); memory != "" && d.fn.Spec.Executor() == fissionv1.ExecutorPool {
			return tooOld("a function's own memory")
		}
	}
	for _, p := range slices.Concat([]part{d.functionPart()}, d.routes, d.schedules) {
		err := d.rehearse(ctx, p)
		if unknown := unknownFields(err); len(unknown) > 0 {
			return tooOld(fmt.Sprintf("%s of a %s", strings.Join(unknown, " and "), p.kind))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rehearse has the API server judge a write. Unless it is told to be strict, it drops fields that its CRDs lack.
func (d *deployment) rehearse(ctx context.Context, p part) error {
	obj := p.DeepCopyObject().(client.Object)
	obj.SetResourceVersion("")
	strict := client.WithFieldValidation(client.NewDryRunClient(d.Cluster), metav1.FieldValidationStrict)
	_, err := controllerutil.CreateOrPatch(ctx, strict, obj, func() error { p.fill(obj); return nil })
	// Only a valid object gets as far as finding that another deploy has just made it.
	return client.IgnoreAlreadyExists(err)
}

func unknownFields(err error) (fields []string) {
	if err == nil {
		return nil
	}
	for _, found := range unknownField.FindAllStringSubmatch(err.Error(), -1) {
		fields = append(fields, found[1])
	}
	return fields
}

func tooOld(setting string) error {
	return refusef("this cluster's Lodge is too old for %s, and would ignore it; ask its operator to upgrade Lodge and its CRDs", setting)
}

// checkContests refuses a route for requests that another of the tenant's routes would answer.
func (d *deployment) checkContests() error {
	var planned []*fissionv1.HTTPTrigger
	for _, p := range d.routes {
		old := p.Object.(*fissionv1.HTTPTrigger)
		route := old.DeepCopy()
		p.fill(route)
		if err := routing.Check(route); err != nil {
			return refusef("route %q: %w", Path(route), err)
		}
		for _, earlier := range planned {
			if len(routing.Contested(route, earlier)) > 0 {
				return refusef("the routes %q and %q take the same requests", Path(earlier), Path(route))
			}
		}
		planned = append(planned, route)

		for _, other := range d.others {
			methods := routing.Contested(route, other)
			if len(methods) == 0 || slices.Equal(Targets(other), []string{d.Name}) {
				continue
			}
			contest := fmt.Sprintf("%s requests for %s go to function %q by route %q",
				strings.Join(methods, ", "), Path(route), strings.Join(Targets(other), ", "), other.Name)
			standing := old.UID != "" && slices.Equal(routing.Contested(old, other), methods)
			switch {
			case standing && older(old, other):
			case standing && d.Routes == nil:
				d.report(Warning{contest})
			default:
				return refusef("%s: %s; choose another path or other methods", lodgev1.ReasonDuplicateRoute, contest)
			}
		}
	}
	return nil
}

// older reports whether a has had its path for longer than b.
func older(a, b *fissionv1.HTTPTrigger) bool {
	if a.Status.Claim == nil || b.Status.Claim == nil {
		return a.CreationTimestamp.Before(&b.CreationTimestamp)
	}
	return !slices.ContainsFunc(routing.Contested(a, b), func(method string) bool {
		return a.Status.Claim.Since[method] > b.Status.Claim.Since[method]
	})
}

// checkMemory goes by the namespace's LimitRanges, since a tenant cannot read its plan.
func (d *deployment) checkMemory(ctx context.Context) error {
	memory, _ := given(d.Settings.Memory, false)
	if memory == "" {
		return nil
	}
	var ranges corev1.LimitRangeList
	if err := d.Cluster.List(ctx, &ranges, client.InNamespace(d.Namespace)); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	for _, limits := range ranges.Items {
		for _, limit := range limits.Spec.Limits {
			most, bounded := limit.Max[corev1.ResourceMemory]
			if bounded && most.Cmp(resource.MustParse(memory)) < 0 {
				return refusef("the memory %s is more than the %s that this tenant's plan allows", memory, &most)
			}
		}
	}
	return nil
}

// checkHosts refuses a customer's new route on a host that is not the tenant's. Routers would take it, but no request for it would reach them.
func (d *deployment) checkHosts() error {
	if !d.Customer {
		return nil
	}
	for _, p := range d.routes {
		old := p.Object.(*fissionv1.HTTPTrigger)
		route := old.DeepCopy()
		p.fill(route)
		asked := slices.ContainsFunc(d.Routes, func(r Route) bool { return r.Host == route.Spec.Host })
		if host := route.Spec.Host; asked && host != "" && host != old.Spec.Host && !slices.Contains(d.tenant.Status.Hosts, host) {
			return refusef("%s: %q is not one of this tenant's hosts; add it as a domain first", lodgev1.ReasonHostNotAllowed, host)
		}
	}
	return nil
}

// checkSecrets looks for the Secrets that are to give variables, if the user may.
//
// Code can read what it is given. So for a customer, one that is not [secret.Ordinary] does not exist, unless the
// function has it already. Those that become files must then exist too, or one could be named before it is made.
func (d *deployment) checkSecrets(ctx context.Context) error {
	needed, whole := map[string][]string{}, d.Settings.WholeSecrets
	if d.Customer {
		whole = slices.Concat(whole, d.Settings.Secrets)
	}
	for _, name := range whole {
		needed[name] = []string{""}
	}
	for _, from := range d.Settings.SecretVariables {
		needed[from.Secret] = append(needed[from.Secret], from.Key)
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		var stored corev1.Secret
		isNew := func(key string) bool { return !secret.Gives(&d.fn, name, key) }
		switch err := d.read(ctx, name, &stored); {
		case apierrors.IsForbidden(err) && !d.Customer:
			continue
		case err != nil:
			return err
		case stored.UID == "", d.Customer && !secret.Ordinary(&stored) && slices.ContainsFunc(needed[name], isNew):
			return advice.SetSecret.In(d.Namespace, fmt.Errorf("%s: namespace %q has no Secret %q", lodgev1.ReasonSecretNotFound, d.Namespace, name))
		}
		for _, key := range needed[name] {
			if _, has := stored.Data[key]; key != "" && !has {
				return advice.SetSecret.In(d.Namespace, fmt.Errorf("the Secret %q has no key %q", name, key))
			}
		}
	}
	return nil
}
