// Package messagequeue serves MessageQueueTriggers, and the brokers that functions publish to.
//
// It consumes nothing itself. Triggers on built-in topics go to storage, and the
// rest to one connector pod in the tenant's namespace, so no server of Lodge's dials
// an address that a tenant wrote. Both say how each trigger is doing, which becomes its status.
package messagequeue

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/trigger"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/mesh"
)

type queueTrigger = *fissionv1.MessageQueueTrigger

// Options are what queue triggers need of the executor.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	// API reads from the API server, not from a cache.
	API client.Reader
	// Namespace is Lodge's own.
	Namespace string
	Log       *slog.Logger
	Install   queues.Install

	// StorageMesh is where TLS reaches storage.
	StorageMesh string
	TLS         *tls.Config

	Connector podspec.Connector
	// Key derives the connectors' tokens, so that every executor knows them.
	Key mesh.Key
	// Pods returns nil until this executor has taken over the pods.
	Pods func() (*fleet.Fleet, *capacity.Capacity)
	// Provisioned returns nil once a tenant has its account and its NetworkPolicy.
	Provisioned func(namespace string) error
}

// views are the caches that the controller reads.
type views struct {
	triggers  kube.View[queueTrigger]
	functions kube.View[*fissionv1.Function]
	versions  kube.View[*fissionv1.FunctionVersion]
	tenants   kube.View[*lodgev1.Tenant]
	pods      kube.View[*corev1.Pod]
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) error {
	var v views
	var errs [5]error
	v.triggers, errs[0] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.MessageQueueTrigger{})
	v.functions, errs[1] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.Function{})
	v.versions, errs[2] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.FunctionVersion{})
	v.tenants, errs[3] = kube.NewView(ctx, mgr.GetCache(), &lodgev1.Tenant{})
	v.pods, errs[4] = kube.NewView(ctx, mgr.GetCache(), &corev1.Pod{})
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	served, err := readEpoch(ctx, opts)
	if err != nil {
		return err
	}
	d := &driver{Options: opts, views: v, epoch: served}
	kind := trigger.Kind[queueTrigger]{
		Object:     &fissionv1.MessageQueueTrigger{},
		LimitName:  "queueTriggers",
		Limit:      func(plan membership.Plan) int { return plan.QueueTriggers },
		Target:     func(obj queueTrigger) routing.Reference { return routing.ReferenceOf(obj.Spec.FunctionReference) },
		Check:      d.check,
		CopyStatus: func(to, from queueTrigger) { to.Status = from.Status },
	}
	return trigger.Setup(ctx, mgr, opts.Directory, opts.Status, kind, func(notifier trigger.Notifier) trigger.Driver[queueTrigger] {
		d.board = newBoard(notifier)
		return d
	})
}
