// Package collector keeps the output of function and build pods, whatever their image,
// by following pods/log and handing each line to the shipper.
//
// A kubelet serves a log that is being followed to its end, even when the pod is deleted.
// So whoever deletes a pod asks [Collector.Holds] first, and waits only while no stream is open.
package collector

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// maxHold is how long a pod's deletion waits for its log to be opened.
	maxHold = 3 * time.Second
	// maxAfterlife is how long a stream may outlive its pod, as it does while storage is away or the node is lost.
	maxAfterlife = 5 * time.Minute
	// resumesPerSecond spreads a new leader's requests.
	resumesPerSecond = 50
)

// Config is what a Collector works with.
type Config struct {
	Pods kube.View[*corev1.Pod]
	// Known is [fleet.Fleet.Get], and Tenant is [membership.Directory.Lookup].
	Known  func(client.ObjectKey) (fleet.Pod, bool)
	Tenant func(namespace string) (membership.Tenant, bool)
	// Open reads pods/log. See [Opener].
	Open    func(context.Context, client.ObjectKey, *corev1.PodLogOptions) (io.ReadCloser, error)
	Cursors func(ctx context.Context, streams []string) (map[string]journal.Cursor, error)
	Shipper *journal.Shipper
	Metrics prometheus.Registerer
	Log     *slog.Logger
}

// Collector follows pods for one term as leader. It is safe for concurrent use.
type Collector struct {
	config  Config
	life    context.Context
	started time.Time
	resumes *rate.Limiter
	open    prometheus.Gauge
	skips   prometheus.Counter
	tasks   sync.WaitGroup

	mu   sync.Mutex
	pods map[types.UID]*followed
	// inherited has the pods that an earlier leader may have read, until they are followed or gone.
	inherited map[types.UID]bool
}

// New returns a Collector that lives until ctx ends. The cache of pods must have synced.
func New(ctx context.Context, config Config) *Collector {
	c := newCollector(ctx, config)
	for _, pod := range config.Pods.All() {
		c.inherited[pod.UID] = true
	}
	return c
}

func newCollector(ctx context.Context, config Config) *Collector {
	factory := promauto.With(config.Metrics)
	return &Collector{
		config: config, life: ctx, started: time.Now(), resumes: rate.NewLimiter(resumesPerSecond, resumesPerSecond),
		pods: map[types.UID]*followed{}, inherited: map[types.UID]bool{},
		open: factory.NewGauge(prometheus.GaugeOpts{Name: "lodge_log_collector_streams", Help: "Logs of containers that are being followed."}),
		skips: factory.NewCounter(prometheus.CounterOpts{
			Name: "lodge_log_collector_skips_total", Help: "Times that part of a flooding container's log was passed over unread.",
		}),
	}
}

// Run watches pods, and returns once the Collector's life and all its streams have ended.
func (c *Collector) Run() error {
	_, err := c.config.Pods.OnChange(func(before, after *corev1.Pod) {
		// After a break in the watch, a namesake arrives as an update.
		replaced := before != nil && after != nil && before.UID != after.UID
		if after == nil || replaced {
			c.forget(before.UID)
		}
		c.Notice(client.ObjectKeyFromObject(cmp.Or(after, before)))
	})
	if err != nil {
		return err
	}
	<-c.life.Done()
	c.mu.Lock() // no stream starts after this
	clear(c.inherited)
	c.mu.Unlock()
	c.tasks.Wait()
	return nil
}

// Notice looks at a pod again, since it may have got a function. It waits for no network.
func (c *Collector) Notice(key client.ObjectKey) { c.notice(key) }

func (c *Collector) notice(key client.ObjectKey) *followed {
	// The cache is read under the lock, so that no pod is taken up after it has been forgotten.
	c.mu.Lock()
	defer c.mu.Unlock()
	pod, ok := c.config.Pods.Get(key.Namespace, key.Name)
	if !ok || c.life.Err() != nil {
		return nil
	}
	known, _ := c.config.Known(key)
	subject, ok := whose(pod, known, c.config.Tenant)
	f := c.pods[pod.UID]
	switch {
	case f != nil && ok:
		f.update(pod, subject)
	case f != nil:
		// The last lines of a tenant that is leaving are still its own.
		f.update(pod, f.view.Load().subject)
	case ok:
		// A spare that this leader gave its function has not been read before.
		loadedHere := known.Pooled() && !known.Adopted
		f = c.follow(pod, subject, c.inherited[pod.UID] && !loadedHere)
		c.pods[pod.UID] = f
		delete(c.inherited, pod.UID)
	}
	return f
}

func (c *Collector) forget(uid types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f := c.pods[uid]; f != nil {
		f.leave()
	}
	delete(c.pods, uid)
	delete(c.inherited, uid)
}

// Holds reports whether deleting a pod now could lose its last lines. It hurries their
// reading, and is true for no longer than [maxHold] after it was first asked about the pod.
func (c *Collector) Holds(key client.ObjectKey) bool {
	f := c.notice(key)
	return f != nil && !c.config.Shipper.Off() && f.holds(time.Now())
}
