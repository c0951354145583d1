package messagequeue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/lease"
)

// askerName is the connector's among those who wait for room. No Function or Package can have it.
const askerName = ":connector"

// connectors runs one pod for each tenant that uses a broker.
type connectors struct {
	*driver
	loop *kube.Loop[string]

	mu sync.Mutex
	// posts has the tenants that want a connector. Only a tenant's step touches its post.
	posts map[string]*post
}

// post is what is remembered of a tenant's connector.
type post struct {
	link *link
	// failures counts the pods in a row that have failed. The last one did so for cause, and the next starts at retry.
	failures int
	cause    *problem.Problem
	retry    time.Time
	// told has the reason that was last announced for each function's destination.
	told map[destination]string
}

func newConnectors(d *driver) *connectors {
	return &connectors{driver: d, posts: map[string]*post{}, loop: kube.NewLoop("connector", tenantWorkers, func(namespace string) string { return namespace })}
}

// watch queues a tenant for every change, other than of a trigger, that bears on its connector.
func (c *connectors) watch() error {
	var errs [5]error
	_, errs[0] = c.pods.OnChange(func(before, after *corev1.Pod) {
		if pod := cmp.Or(after, before); pod.Labels[lodgev1.LabelRole] == lodgev1.RoleConnector {
			c.loop.Add(pod.Namespace)
		}
	})
	_, errs[1] = c.functions.OnChange(func(before, after *fissionv1.Function) {
		statusOnly := before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation
		for _, fn := range []*fissionv1.Function{before, after} {
			if fn != nil && !statusOnly && len(queues.Destinations(&fn.Spec)) > 0 {
				c.loop.Add(fn.Namespace)
			}
		}
	})
	_, errs[2] = c.versions.OnChange(func(before, after *fissionv1.FunctionVersion) {
		if v := cmp.Or(after, before); len(queues.Destinations(&v.Spec.Snapshot)) > 0 {
			c.loop.Add(v.Namespace)
		}
	})
	_, errs[3] = c.tenants.OnChange(func(before, after *lodgev1.Tenant) { c.loop.Add(cmp.Or(after, before).Namespace) })
	errs[4] = c.Directory.OnChange(c.loop.Add)
	return errors.Join(errs[:]...)
}

func (c *connectors) step(ctx context.Context, namespace string) (time.Duration, error) {
	pods, room := c.Pods()
	if pods == nil {
		return lookAgain / 10, nil
	}
	tenant, inactive := c.Directory.Active(namespace)
	var work broker.Assignment
	var routes []route
	if inactive == nil {
		_, work.Triggers = c.board.admitted(namespace)
		routes = routesOf(c.functions.In(namespace), c.versions.In(namespace), c.triggers.In(namespace), c.Install)
		work.Outlets = outletsOf(routes)
	}
	needed := len(work.Triggers)+len(work.Outlets) > 0
	bar := cmp.Or(inactive, barred(tenant.Plan, c.Connector))
	if inactive != nil {
		tenant.Plan = membership.PlanOf(nil) // a former tenant has none, and its pod goes under any
	}
	p := c.post(namespace, needed || len(routes) > 0)

	known, lagging := c.observe(pods, namespace, tenant.Plan, p.link)
	if lagging {
		return lookAgain / 10, nil
	}
	now := time.Now()
	m := decide(known, needed && bar == nil, now)
	for _, pod := range m.remove {
		pods.Delete(pod, podspec.ConnectorGraceSeconds*time.Second)
	}
	for _, pod := range known {
		if pod.Lost(now) {
			pods.Abandon(pod.Pod)
		}
	}
	if m.failed {
		p.fail(m.why, now)
	}

	var again time.Duration
	var err error
	asker := lease.Function{Namespace: namespace, Name: askerName}
	if m.create {
		m.why, again, err = c.create(ctx, room, asker, tenant, p)
	} else {
		room.Done(asker)
		room.Withdraw(bidderOf(namespace))
	}
	if m.serve == nil {
		p.hangUp()
	}
	var report *broker.Report
	if m.serve != nil {
		report, m.why = c.serve(ctx, p, m.serve, work)
	}
	why := cmp.Or(bar, p.explain(m.why))
	switch {
	case why != nil:
		c.board.hinder(namespace, work.Triggers, why)
	case report != nil:
		c.board.hear(namespace, work.Triggers, *report)
	}
	p.announce(c.Status.Events, routes, report, why)
	if report == nil && len(known) > 0 {
		again = cmp.Or(again, lookAgain)
	}
	return again, err
}

// post returns a tenant's, and keeps it only while it is in use.
func (c *connectors) post(namespace string, inUse bool) *post {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := cmp.Or(c.posts[namespace], &post{})
	if inUse {
		c.posts[namespace] = p
	} else {
		delete(c.posts, namespace)
		p.hangUp()
	}
	return p
}

// observe returns a tenant's connectors, oldest first. Lagging says that the cache has one that the fleet has yet to count.
func (c *connectors) observe(pods *fleet.Fleet, namespace string, plan membership.Plan, l *link) (known []connectorPod, lagging bool) {
	objects := map[string]*corev1.Pod{}
	for _, object := range c.pods.In(namespace) {
		if object.Labels[lodgev1.LabelRole] == lodgev1.RoleConnector {
			objects[object.Name] = object
		}
	}
	for _, pod := range pods.In(namespace) {
		if pod.Role != lodgev1.RoleConnector {
			continue
		}
		next := connectorPod{Pod: pod, object: objects[pod.Key.Name]}
		if delete(objects, pod.Key.Name); next.object != nil {
			next.current = c.Connector.Current(next.object, c.token(namespace, pod.Key.Name), plan)
			next.Leaving = next.Leaving || next.object.DeletionTimestamp != nil
			if l != nil && l.pod == next.object.UID {
				next.silent = l.silence()
			}
		}
		known = append(known, next)
	}
	slices.SortFunc(known, func(a, b connectorPod) int { return a.Born.Compare(b.Born) })
	return known, len(objects) > 0
}

func (c *connectors) token(namespace, pod string) string {
	return c.Key.Token("connector token", namespace, pod)
}

func bidderOf(namespace string) capacity.Bidder {
	return capacity.Bidder{Tenant: namespace, Kind: lodgev1.RoleConnector}
}

// create starts a pod, for which an idle one gives way if it must. It returns why the tenant still has no consumer.
func (c *connectors) create(ctx context.Context, room *capacity.Capacity, asker lease.Function, tenant membership.Tenant, p *post) (why *problem.Problem, again time.Duration, err error) {
	if wait := time.Until(p.retry); wait > 0 {
		return p.cause, wait, nil
	}
	if err := c.Provisioned(asker.Namespace); err != nil {
		return cmp.Or(problem.As(err), connecting("the tenant is being onboarded")), 0, nil
	}
	name := "connector-" + rand.String(8)
	bid := capacity.Bid{Bidder: bidderOf(asker.Namespace), Wants: capacity.Wants{capacity.Soon: 1}, Wake: func() { c.loop.Add(asker.Namespace) }}
	pod := c.Connector.Pod(asker.Namespace, name, c.token(asker.Namespace, name), tenant.Plan)
	// A drain refuses a pod without a controller, and Amazon's VPC CNI may apply no NetworkPolicy to it.
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: tenant.Name, UID: tenant.UID, Controller: new(true)}}
	err = room.StartInTurn(ctx, bid, fleet.ConnectorPod(pod), tenant.Plan)
	obstacle := cmp.Or(problem.As(err), podspec.Refusal(err))
	if capacity.Short(obstacle) {
		need := capacity.Need{Asker: asker, Obstacle: obstacle}
		room.Ask(need)
		return ofConnector(obstacle), room.Room(asker).AskAgain(need), nil
	}
	room.Done(asker)
	if errors.Is(err, capacity.ErrQueued) {
		return connecting("the tenant's connector waits for its turn to start"), 0, nil
	}
	if obstacle != nil {
		p.fail(ofConnector(obstacle), time.Now())
		return p.cause, pauseAfter(p.failures), nil
	}
	return connecting("the tenant's connector is starting"), lookAgain, err
}

// serve has pod do the work, and returns its word on it, or why there is none. Both are nil for a moment.
func (c *connectors) serve(ctx context.Context, p *post, pod *corev1.Pod, work broker.Assignment) (*broker.Report, *problem.Problem) {
	if p.link == nil || !p.link.carries(pod, work) {
		address, _ := podspec.ConnectorAddress(pod)
		p.link = dial(ctx, p.link, pod.UID, address, c.token(pod.Namespace, pod.Name), work, func() { c.loop.Add(pod.Namespace) })
	}
	report, why := p.link.heard()
	if report != nil {
		p.cause = nil
		if time.Since(pod.CreationTimestamp.Time) > steadyAfter {
			p.failures = 0
		}
	}
	return report, why
}

func (p *post) fail(cause *problem.Problem, now time.Time) {
	p.failures++
	p.cause, p.retry = cause, now.Add(pauseAfter(p.failures))
}

// explain keeps the last pod's failure in sight until the next one answers.
func (p *post) explain(why *problem.Problem) *problem.Problem {
	if why != nil && why.Reason == lodgev1.ReasonConnecting {
		return cmp.Or(p.cause, why)
	}
	return why
}

func (p *post) hangUp() {
	if p.link != nil {
		p.link.stop()
		p.link = nil
	}
}
