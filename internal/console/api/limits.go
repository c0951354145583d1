package api

import (
	"context"
	"errors"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/calls"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/stock"
)

func (s *Server) getLimits(ctx context.Context, c *call, _ *manage.GetLimits) (manage.Limits, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	use, errs := tenant.Measure(ctx, append(s.tenantClient(c.Tenant.Name).Meters(), s.queueMeter(c), s.storageMeter(c))...)
	if len(errs) > 0 {
		s.Log.WarnContext(ctx, "a part of a tenant's use is not known", "request", c.id, "tenant", c.Tenant.Name, "error", errors.Join(errs...))
	}
	report, ok := s.Tenants.Get(c.Tenant.Name, c.Tenant.Name)
	if !ok {
		report = &lodgev1.Tenant{}
	}
	use[tenant.Domains] = int64(domainsUsed(c.Tenant, report))
	return manage.Limits{Plan: s.planName(c.Tenant), Limits: tenant.Limits(c.Tenant.Plan, use)}, nil
}

func (s *Server) queueMeter(c *call) tenant.Meter {
	return func(ctx context.Context) (tenant.Use, error) {
		gateway, err := s.gateway(c)
		if err != nil {
			return nil, err
		}
		queue, err := calls.Client{Gateway: gateway}.Summary(ctx)
		return tenant.Use{tenant.QueuedCalls: queue.Queued + queue.Running, tenant.QueuedBytes: queue.QueuedBytes}, err
	}
}

func (s *Server) storageMeter(c *call) tenant.Meter {
	return func(ctx context.Context) (tenant.Use, error) {
		held, err := stock.AskHeld(ctx, s.Accounts.HTTP, s.Accounts.URL, c.Tenant.Name)
		use := tenant.Use{tenant.StoredBytes: held.ArchiveBytes}
		if held.LogBytes != nil {
			use[tenant.LogBytes] = *held.LogBytes
		}
		return use, err
	}
}
