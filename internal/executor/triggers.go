package executor

import (
	"context"
	"errors"

	"lodge.dev/lodge/internal/executor/trigger/canary"
	"lodge.dev/lodge/internal/executor/trigger/courier"
	"lodge.dev/lodge/internal/executor/trigger/ingress"
	"lodge.dev/lodge/internal/executor/trigger/timer"
	"lodge.dev/lodge/internal/executor/trigger/watch"
)

// addTriggers needs the ledger, which knows the routers.
func (e *executor) addTriggers(ctx context.Context) error {
	calls := courier.New(courier.Config{Routers: e.ledger.Routers, TLS: e.tls, Active: e.directory.Active, Metrics: e.metrics})
	return errors.Join(
		timer.Setup(ctx, e.manager, timer.Options{
			Directory: e.directory, Status: e.status, Courier: calls, API: e.api, Namespace: e.Namespace, Metrics: e.metrics, Log: e.Log,
		}),
		watch.Setup(ctx, e.manager, watch.Options{Directory: e.directory, Status: e.status, Courier: calls}),
		canary.Setup(ctx, e.manager, canary.Options{Directory: e.directory, Status: e.status, Routers: e.ledger.Routers, TLS: e.tls}),
		ingress.Setup(ctx, e.manager, ingress.Options{
			Directory: e.directory, Status: e.status, Namespace: e.Namespace, SharedHost: e.SharedHost, Policy: e.Ingress,
		}),
	)
}
