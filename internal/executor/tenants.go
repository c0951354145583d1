package executor

import (
	"context"

	"lodge.dev/lodge/internal/executor/summary"
	"lodge.dev/lodge/internal/executor/tenant"
	"lodge.dev/lodge/internal/executor/trigger/unserved"
)

func (e *executor) addTenants(ctx context.Context) error {
	return tenant.Setup(ctx, e.manager, tenant.Options{
		Directory: e.directory, Status: e.status, Namespace: e.Namespace, Metrics: e.metrics, Log: e.Log, Console: e.Console,
		PublicURL: e.PublicURL, GatewayURL: e.GatewayURL, Runtimes: e.Runtimes, ClusterCIDRs: e.ClusterCIDRs, OpenShift: e.Platform.OpenShift,
	})
}

func (e *executor) addSummaries(ctx context.Context) error {
	if !e.Console {
		return nil
	}
	return summary.Setup(ctx, e.manager, summary.Options{Status: e.status, Log: e.Log})
}

func (e *executor) addUnserved(ctx context.Context) error {
	return unserved.Setup(ctx, e.manager, unserved.Options{Directory: e.directory, Status: e.status})
}
