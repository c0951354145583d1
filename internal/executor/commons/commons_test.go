package commons

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
)

func noon() time.Time { return time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC) }

func TestOneTenantCannotEmptyAPool(t *testing.T) {
	for target := 2; target <= 40; target++ {
		var d demand
		ready := target
		for ready > 0 && d.allows("greedy", ready, target, noon()) {
			d.take("greedy", noon())
			ready--
		}
		if ready < target/2 || ready == target {
			t.Errorf("of %d spares, one tenant leaves %d", target, ready)
		}
		if !d.allows("newcomer", ready, target, noon()) || !d.allows("greedy", ready, target, noon().Add(window)) {
			t.Errorf("with %d spares, a tenant is refused its first of a window", target)
		}
		if got := d.size(4, noon()); got > 4+weight {
			t.Errorf("one tenant has grown the pool to %d", got)
		}
	}
}

func TestPoolGrowsWithDemandAndShrinksLater(t *testing.T) {
	var d demand
	now := noon()
	for i := range 60 {
		now = now.Add(time.Second)
		d.miss(fmt.Sprint("tenant", i), now)
	}
	for after, want := range []int{8, 8, 8, 8, 8, 4} {
		if got := d.size(4, now.Add(time.Duration(after)*time.Minute)); got != want {
			t.Errorf("%d minutes after a tenant each second, the size is %d, want %d", after, got, want)
		}
	}
}

func TestAllot(t *testing.T) {
	a, b, c := Key{Plan: "a"}, Key{Plan: "b"}, Key{Plan: "c"}
	for budget, want := range map[int]map[Key]int{
		100: {a: 4, b: 30, c: 50},
		24:  {a: 4, b: 10, c: 10},
		6:   {a: 2, b: 2, c: 2},
		0:   {a: 0, b: 0, c: 0},
	} {
		if diff := cmp.Diff(want, allot(map[Key]int{a: 4, b: 30, c: 50}, budget)); diff != "" {
			t.Errorf("a budget of %d (-want +got):\n%s", budget, diff)
		}
	}
}

func TestDecide(t *testing.T) {
	pull := &problem.Problem{Reason: lodgev1.ReasonImagePullFailed}
	pod := func(name string, phase fleet.Phase, edits ...func(*fleet.Pod)) fleet.Pod {
		p := fleet.Pod{Role: lodgev1.RolePool, Template: "now", Commons: fleet.Commons{Terms: "terms"}, Phase: phase, Born: noon(), Since: noon()}
		p.Key.Name = name
		for _, edit := range edits {
			edit(&p)
		}
		return p
	}
	older := func(p *fleet.Pod) { p.Template = "before" }
	broken := func(p *fleet.Pod) { p.Fault = pull }
	type outcome struct {
		Remove        []string
		Create, Ready int
		Fault         *problem.Problem
	}
	tests := map[string]struct {
		pods   []fleet.Pod
		target int
		after  time.Duration
		want   outcome
	}{
		"fills up":                       {[]fleet.Pod{pod("a", fleet.Spare), pod("b", fleet.Starting)}, 4, 0, outcome{Create: 2, Ready: 1}},
		"drops a starting pod first":     {[]fleet.Pod{pod("a", fleet.Starting), pod("b", fleet.Spare)}, 1, 0, outcome{Remove: []string{"a"}, Ready: 1}},
		"an upgrade never empties it":    {[]fleet.Pod{pod("a", fleet.Spare, older), pod("b", fleet.Spare, older), pod("c", fleet.Spare)}, 2, 0, outcome{Remove: []string{"b"}, Create: 1, Ready: 2}},
		"other terms go at once":         {[]fleet.Pod{pod("a", fleet.Spare, older, func(p *fleet.Pod) { p.Commons.Terms = "lax" })}, 1, 0, outcome{Remove: []string{"a"}, Create: 1}},
		"one fault stops more pods":      {[]fleet.Pod{pod("a", fleet.Starting, broken)}, 4, time.Second, outcome{Fault: pull}},
		"then another is tried":          {[]fleet.Pod{pod("a", fleet.Starting, broken)}, 1, faultFor, outcome{Remove: []string{"a"}, Create: 1}},
		"a pod that may be taken stays":  {[]fleet.Pod{pod("a", fleet.Starting, older, func(p *fleet.Pod) { p.Adopted, p.Running = true, true })}, 0, time.Second, outcome{}},
		"a pod that never starts is cut": {[]fleet.Pod{pod("a", fleet.Starting)}, 1, startLimit, outcome{Remove: []string{"a"}, Create: 1}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			s := decide(tt.pods, aim{template: "now", terms: "terms", target: tt.target}, &kube.Soonest{Now: noon().Add(tt.after)})
			got := outcome{Create: s.create, Ready: s.ready, Fault: s.fault}
			for _, pod := range s.remove {
				got.Remove = append(got.Remove, pod.Key.Name)
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
