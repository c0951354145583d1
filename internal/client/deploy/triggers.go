package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/advice"
)

const (
	kindRoute    = "httptrigger"
	kindSchedule = "timetrigger"
)

// triggers are what a deploy makes of a function's routes and schedules.
type triggers struct {
	routes, schedules []part
	// surplus were made by earlier deploys, and are to go.
	surplus []part
	// others are the namespace's routes that the deploy leaves alone.
	others []*fissionv1.HTTPTrigger
}

// planTriggers decides on the routes and schedules as they are now.
func (d *deployment) planTriggers(ctx context.Context) error {
	d.triggers = triggers{}
	if !d.SkipRoutes {
		var routes fissionv1.HTTPTriggerList
		if err := d.Cluster.List(ctx, &routes, client.InNamespace(d.Namespace)); err != nil {
			return err
		}
		if err := d.planRoutes(routes.Items); err != nil {
			return err
		}
	}
	if d.Schedules == nil && !d.Exact {
		return nil
	}
	var timers fissionv1.TimeTriggerList
	if err := d.Cluster.List(ctx, &timers, client.InNamespace(d.Namespace)); err != nil {
		return err
	}
	d.planSchedules(timers.Items)
	return nil
}

func (d *deployment) planRoutes(all []fissionv1.HTTPTrigger) error {
	var own []*fissionv1.HTTPTrigger
	taken := map[string]bool{}
	for i := range all {
		route := &all[i]
		taken[route.Name] = true
		switch targets := Targets(route); {
		case route.Name == d.Name && slices.Contains(targets, d.Name):
			own = slices.Insert(own, 0, route)
		case Made(route) && slices.Equal(targets, []string{d.Name}):
			own = append(own, route)
		default:
			d.others = append(d.others, route)
		}
	}
	wanted, err := d.wantedRoutes(own)
	if err != nil {
		return err
	}
	if len(wanted) > 0 && len(own) == 0 && taken[d.Name] {
		return advice.ChangeNameOrSkipRoute.Errorf("route %q leads to another function", d.Name)
	}

	start := d.newRoute(own)
	paired, surplus := pair(wanted, own, func(want Route, route *fissionv1.HTTPTrigger) bool {
		sameHost := want.Host == route.Spec.Host || !d.Exact
		samePlace := want.template() == Path(route) && sameHost
		return want.Path == "" || samePlace
	})
	for i, want := range wanted {
		route := paired[i]
		if route == nil {
			route = &fissionv1.HTTPTrigger{}
			route.Namespace, route.Name = d.Namespace, freeName(d.Name, want.Host+want.template(), taken)
		}
		d.routes = append(d.routes, part{route, kindRoute, func(obj client.Object) {
			route := obj.(*fissionv1.HTTPTrigger)
			if d.claim(&route.ObjectMeta) {
				route.Spec = *start.DeepCopy()
			}
			if moved := want.Path != "" && want.template() != Path(route); moved {
				route.Spec.APIKeys = slices.Clone(start.APIKeys)
			}
			want.fill(&route.Spec, d.Exact)
		}})
	}
	for _, route := range surplus {
		if Made(route) {
			d.surplus = append(d.surplus, part{Object: route, kind: kindRoute})
		} else {
			d.others = append(d.others, route)
		}
	}
	return nil
}

// wantedRoutes returns one for each route that the function is to have.
func (d *deployment) wantedRoutes(own []*fissionv1.HTTPTrigger) ([]Route, error) {
	pathless := func(route Route) bool { return route.Path == "" }
	switch {
	case d.Exact:
		wanted := slices.Clone(d.Routes)
		for i := range wanted {
			wanted[i].Path = cmp.Or(wanted[i].Path, "/"+d.Name)
		}
		return wanted, nil
	case d.Routes == nil && d.private:
		return make([]Route, len(own)), nil
	case d.Routes == nil:
		return make([]Route, max(len(own), 1)), nil
	case !slices.ContainsFunc(d.Routes, pathless):
		return d.Routes, nil
	case len(d.Routes) == 1 && d.private && d.Routes[0].asksNothing():
		return slices.Repeat(d.Routes, len(own)), nil
	case len(d.Routes) == 1:
		return slices.Repeat(d.Routes, max(len(own), 1)), nil
	default:
		return nil, refusef("each of several routes needs a path")
	}
}

// newRoute returns what a new route starts as: like the function's first, and closed by all of its keys.
func (d *deployment) newRoute(own []*fissionv1.HTTPTrigger) fissionv1.HTTPTriggerSpec {
	spec := fissionv1.HTTPTriggerSpec{FunctionReference: byName(d.Name), RelativeURL: "/" + d.Name, Methods: usualMethods()}
	if len(own) > 0 {
		first := own[0].Spec
		spec.Method, spec.Methods, spec.Host, spec.CORS = first.Method, first.Methods, first.Host, first.CORS
		spec.InvocationMode = first.InvocationMode
	}
	for _, route := range own {
		for _, key := range route.Spec.APIKeys {
			if !slices.ContainsFunc(spec.APIKeys, func(k fissionv1.APIKey) bool { return k.Name == key.Name }) {
				spec.APIKeys = append(spec.APIKeys, key)
			}
		}
	}
	return spec
}

func (d *deployment) planSchedules(all []fissionv1.TimeTrigger) {
	var own []*fissionv1.TimeTrigger
	taken := map[string]bool{}
	for i := range all {
		taken[all[i].Name] = true
		if timer := &all[i]; Made(timer) && timer.Spec.FunctionReference.Name == d.Name {
			own = append(own, timer)
		}
	}
	paired, surplus := pair(d.Schedules, own, func(want Schedule, timer *fissionv1.TimeTrigger) bool {
		spec := *timer.Spec.DeepCopy()
		want.fill(&spec, d.Exact)
		return spec.Cron == timer.Spec.Cron && spec.Method == timer.Spec.Method && spec.Subpath == timer.Spec.Subpath
	})
	for i, want := range d.Schedules {
		timer := paired[i]
		if timer == nil {
			timer = &fissionv1.TimeTrigger{}
			timer.Namespace, timer.Name = d.Namespace, freeName(d.Name, fmt.Sprintf("{%s %s %s}", want.Cron, want.Method, want.Path), taken)
		}
		d.schedules = append(d.schedules, part{timer, kindSchedule, func(obj client.Object) {
			timer := obj.(*fissionv1.TimeTrigger)
			if d.claim(&timer.ObjectMeta) {
				timer.Spec.FunctionReference = byName(d.Name)
				if len(own) > 0 {
					timer.Spec.InvocationMode = own[0].Spec.InvocationMode
				}
			}
			want.fill(&timer.Spec, d.Exact)
		}})
	}
	for _, timer := range surplus {
		d.surplus = append(d.surplus, part{Object: timer, kind: kindSchedule})
	}
}

// pair gives each wish the object that matches it, else one that matches none, else nil.
// Changing an object in place of replacing it needs no room in a quota.
func pair[W, O any](wanted []W, own []*O, matches func(W, *O) bool) (paired, surplus []*O) {
	paired, surplus = make([]*O, len(wanted)), slices.Clone(own)
	for _, accepts := range []func(W, *O) bool{matches, func(W, *O) bool { return true }} {
		for i, want := range wanted {
			if at := slices.IndexFunc(surplus, func(o *O) bool { return accepts(want, o) }); paired[i] == nil && at >= 0 {
				paired[i] = surplus[at]
				surplus = slices.Delete(surplus, at, at+1)
			}
		}
	}
	return paired, surplus
}

// freeName takes the function's name if it is free. A further one ends in a digest, since
// NAME-2 may be another function's, and two like deploys at once must choose the same.
func freeName(function, purpose string, taken map[string]bool) string {
	const suffix = 6
	name := function
	for taken[name] {
		stem := function[:min(len(function), validation.DNS1123LabelMaxLength-suffix-1)]
		name = strings.TrimRight(stem, "-") + "-" + digestOf([]byte(name + purpose))[:suffix]
	}
	taken[name] = true
	return name
}
