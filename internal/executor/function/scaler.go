// Package function gives each Function the pods that its calls need, and reports on it.
//
// One level-triggered reconcile serves a first call, an update, a crash, a new
// leader and offboarding alike. It has three steps:
//
//   - observe reads what the Function should run (its revision), what runs (the
//     fleet) and what is being called (the ledger);
//   - decide is a pure function of that, of what it noted last time, and of the time;
//   - apply carries the decision out, and asks the pools and Deployments for pods.
//
// Old pods are let go only after new ones have loaded, and a pod that works is
// deleted only after every router has given it back.
package function

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/usage"
)

const workers = 16

// Fleet is the part of [fleet.Fleet] that a Scaler uses.
type Fleet interface {
	In(namespace string) []fleet.Pod
	Check(pod fleet.Pod)
	Fail(pod fleet.Pod, cause *problem.Problem)
	Retire(pod fleet.Pod) fleet.Pod
	Delete(pod fleet.Pod, grace time.Duration)
}

// Config is what a Scaler works with.
type Config struct {
	Functions kube.View[*fissionv1.Function]
	Versions  kube.View[*fissionv1.FunctionVersion]
	// VersionsOf finds a Function's among them.
	VersionsOf releases.Finder
	Directory  *membership.Directory
	Resolver   *revision.Resolver
	// NameVersion is [fleet.Fleet.NameVersion]. It may be nil.
	NameVersion func(owner lease.Function, revision, version string)
	// API confirms what the cache says before pods are stopped on its word.
	API client.Reader

	Fleet              Fleet
	Ledger             *ledger.Ledger
	Capacity           *capacity.Capacity
	Pools, Deployments supply.Source

	Status  status.Writer
	Meter   *usage.Meter
	Metrics prometheus.Registerer
	Log     *slog.Logger
	Now     func() time.Time
}

// Queue takes the functions that need a reconcile. It exists before the Scaler,
// because the fleet, the pools and the ledger all feed it.
type Queue struct {
	*kube.Loop[lease.Function]
}

// NewQueue returns a Queue for one Scaler.
func NewQueue() Queue {
	return Queue{kube.NewLoop("function", workers, tenantOf)}
}

// PodChanged is for the fleet to call. Like demand, a pod's news goes before changes of objects.
func (q Queue) PodChanged(pod fleet.Pod) {
	if pod.Assignment.FunctionUID != "" {
		q.Hurry(pod.Owner())
	}
}

// Scaler reconciles Functions.
type Scaler struct {
	Config
	queue   Queue
	reports *reporter
	metrics *metrics
	turns   patchTurns
	// wake and publish lead to the queue and the reporter.
	wake    func(lease.Function)
	publish func(lease.Function, *report)

	mu sync.Mutex
	// memories has no entry for an idle function.
	memories map[lease.Function]memory
}

// NewScaler returns a Scaler, which must be run.
func NewScaler(queue Queue, config Config) *Scaler {
	reports := newReporter(config.Status)
	return &Scaler{
		Config:   config,
		queue:    queue,
		reports:  reports,
		metrics:  newMetrics(config.Metrics),
		wake:     queue.Hurry,
		publish:  reports.set,
		memories: map[lease.Function]memory{},
	}
}

// Run reconciles until ctx ends. The fleet must already know its pods.
func (s *Scaler) Run(ctx context.Context) error {
	if err := s.watch(); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.queue.Run(ctx, s.Log, s.reconcile) })
	group.Go(func() error { return s.reports.loop.Run(ctx, s.Log, s.reports.write) })
	return group.Wait()
}

// watch queues a Function whenever it, or anything that it rests on, changes.
func (s *Scaler) watch() error {
	return errors.Join(
		s.Directory.OnChange(func(namespace string) { s.requeue(namespace, nil) }),
		onChange(s.Functions, s.functionChanged),
		onChange(s.Versions, s.versionChanged),
		onChange(s.Resolver.Tenants, func(before, after *lodgev1.Tenant) {
			if before == nil || after == nil || status.Ready(before) != status.Ready(after) {
				s.requeue(cmp.Or(after, before).Namespace, nil)
			}
		}),
		onChange(s.Resolver.Environments, func(before, after *fissionv1.Environment) {
			// Its count of spares changes at every cold start, and is of no interest here.
			if before != nil && after != nil && before.UID == after.UID && status.Ready(before) == status.Ready(after) && sameSpec(before, after) {
				return
			}
			env := cmp.Or(after, before)
			s.requeue(env.Namespace, func(spec *fissionv1.FunctionSpec, _ status.Object) bool { return spec.Environment.Name == env.Name })
		}),
		onChange(s.Resolver.Packages, func(before, after *fissionv1.Package) {
			pkg := cmp.Or(after, before)
			s.requeue(pkg.Namespace, func(spec *fissionv1.FunctionSpec, _ status.Object) bool {
				return spec.Package.PackageRef.Name == pkg.Name
			})
		}),
	)
}

func (s *Scaler) functionChanged(before, after *fissionv1.Function) {
	if after != nil {
		s.queue.Add(keyOf(after))
	}
	if before != nil && after != nil {
		for _, sibling := range membership.Overtakers(before, after, s.Functions.In) {
			s.queue.Add(keyOf(sibling))
		}
	}
	if gone := after == nil || keyOf(after) != keyOf(cmp.Or(before, after)); gone {
		s.queue.Add(keyOf(before))
		// Its place within the plan's limit is free.
		s.requeue(before.Namespace, func(_ *fissionv1.FunctionSpec, obj status.Object) bool {
			return status.Ready(obj).Reason == lodgev1.ReasonLimitExceeded
		})
	}
}

// requeue queues a namespace's Functions and versions, or those that match.
func (s *Scaler) requeue(namespace string, matches func(*fissionv1.FunctionSpec, status.Object) bool) {
	for _, fn := range s.Functions.In(namespace) {
		if matches == nil || matches(&fn.Spec, fn) {
			s.queue.Add(keyOf(fn))
		}
	}
	for _, v := range s.Versions.In(namespace) {
		if matches == nil || matches(&v.Spec.Snapshot, v) {
			s.requeueVersion(v)
		}
	}
}

func onChange[T client.Object](view kube.View[T], changed func(before, after T)) error {
	_, err := view.OnChange(changed)
	return err
}

func sameSpec(a, b metav1.Object) bool {
	return a.GetGeneration() == b.GetGeneration() && maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations())
}

func tenantOf(fn lease.Function) string { return fn.Namespace }

func keyOf(fn *fissionv1.Function) lease.Function {
	return lease.Function{Namespace: fn.Namespace, Name: fn.Name, UID: fn.UID}
}
