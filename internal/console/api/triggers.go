package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/function"
	"lodge.dev/lodge/internal/protocol/manage"
)

// triggerTimeout is how long a new route or schedule may take to be in force.
const triggerTimeout = 30 * time.Second

func (s *Server) serveTriggers() {
	deployer := deploy.Deployer{Cluster: s.Cluster, Timeout: triggerTimeout}

	handle(s, func(ctx context.Context, c *call, in *manage.ListRoutes) (manage.Page[manage.Route], error) {
		all, err := s.catalog(c).Routes(ctx, in.Function)
		if err != nil {
			return manage.Page[manage.Route]{}, err
		}
		return paged(all, in.Paging, func(route manage.Route) string { return route.Name })
	})
	handle(s, func(ctx context.Context, c *call, in *manage.CreateRoute) (manage.Route, error) {
		spec := in.Body
		// Routers would take any other host that nobody holds, but no request for it would reach them.
		tenant, ok := s.Tenants.Get(in.Tenant, in.Tenant)
		if own := ok && slices.Contains(tenant.Status.Hosts, spec.Host); spec.Host != "" && !own {
			return manage.Route{}, manage.Errorf(http.StatusUnprocessableEntity, lodgev1.ReasonHostNotAllowed,
				"%.253q is not one of this tenant's hosts; add it as a domain first", spec.Host)
		}
		route, err := deployer.AddRoute(ctx, objectKey(in.InFunction), deploy.Route{
			Path: spec.Path, Methods: spec.Methods, Host: spec.Host, CORS: &fissionv1.CORS{AllowOrigins: spec.CORS}, Mode: &spec.Mode,
		})
		if err != nil {
			return manage.Route{}, err
		}
		made := s.catalog(c).Route(route)
		c.Detail = made.Name + " " + made.Host + made.Path
		return made, nil
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.DeleteRoute) (manage.None, error) {
		return manage.None{}, deploy.RemoveRoute(ctx, s.Cluster, objectKey(in.InFunction), in.Name)
	})

	handle(s, func(ctx context.Context, c *call, in *manage.ListSchedules) (manage.Page[manage.Schedule], error) {
		all, err := s.catalog(c).Schedules(ctx, in.Function)
		if err != nil {
			return manage.Page[manage.Schedule]{}, err
		}
		return paged(all, in.Paging, func(schedule manage.Schedule) string { return schedule.Name })
	})
	handle(s, func(ctx context.Context, c *call, in *manage.CreateSchedule) (manage.Schedule, error) {
		spec := in.Body
		timer, err := deployer.AddSchedule(ctx, objectKey(in.InFunction), deploy.Schedule{Cron: spec.Cron, Method: spec.Method, Path: spec.Path, Mode: &spec.Mode})
		if err != nil {
			return manage.Schedule{}, err
		}
		c.Detail = timer.Name + " " + timer.Spec.Cron
		return function.Schedule(timer), nil
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.DeleteSchedule) (manage.None, error) {
		return manage.None{}, deploy.RemoveSchedule(ctx, s.Cluster, objectKey(in.InFunction), in.Name)
	})
}
