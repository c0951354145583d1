// Package timer fires TimeTriggers.
//
// An occurrence is one of the times that a cron line names. Each occurrence fires at most
// once, whoever leads: before the timers of a second fire, that second is
// written to one high-water mark, and no leader fires at or below another's mark.
// An asynchronous timer's occurrence is stored instead, under a key that storage takes once.
package timer

import (
	"context"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger"
	"lodge.dev/lodge/internal/executor/trigger/courier"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

// Options are what timers need of the executor.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	Courier   *courier.Courier
	// API reads from the API server, not from a cache.
	API client.Client
	// Namespace is Lodge's own.
	Namespace string
	Metrics   prometheus.Registerer
	Log       *slog.Logger
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) error {
	kind := trigger.Kind[*fissionv1.TimeTrigger]{
		Object:     &fissionv1.TimeTrigger{},
		LimitName:  "timers",
		Limit:      func(plan membership.Plan) int { return plan.Timers },
		Target:     func(t *fissionv1.TimeTrigger) routing.Reference { return routing.ReferenceOf(t.Spec.FunctionReference) },
		CopyStatus: func(to, from *fissionv1.TimeTrigger) { to.Status = from.Status },
	}
	return trigger.Setup(ctx, mgr, opts.Directory, opts.Status, kind, func(notifier trigger.Notifier) trigger.Driver[*fissionv1.TimeTrigger] {
		s := newScheduler(newMark(opts.API, opts.Namespace).raise, opts.Courier.Send, opts.Courier.Store, notifier, opts.Log)
		opts.Metrics.MustRegister(s.skipped)
		return s
	})
}
