package function

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/router/holder"
)

var seeds = flag.Uint64("seeds", 30, "how many seeds TestSimulation runs") //nolint:gochecknoglobals // flags are parsed before tests run

// simulation runs the real decision, capacity, ledger and a router's holder in a world whose pods go wrong.
// A function is reconciled only when something has changed or it has asked to be, as in an executor.
type simulation struct {
	*world
	tenant    membership.Tenant
	workloads []*workload
	scaler    *Scaler
	session   *ledger.Session
	router    *holder.Holder
	calls     []*simCall
}

type workload struct {
	key       lease.Function
	fn        *fissionv1.Function
	revision  string
	revisions int
	// loaded is a versioned function as it last loaded, under the revision in its status.version.
	loaded *fissionv1.Function
	dirty  bool
	due    time.Time
}

type simCall struct {
	load   *workload
	waiter *holder.Waiter
	slot   holder.Slot
	pod    *simPod
	sent   time.Time
	takes  time.Duration

	over, answered bool
}

func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, seed)
			s.storm(90 * time.Second)
			s.checkRecovery()
			s.checkFallback()
			s.checkNothingIsLeft()
		})
	}
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	w := &world{
		t: t, rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0),
		broken: map[string]bool{}, claims: map[lease.Function]int{}, deployments: map[lease.Function]*simDeployment{},
	}
	s := &simulation{world: w, tenant: tenantOn(lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Pods: new(2 + w.rand.Int32N(5))}})}
	w.plan, w.changed = s.tenant.Plan, func(key lease.Function) { s.workload(key).dirty = true }
	for i := range 3 {
		fn := &fissionv1.Function{}
		fn.Namespace, fn.Name, fn.UID = "acme", fmt.Sprint("f", i), types.UID(fmt.Sprint("uid", i))
		fn.Spec.FunctionTimeout, fn.Spec.IdleTimeout = 10, new(5+w.rand.IntN(30))
		fn.Spec.Concurrency, fn.Spec.RequestsPerPod = 1+w.rand.IntN(3), 1+w.rand.IntN(2)*3
		if w.rand.IntN(2) == 0 {
			fn.Annotations = map[string]string{lodgev1.AnnotationPreload: "true"}
		}
		if w.rand.IntN(2) == 0 {
			fn.Spec.Versioning = &fissionv1.Versioning{}
		}
		load := &workload{key: keyOf(fn), fn: fn}
		s.workloads = append(s.workloads, load)
		s.update(load, false)
	}
	s.router = holder.New(holder.Config{Now: s.clock, Check: s.check})
	s.elect(nil)
	return s
}

func (s *simulation) clock() time.Time { return s.now }

func (s *simulation) workload(key lease.Function) *workload {
	return s.workloads[slices.IndexFunc(s.workloads, func(load *workload) bool { return load.key == key })]
}

// elect starts a leader that remembers nothing.
func (s *simulation) elect(roster []lease.Router) {
	book := ledger.New(ledger.Config{Now: s.clock, Changed: s.changed})
	s.capacity = capacity.New(capacity.Config{
		Fleet: s.world, Wake: s.changed, Now: s.clock,
		LastUsed: func(pod fleet.Pod) time.Time { return book.Usage(pod.Owner()).Pods[pod.Target.UID].LastUsed },
		Pinned:   func(pod fleet.Pod) bool { return pod.Unassigned() && len(s.claims) > 0 },
	})
	log := slog.New(slog.DiscardHandler)
	s.scaler = &Scaler{
		Config: Config{
			Fleet: s.world, Ledger: book, Capacity: s.capacity, Pools: simPool{s.world}, Deployments: simDeployments{s.world},
			Status: status.Writer{Events: &record.FakeRecorder{}}, Meter: usage.NewMeter(usage.Config{Log: log}), Log: log, Now: s.clock,
		},
		metrics: newMetrics(prometheus.NewRegistry()), wake: s.changed, publish: s.publish, memories: map[lease.Function]memory{},
	}
	clear(s.claims)
	for _, p := range s.pods {
		p.Adopted, p.Checked, p.Retired = true, time.Time{}, time.Time{}
		s.after(s.upTo(200*time.Millisecond), func() { s.Check(p.Pod); s.tell(p) })
	}
	for _, load := range s.workloads {
		load.dirty = true
	}
	book.Open(roster)
	s.router.Disconnect()
	var err error
	if s.session, err = book.Join(s.router.Declare(lease.Router{ID: "router"})); err != nil {
		s.t.Fatal(err)
	}
	s.router.Connect()
}

// update gives a function a new revision, now and then of the other executor type.
func (s *simulation) update(load *workload, broken bool) {
	load.revisions++
	load.fn, load.revision, load.dirty = load.fn.DeepCopy(), fmt.Sprint(load.fn.Name, "-", load.revisions), true
	load.fn.Generation++
	s.broken[load.revision] = broken
	load.fn.Spec.InvokeStrategy.ExecutionStrategy = fissionv1.ExecutionStrategy{}
	if s.rand.IntN(4) == 0 {
		load.fn.Spec.InvokeStrategy.ExecutionStrategy = fissionv1.ExecutionStrategy{ExecutorType: fissionv1.ExecutorDeployment, MaxScale: 1}
	}
}

func (s *simulation) publish(key lease.Function, next *report) {
	if load := s.workload(key); next != nil {
		load.fn, load.dirty = load.fn.DeepCopy(), true
		if load.fn.Status = next.status; next.status.Version == load.revision {
			load.loaded = load.fn
		}
	}
}

func (s *simulation) check(c holder.Check) {
	p := s.find(c.Pod.UID)
	switch {
	case p.silent, p.gone, p.stuck && c.Part == holder.Runtime:
		s.after(time.Second, func() { c.Done(holder.Mute) })
	default:
		c.Done(holder.Alive)
	}
}

func (s *simulation) step() {
	s.advance(lease.TickInterval)
	s.scaler.Ledger.Tick()
	s.router.Tick()
	s.keepPool()
	for _, load := range s.workloads {
		s.keepDeployment(load.key)
	}
	for _, c := range s.calls {
		s.progress(c)
	}
	s.calls = slices.DeleteFunc(s.calls, func(c *simCall) bool { return c.over })
	s.session.Receive(s.router.Reports())
	for _, load := range s.workloads {
		s.settle(load)
	}
	s.checkStuckPodsGo()
	for _, grant := range s.session.Grants() {
		s.router.Apply(grant)
	}
}

func (s *simulation) targetOf(load *workload) target {
	t := target{fn: load.fn, tenant: s.tenant, rev: revisionOf(load.fn, load.revision), published: load.revision}
	if last := load.fn.Status.Version; last != "" && last != load.revision {
		restored := load.fn.DeepCopy()
		restored.Spec, restored.Annotations = load.loaded.Spec, nil
		t.fallback = revisionOf(restored, last)
	}
	return t
}

func (s *simulation) settle(load *workload) {
	if !load.due.IsZero() && !load.due.After(s.now) {
		load.dirty, load.due = true, time.Time{}
	}
	if !load.dirty {
		s.checkNothingIsDue(load)
	}
	for round := 0; load.dirty; round++ {
		if round == 10 {
			s.t.Fatalf("the reconcile of %s does not settle: %+v", load.key.Name, load.fn.Status)
		}
		load.dirty, load.due = false, time.Time{}
		s.now = s.now.Add(time.Microsecond)
		again, err := s.scaler.step(s.t.Context(), load.key, s.targetOf(load))
		if err != nil {
			s.t.Fatal(err)
		}
		if again > 0 {
			load.due = s.now.Add(again)
		}
	}
}

func (s *simulation) call(load *workload) *simCall {
	c := &simCall{load: load, takes: s.upTo(1500 * time.Millisecond)}
	var err error
	c.slot, c.waiter, err = s.router.Enter(load.key, holder.Options{MaxWait: load.fn.Spec.Timeout()})
	if c.over = err != nil; !c.over {
		s.calls = append(s.calls, c)
	}
	return c
}

func (s *simulation) progress(c *simCall) {
	if c.waiter != nil {
		if !c.waiter.Answered() {
			return
		}
		var err error
		c.slot, err = s.router.Await(s.t.Context(), c.waiter)
		if c.waiter, c.over = nil, err != nil; c.over {
			return
		}
	}
	end := func(ending holder.Ending) {
		c.over = true
		c.pod.calls--
		c.slot.End(ending)
	}
	switch p := c.pod; {
	case p == nil:
		s.send(c)
	case p.crashed, p.gone, c.slot.Reachable.Err() != nil:
		end(holder.Lost)
	case s.now.Sub(c.sent) >= c.load.fn.Spec.Timeout():
		if p.stuck && p.timedOut.IsZero() {
			p.timedOut = s.now
		}
		end(holder.TimedOut)
	case p.healthy() && s.now.Sub(c.sent) >= c.takes:
		c.answered = true
		c.slot.Answered(s.now)
		end(holder.Blameless)
	}
}

// send delivers a call, and checks the limits that hold at that moment.
func (s *simulation) send(c *simCall) {
	p := s.find(c.slot.Pod.UID)
	if p.gone || p.crashed || p.silent {
		c.waiter = s.router.Reenter(&c.slot)
		return
	}
	c.pod, c.sent = p, s.now
	p.calls++
	fn := c.load.fn
	reportedLive := status.Ready(fn).Reason == lodgev1.ReasonLive && fn.Status.Revision == c.load.revision
	inUse := 0
	for _, other := range s.pods {
		if other.Pooled() && other.Owner() == c.load.key && other.calls > 0 && other.healthy() && !other.Adopted {
			inUse++
		}
	}
	switch {
	case p.Owner() != c.load.key:
		s.t.Fatalf("a call of %s went to a pod of %s", fn.Name, p.Assignment.Function)
	case p.Pooled() && p.calls > p.Assignment.Slots:
		s.t.Fatalf("%s has %d calls and %d slots", p.Key.Name, p.calls, p.Assignment.Slots)
	case fn.Spec.Slots() == 1 && inUse > fn.Spec.MaxPods():
		s.t.Fatalf("%s runs %d calls, with a concurrency of %d", fn.Name, inUse, fn.Spec.MaxPods())
	case reportedLive && p.Assignment.Revision != c.load.revision:
		s.t.Fatalf("%s is live, but %s answers", c.load.revision, p.Assignment.Revision)
	}
}

func (s *simulation) storm(length time.Duration) {
	for end := s.now.Add(length); s.now.Before(end); s.step() {
		load := s.workloads[s.rand.IntN(len(s.workloads))]
		switch n := s.rand.IntN(1000); {
		case n < 150:
			s.call(load)
		case n < 155:
			s.update(load, s.rand.IntN(3) == 0)
		case n < 156:
			s.elect(s.scaler.Ledger.Roster())
		case n < 168 && len(s.pods) > 0:
			s.strike(s.pods[s.rand.IntN(len(s.pods))])
		}
	}
}

func (s *simulation) strike(p *simPod) {
	switch s.rand.IntN(4) {
	case 0:
		p.stuck = p.Served
	case 1:
		p.silent = true
	case 2:
		p.crashed = true
		s.after(s.upTo(2*time.Second), func() { s.Check(p.Pod) }) // the kubelet's word
	default:
		s.remove(p)
	}
}

func (s *simulation) await(what string, limit time.Duration, done func() bool) {
	s.t.Helper()
	for end := s.now.Add(limit); !done(); s.step() {
		if s.now.After(end) {
			for _, p := range s.pods {
				s.t.Logf("%+v", *p)
			}
			for _, load := range s.workloads {
				s.t.Logf("%s: %+v", load.revision, load.fn.Status)
			}
			s.t.Fatalf("not within %s: %s", limit, what)
		}
	}
}

// checkNothingIsDue demands that a function which nothing has woken has nothing to do.
// Other events would otherwise cover for a deadline that it has not asked to be woken at.
func (s *simulation) checkNothingIsDue(load *workload) {
	if !load.due.IsZero() && load.due.Sub(s.now) <= recheck {
		return // the ledger does not tell of every fall in demand
	}
	seen := s.scaler.observe(load.key, s.targetOf(load))
	d, _ := decide(seen, s.scaler.recall(load.key), s.now)
	deletes := slices.ContainsFunc(d.removals, func(r removal) bool { return !r.pod.Leaving })
	scalesDown := d.wants.deployment.Pods < seen.stocks.deployment.Pods
	if deletes || scalesDown || len(d.verdicts)+len(d.retire)+len(d.leases.forget) > 0 {
		s.t.Fatalf("nothing woke %s, which has this to do: %+v", load.key.Name, outlineOf(d))
	}
}

// checkStuckPodsGo demands that a stuck pod is given up soon after a call has shown it, and not only when it is idle.
func (s *simulation) checkStuckPodsGo() {
	for _, p := range s.pods {
		if p.Usable() && !p.timedOut.IsZero() && s.now.Sub(p.timedOut) > 4*time.Second {
			s.t.Fatalf("stuck %s is still in use %s after a call timed out in it", p.Key.Name, s.now.Sub(p.timedOut))
		}
	}
}

// checkFallback demands that a versioned function with broken code comes to answer with the last that loaded.
func (s *simulation) checkFallback() {
	for _, load := range s.workloads {
		if load.loaded == nil {
			continue
		}
		s.update(load, true)
		c := s.call(load)
		s.await(load.fn.Status.Version+" stands in", 4*time.Minute, func() bool {
			standsIn := c.answered && c.pod.Assignment.Revision == load.fn.Status.Version && status.Ready(load.fn).Reason == lodgev1.ReasonLoadFailed
			if c.over && !standsIn {
				c = s.call(load)
			}
			return standsIn
		})
	}
}

// checkRecovery demands that each function with good code comes to answer, and then says so.
func (s *simulation) checkRecovery() {
	for _, load := range s.workloads {
		if s.broken[load.revision] {
			s.update(load, false)
		}
	}
	for _, load := range s.workloads {
		c := s.call(load)
		s.await(load.revision+" answers and is live", 4*time.Minute, func() bool {
			recovered := c.answered && c.pod.Assignment.Revision == load.revision && status.Ready(load.fn).Reason == lodgev1.ReasonLive
			if c.over && !recovered {
				c = s.call(load)
			}
			return recovered
		})
	}
}

// checkNothingIsLeft demands that idle functions lose every pod, and then their memory.
func (s *simulation) checkNothingIsLeft() {
	s.await("every pod is deleted", 2*time.Minute, func() bool {
		return !slices.ContainsFunc(s.pods, func(p *simPod) bool { return !p.Leaving })
	})
	for _, p := range slices.Clone(s.pods) {
		s.remove(p) // as Kubernetes does in the end with those of a lost node
	}
	s.await("the executor forgets the functions", time.Minute, func() bool {
		waits := slices.ContainsFunc(s.workloads, func(load *workload) bool { return load.dirty || !load.due.IsZero() })
		return len(s.scaler.memories)+len(s.claims) == 0 && !waits
	})
}
