package api

import (
	"context"

	"lodge.dev/lodge/internal/client/domain"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveDomains() {
	of := func(c *call) domain.Client { return domain.Client{Cluster: s.Cluster, Tenant: c.Tenant.Name} }

	handle(s, func(ctx context.Context, c *call, in *manage.ListDomains) (manage.Page[manage.Domain], error) {
		domains, err := of(c).List(ctx)
		if err != nil {
			return manage.Page[manage.Domain]{}, err
		}
		return paged(domains, in.Paging, func(d manage.Domain) string { return d.Host })
	})
	handle(s, func(ctx context.Context, c *call, in *manage.GetDomain) (manage.Domain, error) {
		return of(c).Get(ctx, in.Host)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.AddDomain) (manage.Domain, error) {
		added, err := of(c).Add(ctx, in.Body.Host, c.Tenant.Plan.Domains)
		c.Detail = added.Host
		return added, err
	})
	handle(s, func(ctx context.Context, c *call, in *manage.DeleteDomain) (manage.None, error) {
		return manage.None{}, of(c).Remove(ctx, in.Host)
	})
}
