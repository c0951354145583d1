package executor

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/collector"
	"lodge.dev/lodge/internal/executor/commons"
	"lodge.dev/lodge/internal/executor/deployment"
	"lodge.dev/lodge/internal/executor/downlink"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/function"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/executor/pool"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// functions is the part of the executor that runs functions: pods, pools, Deployments and leases.
type functions struct {
	*executor

	pods        kube.View[*corev1.Pod]
	functions   kube.View[*fissionv1.Function]
	versions    kube.View[*fissionv1.FunctionVersion]
	versionsOf  releases.Finder
	namespaces  kube.View[*corev1.Namespace]
	plans       kube.View[*lodgev1.TenantPlan]
	resolver    *revision.Resolver
	deployments *deployment.Writer
	leases      *downlink.Server

	// These exist only in a leader.
	queue     atomic.Pointer[function.Queue]
	fleet     atomic.Pointer[fleet.Fleet]
	capacity  atomic.Pointer[capacity.Capacity]
	collector atomic.Pointer[collector.Collector]
}

func (e *executor) addFunctions(ctx context.Context) error {
	core, err := typedcorev1.NewForConfig(kube.Unthrottled(e.REST))
	if err != nil {
		return err
	}
	keys := fleet.Keys{Key: e.signingKey}
	f := &functions{
		executor: e,
		resolver: &revision.Resolver{
			API: e.api, Core: core.RESTClient(), Key: e.signingKey, StorageKey: e.key, StorageURL: e.StorageURL,
			InternalURL: e.internalURL(), Runtimes: e.Runtimes,
		},
		deployments: &deployment.Writer{
			API:  e.api,
			Keys: keys,
			Pods: podspec.Config{FetcherImage: e.FetcherImage, PullPolicy: e.PullPolicy, PublicKey: keys.Public(), Platform: e.Platform},
		},
	}
	if err := f.openViews(ctx); err != nil {
		return err
	}
	e.ledger = ledger.New(ledger.Config{Changed: func(fn lease.Function) {
		if queue := f.queue.Load(); queue != nil {
			queue.Hurry(fn)
		}
	}})
	f.leases = downlink.NewServer(downlink.Config{Ledger: e.ledger, Client: e.api, Namespace: e.Namespace, TLS: e.tls, Log: e.Log})
	e.meshMux.Handle(lease.Path, f.leases)
	e.announceMux.HandleFunc("POST "+fetcherapi.PathAnnounce, func(w http.ResponseWriter, r *http.Request) {
		if fleet := f.fleet.Load(); fleet != nil {
			fleet.ServeHTTP(w, r)
		} else {
			http.Error(w, "not the leader", http.StatusServiceUnavailable)
		}
	})
	return errors.Join(e.manager.Add(manager.RunnableFunc(f.lead)), f.addBuilds(ctx), f.addReleases(ctx), f.addQueues(ctx))
}

func (f *functions) openViews(ctx context.Context) error {
	informers := f.manager.GetCache()
	var errs [10]error
	f.pods, errs[0] = kube.NewView(ctx, informers, &corev1.Pod{})
	f.functions, errs[1] = kube.NewView(ctx, informers, &fissionv1.Function{})
	f.resolver.Tenants, errs[2] = kube.NewView(ctx, informers, &lodgev1.Tenant{})
	f.resolver.Environments, errs[3] = kube.NewView(ctx, informers, &fissionv1.Environment{})
	f.resolver.Packages, errs[4] = kube.NewView(ctx, informers, &fissionv1.Package{})
	f.deployments.Deployments, errs[5] = kube.NewView(ctx, informers, &appsv1.Deployment{})
	f.deployments.Autoscalers, errs[6] = kube.NewView(ctx, informers, &autoscalingv2.HorizontalPodAutoscaler{})
	f.versions, errs[7] = kube.NewView(ctx, informers, &fissionv1.FunctionVersion{})
	f.namespaces, errs[8] = kube.NewView(ctx, informers, &corev1.Namespace{})
	f.plans, errs[9] = kube.NewView(ctx, informers, &lodgev1.TenantPlan{})
	err := errors.Join(errs[:]...)
	if err == nil {
		f.versionsOf, err = releases.NewFinder(f.versions)
	}
	return err
}

// lead runs while this executor is the leader. Every cache has synced by then,
// and nothing is decided before the fleet has adopted the pods that exist.
func (f *functions) lead(ctx context.Context) error {
	core, err := typedcorev1.NewForConfigAndClient(f.manager.GetConfig(), f.manager.GetHTTPClient())
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	queue := function.NewQueue()
	f.queue.Store(&queue)

	var (
		pools  *pool.Pools
		shared *commons.Commons
		room   *capacity.Capacity
		pods   *fleet.Fleet
	)
	pods = fleet.New(ctx, fleet.Config{
		API: f.api, Core: core, Pods: f.pods, Directory: f.directory, Keys: f.deployments.Keys, Meter: f.meter, Log: f.Log,
		AnnounceURL: "http://" + f.advertised(f.Announce),
		Changed: func(pod fleet.Pod) {
			queue.PodChanged(pod)
			pools.PodChanged(pod)
			f.noticePod(pod.Key)
			shared.PodChanged(pod)
			// News of a pod can overtake earlier news, so the schedule is told how it is now.
			if latest, exists := pods.Get(pod.Key); exists {
				room.PodChanged(latest, false)
			} else {
				room.PodChanged(pod, true)
			}
		},
		Assigned: f.noticePod, HoldsLog: f.holdsLog,
	})
	collect, err := f.collectLogs(ctx, pods.Get)
	if err != nil {
		return err
	}
	room = capacity.New(capacity.Config{
		Fleet: pods, Wake: queue.Hurry, Now: time.Now, ClusterStarts: f.ClusterStarts,
		LastUsed: func(pod fleet.Pod) time.Time { return f.ledger.Usage(pod.Owner()).Pods[pod.Target.UID].LastUsed },
		Pinned:   func(pod fleet.Pod) bool { return pools.Promised(pod) || f.withinMinScale(pod) },
	})
	shared = commons.New(commons.Config{
		Namespace: lodgev1.SharedNamespace(f.Namespace), Namespaces: f.namespaces, Plans: f.plans, Directory: f.directory,
		Fleet: pods, Capacity: room, Resolver: f.resolver, Pods: f.deployments.Pods, Status: f.status,
		Least: f.SharedSpares, Budget: f.SharedSpareBudget, Metrics: f.metrics, Log: f.Log,
	})
	pools = pool.New(pool.Config{
		Fleet: pods, Capacity: room, Commons: shared, Resolver: f.resolver, Directory: f.directory, Status: f.status, Pods: f.deployments.Pods,
		Budget: f.SpareBudget, Idle: f.SpareIdle, MaxStarting: f.MaxStarting, Log: f.Log, Wake: queue.Hurry,
	})
	deployments := &deployment.Source{Writer: f.deployments, Fleet: pods, Capacity: room, Resolver: f.resolver, Wake: queue.Hurry}
	scaler := function.NewScaler(queue, function.Config{
		Functions: f.functions, Versions: f.versions, VersionsOf: f.versionsOf, Directory: f.directory, Resolver: f.resolver, API: f.api,
		Fleet: pods, NameVersion: pods.NameVersion, Ledger: f.ledger, Capacity: room, Pools: pools, Deployments: deployments,
		Status: f.status, Meter: f.meter, Metrics: f.metrics, Log: f.Log, Now: time.Now,
	})
	f.metrics.MustRegister(pods)
	f.metrics.MustRegister(room.Metrics()...)
	f.capacity.Store(room)
	f.fleet.Store(pods)

	// The parts run even if adoption was cut short, since that is what ends their queues.
	err = errors.Join(pods.Adopt(ctx), deployments.OnChange(queue.Add))
	for _, run := range []func(context.Context) error{pods.Run, shared.Run, pools.Run, scaler.Run, f.leases.Run, collect} {
		group.Go(func() error { return run(ctx) })
	}
	return errors.Join(err, group.Wait())
}

func (f *functions) withinMinScale(pod fleet.Pod) bool {
	if pod.Pooled() {
		return false
	}
	fn, ok := f.functions.Get(pod.Key.Namespace, pod.Assignment.Function)
	if ok && fn.UID != pod.Owner().UID {
		return false // a version has no least scale
	}
	return !ok || fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale > 0
}
