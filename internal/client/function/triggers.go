package function

import (
	"context"
	"slices"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Routes describes all that lead to a function.
func (c Catalog) Routes(ctx context.Context, function string) (all []manage.Route, err error) {
	var routes fissionv1.HTTPTriggerList
	if _, err := c.function(ctx, function); err != nil {
		return nil, err
	}
	err = c.list(ctx, &routes)
	for i := range routes.Items {
		if route := &routes.Items[i]; slices.Contains(deploy.Targets(route), function) {
			all = append(all, c.Route(route))
		}
	}
	return all, err
}

// Route describes one.
func (c Catalog) Route(route *fissionv1.HTTPTrigger) manage.Route {
	spec := route.Spec
	described := manage.Route{Name: route.Name, URL: deploy.Address(c.URL, route), State: stateOf(route), RouteSpec: manage.RouteSpec{
		Path: deploy.Path(route), Methods: spec.Methods, Host: spec.Host, Mode: string(spec.InvocationMode),
	}}
	if len(spec.Methods) == 0 && spec.Method != "" {
		described.Methods = []string{spec.Method}
	}
	if spec.CORS != nil {
		described.CORS = spec.CORS.AllowOrigins
	}
	for _, key := range spec.APIKeys {
		described.Keys = append(described.Keys, key.Name)
	}
	shared := cluster.Current(route, lodgev1.ConditionSharedHost)
	if described.State.Health == manage.Ready && shared != nil && shared.Reason == lodgev1.ReasonRouteConflict {
		described.State = manage.State{Health: manage.Ready, Reason: shared.Reason, Message: shared.Message, Remedy: doctor.Advise(shared.Reason)}
	}
	return described
}

// Schedules describes all that call a function.
func (c Catalog) Schedules(ctx context.Context, function string) (all []manage.Schedule, err error) {
	var timers fissionv1.TimeTriggerList
	if _, err := c.function(ctx, function); err != nil {
		return nil, err
	}
	err = c.list(ctx, &timers)
	for i := range timers.Items {
		if timer := &timers.Items[i]; timer.Spec.FunctionReference.Name == function {
			all = append(all, Schedule(timer))
		}
	}
	return all, err
}

// Schedule describes one.
func Schedule(timer *fissionv1.TimeTrigger) manage.Schedule {
	spec := timer.Spec
	return manage.Schedule{Name: timer.Name, State: stateOf(timer), ScheduleSpec: manage.ScheduleSpec{
		Cron: spec.Cron, Method: spec.Method, Path: spec.Subpath, Mode: string(spec.InvocationMode),
	}}
}
