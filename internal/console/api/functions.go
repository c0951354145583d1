package api

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/internal/client/function"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveFunctions() {
	handle(s, func(ctx context.Context, c *call, in *manage.ListFunctions) (manage.Page[manage.Function], error) {
		all, err := s.catalog(c).List(ctx)
		if err != nil {
			return manage.Page[manage.Function]{}, err
		}
		return paged(all, in.Paging, func(fn manage.Function) string { return fn.Name })
	})
	handle(s, func(ctx context.Context, c *call, in *manage.GetFunction) (manage.Function, error) {
		return s.catalog(c).Get(ctx, in.Function)
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.DeleteFunction) (manage.Removal, error) {
		return deploy.Delete(ctx, s.Cluster, objectKey(in.InFunction))
	})
	handle(s, func(ctx context.Context, c *call, _ *manage.Diagnose) (manage.Diagnosis, error) {
		report, err := doctor.ForCustomer(ctx, s.Cluster, c.Tenant, s.Gateway.URL)
		return manage.Diagnosis(report), err
	})
}

func (s *Server) catalog(c *call) function.Catalog {
	catalog := function.Catalog{Cluster: s.Cluster, Namespace: c.Tenant.Name}
	if tenant, ok := s.Tenants.Get(c.Tenant.Name, c.Tenant.Name); ok {
		catalog.URL = tenant.Status.URL
	}
	return catalog
}

func objectKey(in manage.InFunction) client.ObjectKey {
	return client.ObjectKey{Namespace: in.Tenant, Name: in.Function}
}
