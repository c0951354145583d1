package capacity

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// tenant is a fleet that writes down what is done to it.
type tenant struct {
	*Capacity
	now  time.Time
	pods []fleet.Pod
	done []string
}

func newTenant(pods ...fleet.Pod) *tenant {
	f := &tenant{now: noon(), pods: pods}
	f.Capacity = New(Config{
		Fleet: f, Now: func() time.Time { return f.now },
		LastUsed: func(fleet.Pod) time.Time { return time.Time{} },
		Pinned:   func(pod fleet.Pod) bool { return pod.Key.Name == "pinned" },
		Wake:     func(fn lease.Function) { f.done = append(f.done, "wake "+fn.Name) },
	})
	return f
}

func (f *tenant) In(string) []fleet.Pod                       { return slices.Clone(f.pods) }
func (f *tenant) Enter(l *fleet.Launch) error                 { f.pods = append(f.pods, l.Pod); return nil }
func (f *tenant) Create(context.Context, *fleet.Launch) error { return nil }
func (f *tenant) Abandon(p fleet.Pod)                         { f.done = append(f.done, "abandon "+p.Key.Name) }
func (f *tenant) Delete(p fleet.Pod, _ time.Duration)         { f.done = append(f.done, "delete "+p.Key.Name) }

func (f *tenant) Retire(p fleet.Pod) fleet.Pod {
	f.done = append(f.done, "retire "+p.Key.Name)
	return p
}

func noon() time.Time { return time.Unix(1e9, 0) }

func function(name string) lease.Function {
	return lease.Function{Namespace: "acme", Name: name, UID: "uid"}
}

func podsPlan(pods int32) membership.Plan {
	return membership.PlanOf(&lodgev1.TenantPlan{Spec: lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Pods: &pods}}})
}

// warm returns the pod of a function of its name, which has been idle for so many seconds.
func warm(name string, idle int, edits ...func(*fleet.Pod)) fleet.Pod {
	since := noon().Add(-time.Duration(idle) * time.Second)
	pod := fleet.Pod{Role: lodgev1.RolePool, Phase: fleet.Loaded, Born: since, Since: since}
	pod.Key.Namespace, pod.Key.Name = "acme", name
	pod.Assignment = fetcherapi.Assignment{Function: name, FunctionUID: "uid", Revision: "old"}
	for _, edit := range edits {
		edit(&pod)
	}
	return pod
}

func spare(p *fleet.Pod) {
	p.Phase, p.Assignment, p.Template = fleet.Spare, fetcherapi.Assignment{}, "other"
}
func replica(p *fleet.Pod) { p.Role = lodgev1.RoleDeployment }
func dead(p *fleet.Pod)    { p.Phase = fleet.Failed }
func tracing(p *fleet.Pod) { p.Tracing = true }
func leaving(p *fleet.Pod) { p.Leaving, p.Overdue = true, p.Since.Add(10*time.Second) }

func TestWhoGivesWay(t *testing.T) {
	for name, tt := range map[string]struct {
		pods []fleet.Pod
		want []string
	}{
		"the longest idle":            {[]fleet.Pod{warm("a", 5), warm("b", 9)}, []string{"retire b", "wake b"}},
		"no pod that was just used":   {[]fleet.Pod{warm("a", 1)}, nil},
		"no pod of the asker's":       {[]fleet.Pod{warm("asker", 9)}, nil},
		"no pod that is pinned":       {[]fleet.Pod{warm("pinned", 9, replica), warm("pinned", 9, spare)}, nil},
		"a spare before a warm pod":   {[]fleet.Pod{warm("a", 9), warm("b", 0, spare)}, []string{"delete b"}},
		"a dead pod before a warm":    {[]fleet.Pod{warm("a", 9), warm("b", 0, dead)}, []string{"delete b"}},
		"none while a crash is read":  {[]fleet.Pod{warm("a", 9), warm("b", 0, dead, tracing)}, nil},
		"none while one is leaving":   {[]fleet.Pod{warm("a", 9), warm("b", 1, leaving)}, nil},
		"a Deployment is asked":       {[]fleet.Pod{warm("a", 9, replica)}, []string{"wake a"}},
		"a lost node's pod is let go": {[]fleet.Pod{warm("a", 11, leaving)}, []string{"abandon a"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newTenant(tt.pods...)
			f.Ask(Need{Asker: function("asker"), Obstacle: Full(podsPlan(1)), Called: true})
			if !slices.Equal(f.done, tt.want) {
				t.Errorf("did %q, want %q", f.done, tt.want)
			}
		})
	}
}

func TestAnUpdateTakesItsOwnRoomLast(t *testing.T) {
	f := newTenant(warm("asker", 0))
	need := Need{Asker: function("asker"), Obstacle: Full(podsPlan(1)), Replacing: "new"}
	if f.Ask(need); len(f.done) > 0 {
		t.Fatalf("did %q at once", f.done)
	}
	f.now = f.now.Add(roomWait)
	if f.Ask(need); !slices.Contains(f.done, "retire asker") {
		t.Errorf("did %q, want the old pod retired", f.done)
	}
}

func TestWaitingWithoutCalls(t *testing.T) {
	for reason, givesUp := range map[string]bool{lodgev1.ReasonLimitExceeded: false, lodgev1.ReasonQuotaExceeded: true} {
		f := newTenant(warm("a", 9))
		need := Need{Asker: function("preload"), Obstacle: problem.New(429, reason, "")}
		for ; f.now.Sub(noon()) < 2*roomLimit; f.now = f.now.Add(askEvery) {
			f.done = nil
			f.Ask(need)
		}
		if gaveUp := len(f.done) == 0; gaveUp != givesUp {
			t.Errorf("%s: after %s it did %q", reason, 2*roomLimit, f.done)
		}
		// Room that another has got shows that making room helps.
		f.Ask(Need{Asker: function("other")})
		f.Done(function("other"))
		if f.Ask(need); len(f.done) == 0 || !f.Room(need.Asker).Hopeful {
			t.Errorf("%s: it does not try again after another got room", reason)
		}
	}
}

func TestWhatCountsAgainstTheLimit(t *testing.T) {
	f, plan := newTenant(warm("a", 0), warm("leaving", 1, leaving), warm("lost", 11, leaving)), podsPlan(5)
	if got := f.Reserve(function("big"), 0, 9, plan); got != 3 {
		t.Errorf("Reserve() = %d, want 3", got)
	}
	launch := &fleet.Launch{Pod: warm("next", 0, spare)}
	if err := f.Start(t.Context(), launch, plan); !Short(problem.As(err)) {
		t.Errorf("Start() = %v in reserved room", err)
	}
	f.Reserve(function("big"), 3, 0, plan)
	if err := f.Start(t.Context(), launch, plan); err != nil || len(f.reserved) > 0 {
		t.Errorf("Start() = %v after the reservation has ended, with %v left", err, f.reserved)
	}
}

func TestExcess(t *testing.T) {
	gigabyte := func(p *fleet.Pod) {
		limits := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Gi")}
		p.Size = podspec.SizeOf(&corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: limits}}}})
	}
	pods := []fleet.Pod{warm("young", 1), warm("old", 9, gigabyte), warm("replica", 0, replica, gigabyte), warm("spare", 0, spare)}
	tight := podsPlan(9)
	tight.Spec.Resources.Total = corev1.ResourceList{"limits.memory": resource.MustParse("1500Mi")}
	for _, tt := range []struct {
		plan membership.Plan
		want []string
	}{{podsPlan(3), nil}, {podsPlan(2), []string{"young"}}, {podsPlan(1), []string{"old", "young"}}, {tight, []string{"old"}}} {
		if got := slices.Sorted(maps.Keys(Excess(pods, tt.plan))); !slices.Equal(got, tt.want) {
			t.Errorf("Excess() with %d pods = %q, want %q", tt.plan.Pods, got, tt.want)
		}
	}
}

func TestAShortageIsForgotten(t *testing.T) {
	f := newTenant()
	f.Ask(Need{Asker: function("deleted"), Obstacle: Full(podsPlan(0))})
	if !f.CrowdedUntil("acme").After(f.now) {
		t.Error("spares are not held back")
	}
	f.now = f.now.Add(forgetAfter)
	if f.CrowdedUntil("another"); len(f.shortages) > 0 {
		t.Errorf("%v is left", f.shortages)
	}
}
