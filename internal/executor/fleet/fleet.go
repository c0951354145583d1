// Package fleet knows every pod that Lodge runs for tenants, and is the only
// part of the executor that creates, loads and deletes function pods.
//
// It joins three sources, each of which may lag: the pod watch, the fetchers' own
// answers, and what the executor has just done. It decides nothing. Apart from
// [Fleet.Create], no method waits for the network, so none is slow on a call's path.
package fleet

import (
	"context"
	"crypto/ed25519"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/usage"
)

const writers = 16

// Config is what a Fleet works with.
type Config struct {
	API client.Client
	// Core reads the log of a pod that has crashed, and the Events of one that does not start.
	Core      typedcorev1.CoreV1Interface
	Pods      kube.View[*corev1.Pod]
	Directory *membership.Directory
	Keys      Keys
	// AnnounceURL is where the fetchers of new pool pods announce themselves.
	AnnounceURL string
	Meter       *usage.Meter
	Log         *slog.Logger
	// Changed is told of each pod that has changed or gone. It is never called
	// from within a method of the Fleet, nor under its lock.
	Changed func(Pod)
	// Assigned is told, in the same way, of a pod that has been given an order or a version.
	Assigned func(client.ObjectKey)
	// HoldsLog reports whether deleting a pod now could lose its last lines. It soon stops saying so.
	HoldsLog func(client.ObjectKey) bool
}

// Keys derives what pods are recognised by.
type Keys struct{ mesh.Key }

// Signing returns the key that signs load orders.
func (k Keys) Signing() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(k.Derive("orders")) }

// Public returns the key that pods check load orders with.
func (k Keys) Public() ed25519.PublicKey {
	public, _ := k.Signing().Public().(ed25519.PublicKey)
	return public
}

// Fleet is safe for concurrent use.
type Fleet struct {
	config   Config
	signing  ed25519.PrivateKey
	fetchers *fetcherapi.Client
	writes   *kube.Loop[client.ObjectKey]
	// eventTurns bounds how many lists of Events are read at once.
	eventTurns chan struct{}
	// life ends the probes, which outlive the calls that start them.
	life context.Context

	mu sync.Mutex
	// pods is by the namespace that a pod is in, and held by its [Pod.Tenant].
	pods index[string]
	held index[client.ObjectKey]
	// synced is set once the pods that were already there have been seen.
	synced bool
}

// New returns a Fleet that lives until ctx ends.
func New(ctx context.Context, config Config) *Fleet {
	return &Fleet{
		config:   config,
		signing:  config.Keys.Signing(),
		fetchers: fetcherapi.NewClient(),
		writes:   kube.NewLoop("pod", writers, func(key client.ObjectKey) string { return key.Namespace }),
		life:     ctx,

		eventTurns: make(chan struct{}, eventReaders),

		pods: index[string]{},
		held: index[client.ObjectKey]{},
	}
}

// Adopt starts watching pods, and returns once it knows all that exist.
func (f *Fleet) Adopt(ctx context.Context) error {
	registration, err := f.config.Pods.OnChange(f.observe)
	if err != nil {
		return err
	}
	if err := f.config.Directory.OnChange(f.tenantChanged); err != nil {
		return err
	}
	if !toolscache.WaitFor(ctx, "", registration.HasSyncedChecker()) {
		return ctx.Err()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.synced = true
	return nil
}

// Run carries out the writes that the other methods ask for.
func (f *Fleet) Run(ctx context.Context) error {
	defer f.fetchers.Close()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return f.writes.Run(ctx, f.config.Log, f.write) })
	group.Go(func() error { f.meterPods(ctx); return nil })
	return group.Wait()
}

// In returns a tenant's pods of every role, in no order. A shared spare moves here from its own namespace when it is taken.
func (f *Fleet) In(namespace string) []Pod {
	f.mu.Lock()
	defer f.mu.Unlock()
	pods := make([]Pod, 0, len(f.held[namespace]))
	for _, r := range f.held[namespace] {
		pods = append(pods, r.Pod)
	}
	return pods
}

// Get returns one pod.
func (f *Fleet) Get(key client.ObjectKey) (Pod, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.pods[key.Namespace][key.Name]; r != nil {
		return r.Pod, true
	}
	return Pod{}, false
}

// NameVersion tells a function's pods of one revision which version that is, for their logs.
func (f *Fleet) NameVersion(owner lease.Function, revision, version string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.pods[owner.Namespace] {
		if r.Owner() == owner && r.Assignment.Revision == revision && r.Target.Version != version {
			r.Target.Version = version
			go f.config.Assigned(r.Key)
		}
	}
}

// Load gives an order to a spare pod, whose Target names the version that it is to serve.
// It reports false if the pod is no longer one, or is Suspect.
func (f *Fleet) Load(pod Pod, order fetcherapi.Order) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.find(pod)
	if r == nil || r.Phase != Spare || r.Leaving || r.Suspect {
		return false
	}
	r.Target.Version = pod.Target.Version
	if r.Shared() {
		order.Assignment.Seal = f.config.Keys.loanSeal(r.Key, order.Assignment)
	}
	f.assign(r, order.Assignment)
	r.order, r.Adopted = &order, false
	r.enter(Loading, nil, time.Now())
	f.probe(r)
	go f.config.Assigned(r.Key)
	return true
}

// Check probes a pod that a router could not reach. One that has gone, or stays silent, is then Failed.
func (f *Fleet) Check(pod Pod) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.find(pod); r != nil {
		f.probe(r)
	}
}

// Fail gives up on a pod that is Loading or Loaded, unless its phase has changed since
// the snapshot was taken. For a Loaded pod, cause also becomes the Incident.
func (f *Fleet) Fail(pod Pod, cause *problem.Problem) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.find(pod)
	switch {
	case r == nil, r.Phase != pod.Phase:
		return
	case r.Phase == Loading:
		r.enter(Failed, cause, time.Now())
	case r.Phase == Loaded:
		r.fail(cause, time.Now())
	}
	go f.tell(pod, r.Pod)
}

// Retire marks a pool pod to take no further call, and returns it as it then is.
func (f *Fleet) Retire(pod Pod) Pod {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.find(pod)
	if r == nil {
		pod.Retired, pod.Leaving = time.Now(), true
		return pod
	}
	if r.Retired.IsZero() {
		r.Retired = time.Now()
	}
	return r.Pod
}

// Delete removes a pod, giving its processes grace to exit. It does nothing if
// the pod has got a function since the snapshot was taken.
func (f *Fleet) Delete(pod Pod, grace time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.find(pod); r != nil && r.Assignment.FunctionUID == pod.Assignment.FunctionUID {
		f.delete(r, grace)
	}
}

func (f *Fleet) delete(r *record, grace time.Duration) {
	if r.grace == nil {
		r.leave(time.Now())
		r.grace = new(int64(grace / time.Second))
		f.writes.Add(r.Key)
	}
}

func (f *Fleet) tenantChanged(namespace string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.held[namespace] {
		f.hasten(r)
	}
}

// hasten cuts short the grace of a suspended tenant's pod, whoever has deleted it.
func (f *Fleet) hasten(r *record) {
	hastened := r.grace != nil && *r.grace <= int64(SuspendGrace/time.Second)
	if !r.Leaving || hastened {
		return
	}
	if tenant, _ := f.config.Directory.Lookup(r.Tenant()); tenant.Suspended {
		r.grace = nil
		f.delete(r, SuspendGrace)
	}
}

// act starts the work that a record's transitions have called for.
func (f *Fleet) act(r *record) {
	if clue := r.takeClue(); clue != nil {
		go f.trace(r, clue)
	}
	if r.stalling() && !r.stall.watched {
		r.stall.watched = true
		go f.watchStall(r)
	}
}

// change applies a transition under the lock, and tells of it.
func (f *Fleet) change(r *record, transition func(now time.Time)) {
	f.mu.Lock()
	was := r.Pod
	transition(time.Now())
	pod := r.Pod
	f.mu.Unlock()
	f.tell(was, pod)
}

func (f *Fleet) tell(was, pod Pod) {
	if pod == was || f.life.Err() != nil {
		return
	}
	if was.Owner() != pod.Owner() {
		f.config.Changed(was) // whoever counted on it is a pod short
	}
	f.config.Changed(pod)
}

// find returns the record of a snapshot's pod, but not that of a namesake.
func (f *Fleet) find(pod Pod) *record {
	r := f.pods[pod.Key.Namespace][pod.Key.Name]
	if r == nil || !r.Born.Equal(pod.Born) {
		return nil
	}
	return r
}

func (f *Fleet) add(pod Pod) *record {
	pod.Phase, pod.Born, pod.Since = Starting, time.Now(), time.Now()
	pod.Target.Name = pod.Key.Name
	r := &record{Pod: pod}
	f.pods.put(pod.Key.Namespace, pod.Key.Name, r)
	f.held.put(pod.Tenant(), pod.Key, r)
	return r
}

func (f *Fleet) remove(r *record) {
	f.accrue(r, time.Now())
	r.Leaving = true // ends its probe
	r.excuseCrash()
	f.pods.remove(r.Key.Namespace, r.Key.Name)
	f.held.remove(r.Tenant(), r.Key)
}
