// Package build keeps every Package's status, and builds those that have source.
//
// A build is one pod, named after its inputs, that leaves its outcome in its own
// status. So an executor that restarts finds its builds again, and a stale cache
// cannot start one twice. The result goes into the Package's status: the spec
// stays the user's. Packages of one tenant that need the same build share it.
// One sweep for the cluster finds the archives that storage has lost, and what was
// built is then built again.
package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/stock"
)

// What applies where [Options] say nothing.
const (
	DefaultTimeout       = 15 * time.Minute
	DefaultMax           = 20
	DefaultSweepInterval = 30 * time.Second
)

const workers = 8

// Options are what the controller works with.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	Metrics   prometheus.Registerer
	Log       *slog.Logger

	Pods podspec.Config
	// Runtimes are the install's images, which an Environment may follow.
	Runtimes map[string]lodgev1.RuntimeImages
	// CreatePod creates a Package's build pod. It returns a problem while the tenant has no room for it,
	// and capacity.ErrQueued if it will call wake when the pod may start.
	CreatePod func(ctx context.Context, pkg string, pod *corev1.Pod, plan membership.Plan, wake func()) error
	// Stall says what holds up a pod that its node has not set up, if that is known.
	Stall func(*corev1.Pod) *problem.Problem
	// AwaitLog returns once a pod can be deleted without losing its output. It may be nil.
	AwaitLog func(context.Context, client.ObjectKey)
	// Key signs the tickets for StorageURL.
	Key        mesh.Key
	StorageURL string
	// Stock is asked for lost archives, once in each SweepInterval.
	Stock         *stock.Client
	SweepInterval time.Duration
	// Namespace is Lodge's own.
	Namespace string

	// Timeout bounds a build, from the creation of its pod.
	Timeout time.Duration
	// Max is the most builds at once in the cluster.
	Max int
}

type reconciler struct {
	Options

	api  client.Client
	logs typedcorev1.PodsGetter

	packages     kube.View[*fissionv1.Package]
	environments kube.View[*fissionv1.Environment]
	tenants      kube.View[*lodgev1.Tenant]
	pods         kube.View[*corev1.Pod]

	turns    *turns
	errands  *errands
	adopt    sync.Once
	efforts  efforts
	rebuilds rebuilds
	census   atomic.Pointer[census]
	ended    *prometheus.CounterVec
}

// Setup adds the Package controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	options.Timeout, options.Max = cmp.Or(options.Timeout, DefaultTimeout), cmp.Or(options.Max, DefaultMax)
	options.SweepInterval = cmp.Or(options.SweepInterval, DefaultSweepInterval)
	r := &reconciler{Options: options, api: mgr.GetClient(), turns: newTurns(options.Max), rebuilds: rebuilds{byPackage: map[types.UID][]rebuild{}}}
	r.errands = newErrands()
	r.census.Store(&census{})
	var errs [6]error
	r.packages, errs[0] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.Package{})
	r.environments, errs[1] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.Environment{})
	r.tenants, errs[2] = kube.NewView(ctx, mgr.GetCache(), &lodgev1.Tenant{})
	r.pods, errs[3] = kube.NewView(ctx, mgr.GetCache(), &corev1.Pod{})
	r.logs, errs[4] = typedcorev1.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	errs[5] = r.registerMetrics()
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("set up builds: %w", err)
	}
	return builder.ControllerManagedBy(mgr).
		Named("package").
		WithOptions(kube.FairOptions(workers)).
		WatchesRawSource(kube.Source(r.subscribe)).
		WatchesRawSource(membership.Requeue(r.Directory, r.packages)).
		WatchesRawSource(source.Func(r.startSweeps)).
		Complete(r)
}

// subscribe queues a Package when it, or anything that its status depends on, changes.
func (r *reconciler) subscribe(enqueue kube.Enqueue) error {
	r.turns.wake = func(key client.ObjectKey) { enqueue(key.Namespace, key.Name) }
	r.errands.wake = r.turns.wake
	enqueueIf := func(namespace string, affected func(*fissionv1.Package) bool) {
		for _, pkg := range r.packages.In(namespace) {
			if affected(pkg) {
				enqueue(namespace, pkg.Name)
			}
		}
	}
	var errs [4]error
	_, errs[0] = r.packages.OnChange(func(before, after *fissionv1.Package) {
		pkg := cmp.Or(after, before)
		enqueue(pkg.Namespace, pkg.Name)
	})
	_, errs[1] = r.environments.OnChange(func(before, after *fissionv1.Environment) {
		if env := cmp.Or(after, before); before == nil || after == nil || before.Generation != after.Generation || before.UID != after.UID ||
			before.Annotations[lodgev1.AnnotationRuntime] != after.Annotations[lodgev1.AnnotationRuntime] {
			enqueueIf(env.Namespace, func(pkg *fissionv1.Package) bool { return pkg.Spec.Environment.Name == env.Name })
		}
	})
	_, errs[2] = r.tenants.OnChange(func(before, after *lodgev1.Tenant) {
		if provisioned(before) != provisioned(after) {
			enqueueIf(cmp.Or(after, before).Namespace, func(pkg *fissionv1.Package) bool { return pkg.Status.BuildStatus != fissionv1.BuildSucceeded })
		}
	})
	_, errs[3] = r.pods.OnChange(func(before, after *corev1.Pod) {
		for _, pod := range []*corev1.Pod{before, after} {
			if key, ok := packageOf(pod); ok {
				enqueue(key.Namespace, key.Name)
			}
		}
	})
	return errors.Join(errs[:]...)
}

func (r *reconciler) registerMetrics() error {
	r.ended = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "lodge_builds_total", Help: "Build pods that have ended, by the reason that their Package was given.",
	}, []string{"reason"})
	return errors.Join(
		r.Metrics.Register(r.ended),
		r.Metrics.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "lodge_builds_running", Help: "Builds that have their turn."},
			func() float64 { running, _ := r.turns.size(); return float64(running) })),
		r.Metrics.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "lodge_builds_queued", Help: "Builds that wait for their turn."},
			func() float64 { _, waiting := r.turns.size(); return float64(waiting) })),
	)
}
