// Package capacity owns a tenant's limit on pods: what counts against it, who
// may have another pod, and whose pod gives way when there is no room. It also
// bounds the pods that are starting across all tenants, and says whose turn it is.
//
// Calls, preloads, spares and builds all ask here. A tenant only ever gives up
// its own pods. Nothing is kept for a tenant that has no Deployment and no shortage.
package capacity

import (
	"context"
	"sync"
	"time"

	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
)

// Fleet is the part of [fleet.Fleet] that a Capacity uses.
type Fleet interface {
	In(namespace string) []fleet.Pod
	Enter(launch *fleet.Launch) error
	Create(ctx context.Context, launch *fleet.Launch) error
	Retire(pod fleet.Pod) fleet.Pod
	Delete(pod fleet.Pod, grace time.Duration)
	Abandon(pod fleet.Pod)
}

// Config is what a Capacity works with. Its functions are called without the Capacity's lock.
type Config struct {
	Fleet Fleet
	// LastUsed returns when a function's pod last had a call.
	LastUsed func(fleet.Pod) time.Time
	// Pinned reports whether a pod is needed although it is idle: a spare that
	// is on its way to a function, or a replica that MinScale asks for.
	Pinned func(fleet.Pod) bool
	// Wake tells a function that it is to give up a pod. It must not block.
	Wake func(lease.Function)
	Now  func() time.Time
	// ClusterStarts is the most pods that are starting at once. Zero means as many as the cluster is found to take.
	ClusterStarts int
}

// Capacity is safe for concurrent use.
type Capacity struct {
	config Config
	starts starts

	// mu is taken before the fleet's lock, and never held over a request.
	mu sync.Mutex
	// reserved holds Deployments' replicas, by namespace and then by function UID.
	reserved map[string]map[string]int
	// shortages is by namespace.
	shortages map[string]*shortage
	swept     time.Time
}

// New returns a Capacity for one term of leadership.
func New(config Config) *Capacity {
	return &Capacity{
		config: config, reserved: map[string]map[string]int{}, shortages: map[string]*shortage{},
		starts: starts{schedule: newSchedule(config.ClusterStarts), waits: newWaits()},
	}
}

// Start creates a pod if its tenant has room. If not, the error is one of which [Short] is true.
func (c *Capacity) Start(ctx context.Context, launch *fleet.Launch, plan membership.Plan) error {
	if err := c.admit(launch, plan); err != nil {
		return err
	}
	return c.config.Fleet.Create(ctx, launch)
}

func (c *Capacity) admit(launch *fleet.Launch, plan membership.Plan) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	namespace := launch.Pod.Key.Namespace
	if c.free(namespace, plan) == 0 {
		return Full(plan)
	}
	launch.Measure(plan)
	if p := overTotal(c.config.Fleet.In(namespace), launch, plan, c.config.Now()); p != nil {
		return p
	}
	return c.config.Fleet.Enter(launch)
}

// Reserve holds room for a Deployment's replicas before their pods exist. It returns
// how many of want the Deployment may have, and never takes back any of the have that
// it already asks for. Wanting none ends the reservation.
func (c *Capacity) Reserve(fn lease.Function, have, want int, plan membership.Plan) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if want > have {
		c.reserve(fn, have)
		want = min(want, have+c.free(fn.Namespace, plan))
	}
	c.reserve(fn, want)
	return want
}

func (c *Capacity) reserve(fn lease.Function, replicas int) {
	reserved := c.reserved[fn.Namespace]
	switch {
	case replicas == 0:
		if delete(reserved, string(fn.UID)); len(reserved) == 0 {
			delete(c.reserved, fn.Namespace)
		}
	case reserved == nil:
		c.reserved[fn.Namespace] = map[string]int{string(fn.UID): replicas}
	default:
		reserved[string(fn.UID)] = replicas
	}
}

func (c *Capacity) free(namespace string, plan membership.Plan) int {
	return max(plan.Pods-used(c.config.Fleet.In(namespace), c.reserved[namespace], c.config.Now()), 0)
}
