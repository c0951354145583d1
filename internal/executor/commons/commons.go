// Package commons keeps the spares that tenants share, in a namespace made for that.
//
// There is a pool for each plan and runtime that some Environment uses. A pod
// that has been taken is its tenant's until it ends, and never comes back.
// Nobody waits here: a function that gets no spare at once starts a pod of its own.
package commons

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

const (
	workers = 4
	// refillDelay keeps a spare's replacement from competing with the call that took it.
	refillDelay = 100 * time.Millisecond
)

// Config is what the Commons work with.
type Config struct {
	// Namespace is that of the shared spares.
	Namespace  string
	Namespaces kube.View[*corev1.Namespace]
	Plans      kube.View[*lodgev1.TenantPlan]
	Directory  *membership.Directory
	Fleet      *fleet.Fleet
	Capacity   *capacity.Capacity
	Resolver   *revision.Resolver
	Pods       podspec.Config
	Status     status.Writer
	// Least is how many spares a quiet pool has, and Budget the most that all pools have together.
	Least, Budget int
	Metrics       prometheus.Registerer
	Log           *slog.Logger
}

// Key names a pool.
type Key struct{ Plan, Image string }

func keyOf(pod fleet.Pod) Key { return Key{pod.Commons.Plan, pod.Commons.Image} }

// Commons is safe for concurrent use.
type Commons struct {
	Config
	loop    *kube.Loop[Key]
	reports *kube.Loop[string]
	asks    *prometheus.CounterVec
	began   time.Time

	// mu is taken before the capacity's lock and the fleet's, and never held over a request.
	mu    sync.Mutex
	pools map[Key]*pool
	// users has the pool of each Environment that can take shared spares.
	users map[client.ObjectKey]*pool
}

type pool struct {
	key    Key
	users  int
	demand demand
	// target is within the budget. ready and fault are as of the last reconcile.
	target, ready int
	fault         *problem.Problem
	// retryAt is when a pod may next be created, after one that was refused or did not start.
	retryAt time.Time
}

// New returns Commons, which must be run.
func New(config Config) *Commons {
	c := &Commons{
		Config:  config,
		loop:    kube.NewLoop("shared-pool", workers, func(key Key) string { return key.Plan }),
		reports: kube.NewLoop("shared-pool-status", 1, func(plan string) string { return plan }),
		began:   time.Now(),
		pools:   map[Key]*pool{},
		users:   map[client.ObjectKey]*pool{},
	}
	c.register(config.Metrics)
	return c
}

// Run keeps the pools until ctx ends. The fleet must already know its pods.
func (c *Commons) Run(ctx context.Context) error {
	if _, err := c.Plans.OnChange(c.planChanged); err != nil {
		return err
	}
	var reporter sync.WaitGroup
	defer reporter.Wait()
	reporter.Go(func() { _ = c.reports.Run(ctx, c.Log, c.report) }) // it ends with ctx, as the other does
	return c.loop.Run(ctx, c.Log, c.reconcile)
}

func (c *Commons) planChanged(before, after *lodgev1.TenantPlan) {
	if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation {
		return
	}
	if after != nil {
		c.reports.AddAfter(after.Name, reportDelay)
	}
	c.requeueAll()
}

func (c *Commons) requeueAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.pools {
		c.loop.Add(key)
	}
}

// PodChanged is for the fleet to call.
func (c *Commons) PodChanged(pod fleet.Pod) {
	if pod.Shared() && pod.Assignment.FunctionUID == "" {
		c.loop.Add(keyOf(pod))
	}
}

// Use says which pool an Environment's functions would take from. The zero Key is none.
func (c *Commons) Use(env client.ObjectKey, key Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	was := c.users[env]
	if was != nil && was.key == key {
		return
	}
	if was != nil {
		delete(c.users, env)
		if was.users--; was.users == 0 {
			c.loop.Add(was.key)
		}
	}
	if key != (Key{}) {
		pl := c.pool(key)
		c.users[env] = pl
		if pl.users++; pl.users == 1 {
			c.loop.Add(key)
		}
	}
}

func (c *Commons) pool(key Key) *pool {
	if c.pools[key] == nil {
		c.pools[key] = &pool{key: key}
	}
	return c.pools[key]
}

// Lend loads a revision into at most that many spares, and returns how many it did.
func (c *Commons) Lend(ctx context.Context, rev *revision.Revision, pods int) (int, error) {
	tenant, inactive := c.Directory.Active(rev.Function.Namespace)
	if inactive != nil || !rev.Shares {
		return 0, nil
	}
	key := Key{tenant.Plan.Name, rev.Environment.Spec.Runtime.Image}
	// An order costs reads, so it is made only if a spare is to be had.
	if !c.offer(key, tenant, func(fleet.Pod) bool { return true }, false) {
		return 0, nil
	}
	order, err := c.Resolver.SharedOrder(ctx, rev, tenant)
	if errors.Is(err, code.ErrChanged) {
		return 0, nil // the Package's event is on its way
	} else if err != nil {
		return 0, err
	}
	load := func(pod fleet.Pod) bool {
		pod.Target.Version = rev.Version
		return c.Fleet.Load(pod, order)
	}
	lent := 0
	for lent < pods && c.offer(key, tenant, load, true) {
		lent++
	}
	return lent, nil
}

// offer calls take with the pool's spares, the oldest first, while the tenant has a share and room for one.
func (c *Commons) offer(key Key, tenant membership.Tenant, take func(fleet.Pod) bool, taking bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	pl, now := c.pool(key), time.Now()
	spares := c.spares(key, podspec.SharedTerms(tenant.Plan))
	if len(spares) == 0 {
		if pl.demand.miss(tenant.Name, now) {
			c.asks.WithLabelValues(outcomeEmpty).Inc()
			c.loop.Add(key)
		}
		return false
	}
	if !pl.demand.allows(tenant.Name, len(spares), pl.target, now) {
		return false
	}
	taken := c.Capacity.Borrow(tenant, spares[0].Size, func() bool { return slices.ContainsFunc(spares, take) })
	if taken && taking {
		pl.demand.take(tenant.Name, now)
		c.asks.WithLabelValues(outcomeTaken).Inc()
		c.loop.AddAfter(key, refillDelay)
	}
	return taken
}

// spares returns a pool's pods that are ready, and were made under these terms.
func (c *Commons) spares(key Key, terms string) []fleet.Pod {
	spares := slices.DeleteFunc(c.Fleet.In(c.Namespace), func(pod fleet.Pod) bool {
		return keyOf(pod) != key || pod.Commons.Terms != terms || !ready(pod)
	})
	slices.SortFunc(spares, func(a, b fleet.Pod) int { return a.Since.Compare(b.Since) })
	return spares
}

func ready(pod fleet.Pod) bool { return pod.Unassigned() && pod.Phase == fleet.Spare && !pod.Broken() }
