package function

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
)

// world stands in for one tenant's node, fleet, pool and Deployments, on a fake clock.
type world struct {
	t    *testing.T
	rand *rand.Rand
	now  time.Time
	plan membership.Plan
	// changed is told of each function that should be reconciled.
	changed  func(lease.Function)
	capacity *capacity.Capacity

	pods    []*simPod
	made    int
	pending []event
	// broken has the revisions that do not load.
	broken map[string]bool

	claims      map[lease.Function]int
	full        *problem.Problem
	deployments map[lease.Function]*simDeployment
}

type event struct {
	at     time.Time
	action func()
}

// simPod is what the fleet knows of a pod, and how it really is.
type simPod struct {
	fleet.Pod
	stuck, silent, crashed, gone bool
	checking                     bool
	calls                        int
	// timedOut is when a call first timed out in it while it was stuck.
	timedOut time.Time
}

func (p *simPod) healthy() bool { return !p.stuck && !p.silent && !p.crashed && !p.gone }

type simDeployment struct {
	rev      *revision.Revision
	replicas int
	squeezed bool
	full     bool
}

func (w *world) after(d time.Duration, action func()) {
	w.pending = append(w.pending, event{w.now.Add(d), action})
}

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.rand.Int64N(int64(limit))) + time.Millisecond
}

func (w *world) advance(d time.Duration) {
	w.now = w.now.Add(d)
	for i := 0; i < len(w.pending); i++ {
		if next := w.pending[i]; !next.at.After(w.now) {
			w.pending = slices.Delete(w.pending, i, i+1)
			i--
			next.action()
		}
	}
}

func (w *world) find(uid string) *simPod {
	if i := slices.IndexFunc(w.pods, func(p *simPod) bool { return p.Target.UID == uid }); i >= 0 {
		return w.pods[i]
	}
	return &simPod{gone: true}
}

func (w *world) counted() (n int) {
	for _, p := range w.pods {
		if !p.Lost(w.now) {
			n++
		}
	}
	return n
}

func (w *world) enter(p *simPod, phase fleet.Phase, fault *problem.Problem) {
	if p.gone || p.Leaving || p.Phase == fleet.Failed {
		return
	}
	p.Phase, p.Fault, p.Since, p.Checked = phase, fault, w.now, w.now
	p.Served = p.Served || phase == fleet.Loaded
	w.tell(p)
}

func (w *world) tell(p *simPod) {
	if p.Assignment.FunctionUID != "" {
		w.changed(p.Owner())
		return
	}
	for fn := range w.claims {
		w.changed(fn)
	}
}

func (w *world) start(pod fleet.Pod) {
	w.made++
	name := fmt.Sprint("pod", w.made)
	pod.Key, pod.Target.UID = client.ObjectKey{Namespace: "acme", Name: name}, name
	pod.Phase, pod.Born, pod.Since, pod.Running = fleet.Starting, w.now, w.now, true
	p := &simPod{Pod: pod}
	w.pods = append(w.pods, p)
	if w.counted() > w.plan.Pods {
		w.t.Fatalf("%d pods exist, with a limit of %d", w.counted(), w.plan.Pods)
	}
	w.after(w.upTo(2*time.Second), func() { w.enter(p, fleet.Spare, nil) })
}

func (w *world) load(p *simPod, rev *revision.Revision) {
	p.Assignment, p.Phase, p.Since, p.Adopted = rev.Assignment(), fleet.Loading, w.now, false
	w.after(w.upTo(300*time.Millisecond), func() {
		switch {
		case !p.healthy():
			w.Check(p.Pod)
		case w.broken[rev.ID]:
			w.enter(p, fleet.Failed, problem.New(500, lodgev1.ReasonLoadFailed, "a syntax error"))
		default:
			w.enter(p, fleet.Loaded, nil)
		}
	})
}

func (w *world) remove(p *simPod) {
	p.gone = true
	w.pods = slices.DeleteFunc(w.pods, func(other *simPod) bool { return other == p })
	w.tell(p)
}

func (w *world) incident(p *simPod, reason string) {
	if p.Served && !p.gone {
		p.Incident = &fissionv1.Incident{Time: metav1.NewTime(w.now), Pod: p.Key.Name, Reason: reason}
	}
	p.Tracing = false
	w.tell(p)
}

func (w *world) In(string) (pods []fleet.Pod) {
	for _, p := range w.pods {
		pods = append(pods, p.Pod)
	}
	return pods
}

func (w *world) Enter(launch *fleet.Launch) error {
	w.start(launch.Pod)
	return nil
}

func (w *world) Create(context.Context, *fleet.Launch) error { return nil }

func (w *world) Check(pod fleet.Pod) {
	p := w.find(pod.Target.UID)
	lost := problem.New(503, lodgev1.ReasonPodSilent, "no answer")
	lost.RetryAfter = 1
	switch {
	case p.checking:
	case p.crashed:
		p.checking, p.Tracing = true, p.Served
		w.after(time.Millisecond, func() { w.enter(p, fleet.Failed, lost) })
		w.after(w.upTo(2*time.Second), func() { w.incident(p, lodgev1.ReasonCrashed) })
	case p.silent:
		p.checking = true
		w.after(2500*time.Millisecond, func() {
			w.enter(p, fleet.Failed, lost)
			w.incident(p, lodgev1.ReasonPodSilent)
		})
	default:
		p.Checked = w.now
	}
}

func (w *world) Fail(pod fleet.Pod, cause *problem.Problem) {
	p := w.find(pod.Target.UID)
	if p.healthy() {
		w.t.Fatalf("healthy %s was given up: %v", pod.Key.Name, cause)
	}
	p.Phase, p.Fault, p.Since = fleet.Failed, cause, w.now
	p.Incident = &fissionv1.Incident{Time: metav1.NewTime(w.now), Pod: p.Key.Name, Reason: cause.Reason}
}

func (w *world) Retire(pod fleet.Pod) fleet.Pod {
	p := w.find(pod.Target.UID)
	if p.Retired.IsZero() {
		p.Retired = w.now
	}
	return p.Pod
}

func (w *world) Delete(pod fleet.Pod, grace time.Duration) {
	p := w.find(pod.Target.UID)
	if p.healthy() && p.calls > 0 && grace <= fleet.ExitGrace {
		w.t.Fatalf("%s was deleted with %d calls in it", pod.Key.Name, p.calls)
	}
	w.terminate(p, grace)
}

// terminate lets a pod finish its calls. One on a lost node stays until it is abandoned.
func (w *world) terminate(p *simPod, grace time.Duration) {
	if p.gone || p.Leaving {
		return
	}
	p.Leaving, p.Since, p.Overdue = true, w.now, w.now.Add(2*grace)
	var exit func()
	exit = func() {
		switch {
		case p.silent, p.gone:
			w.tell(p)
		case p.calls > 0 && w.now.Sub(p.Since) < grace:
			w.after(100*time.Millisecond, exit)
		default:
			w.remove(p)
		}
	}
	w.after(time.Millisecond, func() { w.tell(p) })
	w.after(w.upTo(time.Second), exit)
}

func (w *world) Abandon(pod fleet.Pod) {
	p := w.find(pod.Target.UID)
	w.after(time.Millisecond, func() { w.remove(p) })
}

// simPool is the pool's side of the world.
type simPool struct{ *world }

func (w simPool) Stock(fn lease.Function) supply.Stock {
	return supply.Stock{Exists: w.claims[fn] > 0, Pods: w.claims[fn]}
}

func (w simPool) Provide(_ context.Context, want supply.Want) (supply.Answer, error) {
	loaded := 0
	for _, p := range w.pods {
		if loaded < min(want.Load, want.Pods) && p.Unassigned() && p.Phase == fleet.Spare {
			w.load(p, want.Revision)
			loaded++
		}
	}
	if w.claims[want.Function] = want.Pods - loaded; want.Pods == loaded {
		delete(w.claims, want.Function)
	}
	if loaded > 0 || want.Pods == 0 {
		return supply.Answer{}, nil
	}
	return supply.Answer{Obstacle: w.full}, nil
}

// keepPool starts a pod for each claim, and keeps no spares.
func (w *world) keepPool() {
	missing := 0
	for _, pods := range w.claims {
		missing += pods
	}
	for _, p := range w.pods {
		if !p.Unassigned() {
			continue
		}
		if missing == 0 || p.Broken() {
			w.terminate(p, fleet.ExitGrace)
		} else {
			missing--
		}
	}
	var full *problem.Problem
	for ; missing > 0 && full == nil; missing-- {
		launch := &fleet.Launch{Pod: fleet.Pod{Key: client.ObjectKey{Namespace: "acme"}, Role: lodgev1.RolePool, Template: "template"}}
		full = problem.As(w.capacity.Start(w.t.Context(), launch, w.plan))
	}
	if (full == nil) != (w.full == nil) {
		w.full = full
		w.tell(&simPod{})
	}
}

// simDeployments is the Deployments' side of the world.
type simDeployments struct{ *world }

func (w simDeployments) Stock(fn lease.Function) supply.Stock {
	if d := w.deployments[fn]; d != nil {
		return supply.Stock{Exists: true, Pods: d.replicas, Revision: d.rev.ID}
	}
	return supply.Stock{}
}

func (w simDeployments) Provide(_ context.Context, want supply.Want) (answer supply.Answer, _ error) {
	defer func() {
		if w.Stock(want.Function) != want.Stock {
			w.changed(want.Function)
		}
	}()
	d := w.deployments[want.Function]
	if want.End {
		delete(w.deployments, want.Function)
		want.Pods = 0
	}
	replicas := w.capacity.Reserve(want.Function, want.Stock.Pods, want.Pods, w.plan)
	if want.Revision == nil {
		if d != nil {
			d.replicas = replicas
		}
		return answer, nil
	}
	if d == nil || d.rev.ID != want.Revision.ID {
		d = &simDeployment{rev: want.Revision}
		w.deployments[want.Function] = d
	}
	d.replicas, d.squeezed = replicas, d.squeezed || want.Squeeze
	for _, p := range w.pods {
		if !p.Pooled() && p.Assignment.Revision == d.rev.ID && p.Phase == fleet.Spare && !p.Leaving {
			w.load(p, d.rev)
		}
	}
	if replicas < want.Pods || d.full {
		answer.Obstacle = capacity.Full(w.plan)
	}
	return answer, nil
}

// keepDeployment rolls as Kubernetes does, under a quota of the plan's pods.
func (w *world) keepDeployment(fn lease.Function) {
	d := w.deployments[fn]
	if d == nil {
		d = &simDeployment{rev: &revision.Revision{}}
	}
	var current, old []*simPod
	ready := 0
	for _, p := range w.pods {
		switch {
		case p.Pooled(), p.Leaving, p.Owner() != fn:
		case p.Assignment.Revision != d.rev.ID:
			old = append(old, p)
		default:
			current = append(current, p)
			if p.Usable() {
				ready++
			}
		}
	}
	keep := d.replicas - ready
	if d.squeezed {
		keep--
	}
	const grace = 90 * time.Second
	for _, p := range slices.Concat(old[min(max(keep, 0), len(old)):], current[min(d.replicas, len(current)):]) {
		w.terminate(p, grace)
	}
	short := len(current) < d.replicas
	if full := short && w.counted() >= w.plan.Pods; full != d.full {
		d.full = full
		w.changed(fn)
	}
	if short && !d.full {
		w.start(fleet.Pod{Role: lodgev1.RoleDeployment, Assignment: d.rev.Assignment()})
	}
}

func tenantOn(spec lodgev1.TenantPlanSpec) membership.Tenant {
	return membership.Tenant{Member: membership.Member{Name: "acme", UID: "acme"}, Plan: membership.PlanOf(&lodgev1.TenantPlan{Spec: spec})}
}

func revisionOf(fn *fissionv1.Function, id string) *revision.Revision {
	env := &fissionv1.Environment{}
	env.Status.Conditions = []metav1.Condition{{Type: lodgev1.ConditionReady, Status: metav1.ConditionTrue}}
	return &revision.Revision{ID: id, Function: fn, Environment: env, Template: "template"}
}
