package capacity

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
)

// bidOf takes "tenant" or "tenant/name".
func bidOf(who string, wants Wants) Bid {
	tenant, name, _ := strings.Cut(who, "/")
	return Bid{Bidder: Bidder{Tenant: tenant, Name: name}, Wants: wants}
}

func TestOrderOfTurns(t *testing.T) {
	for name, tc := range map[string]struct {
		bids []Bid
		want string
	}{
		"by class":                          {[]Bid{bidOf("a", Wants{Spare: 1}), bidOf("b", Wants{More: 1}), bidOf("c", Wants{Soon: 1}), bidOf("d", Wants{First: 1})}, "dcba"},
		"tenants alternate":                 {[]Bid{bidOf("a", Wants{First: 4}), bidOf("b", Wants{First: 2})}, "ababaa"},
		"many functions are one tenant":     {[]Bid{bidOf("a/1", Wants{First: 1}), bidOf("a/2", Wants{First: 1}), bidOf("a/3", Wants{First: 1}), bidOf("b", Wants{First: 1})}, "abaa"},
		"a first pod before another's more": {[]Bid{bidOf("a", Wants{First: 1, More: 2}), bidOf("b", Wants{First: 2})}, "abbaa"},
		"refills do not starve":             {[]Bid{bidOf("a", Wants{First: 7}), bidOf("s", Wants{Soon: 2})}, "aaasaaasa"},
		"spares do not starve":              {[]Bid{bidOf("a", Wants{More: 17}), bidOf("s", Wants{Spare: 1})}, strings.Repeat("a", 16) + "sa"},
	} {
		t.Run(name, func(t *testing.T) {
			s, got := newSchedule(1), ""
			for _, bid := range tc.bids {
				s.bid(bid, noon())
			}
			for range len(tc.want) + 1 {
				for _, bid := range s.advance(noon()) {
					got += bid.Tenant
				}
				s.places = nil
			}
			if got != tc.want {
				t.Errorf("turns went to %s, want %s", got, tc.want)
			}
		})
	}
}

func TestHeadroom(t *testing.T) {
	for name, tc := range map[string]struct {
		bid  Bid
		want int
	}{
		"a newcomer":               {bidOf("new", Wants{First: 3}), 1},
		"the tenant that is there": {bidOf("flood/other", Wants{First: 1}), 0},
		"a spare":                  {bidOf("new", Wants{Spare: 1}), 0},
	} {
		s := newSchedule(0)
		s.bid(bidOf("flood", Wants{First: 300}), noon())
		s.advance(noon())
		s.bid(tc.bid, noon())
		if got := len(s.advance(noon())); got != tc.want {
			t.Errorf("%s got %d turns beside a flood, want %d", name, got, tc.want)
		}
	}
}

func TestNewcomersCannotStarveRefills(t *testing.T) {
	s, got := newSchedule(0), ""
	s.bid(bidOf("a", Wants{First: 1}), noon())
	s.advance(noon())
	s.bid(bidOf("s", Wants{Soon: 1}), noon())
	// One start is always under way, so only the headroom is ever free.
	for _, tenant := range strings.Split("bcde", "") {
		s.bid(bidOf(tenant, Wants{First: 1}), noon())
		for _, bid := range s.advance(noon()) {
			got += bid.Tenant
		}
		s.places = s.places[1:]
	}
	if got != "bcds" {
		t.Errorf("turns went to %s, want bcds", got)
	}
}

func TestPodsThatStopDoNotHoldUpALoneStart(t *testing.T) {
	s := newSchedule(0)
	s.given = noon()
	for i := range 10 {
		s.stopping[types.NamespacedName{Name: fmt.Sprint(i)}] = noon()
	}
	s.bid(bidOf("a", Wants{Soon: 3}), noon())
	if turns := len(s.advance(noon())); turns != 1 {
		t.Errorf("%d turns beside pods that stop, want 1", turns)
	}
}

func TestPlaceIsGivenBack(t *testing.T) {
	key := types.NamespacedName{Namespace: "a", Name: "pod"}
	for name, tc := range map[string]struct {
		edit  func(*fleet.Pod)
		after time.Duration
		freed bool
	}{
		"on its way":    {func(*fleet.Pod) {}, time.Second, false},
		"unschedulable": {func(p *fleet.Pod) { p.Fault = &problem.Problem{Reason: lodgev1.ReasonUnschedulable} }, time.Millisecond, true},
		"failed":        {func(p *fleet.Pod) { p.Phase = fleet.Failed }, time.Millisecond, true},
		"deleted":       {func(p *fleet.Pod) { p.Leaving = true }, time.Millisecond, true},
		"pulling":       {func(*fleet.Pod) {}, mostMoment, true},
		"late":          {func(p *fleet.Pod) { p.Phase = fleet.Spare }, mostMoment, true},
	} {
		s := newSchedule(0)
		s.places = []*place{{stage: begun, since: noon(), pod: key, telling: true}}
		s.bid(bidOf("b", Wants{Spare: 1}), noon())
		pod, now := fleet.Pod{Key: key, Role: lodgev1.RolePool, Phase: fleet.Starting}, noon().Add(tc.after)
		tc.edit(&pod)
		s.see(pod, false, now)
		if freed := len(s.advance(now)) == 1; freed != tc.freed || s.quiet != 0 {
			t.Errorf("%s: freed %t, want %t; learned a quiet time of %s", name, freed, tc.freed, s.quiet)
		}
	}
}

func TestTurnOfABidderThatHasGone(t *testing.T) {
	s := newSchedule(1)
	s.bid(bidOf("a", Wants{First: 9}), noon())
	s.bid(bidOf("b", Wants{Spare: 1}), noon())
	s.advance(noon())
	if woken := s.advance(s.again(noon())); len(woken) != 1 || woken[0].Tenant != "b" {
		t.Errorf("the next turn went to %v", woken)
	}
}

func TestPodsWithoutATurnSlowOthersButCannotStopThem(t *testing.T) {
	s, now, turns := newSchedule(0), noon(), 0
	for i := range 30 {
		now = now.Add(time.Second)
		s.see(fleet.Pod{Key: types.NamespacedName{Name: fmt.Sprint(i)}, Role: lodgev1.RoleDeployment, Phase: fleet.Starting, Born: now}, false, now)
		s.bid(bidOf("a", Wants{Spare: 1}), now)
		turns += len(s.advance(now))
		s.places = nil
	}
	if turns != 6 {
		t.Errorf("%d turns in 30 s of a rollout, want one in each moment", turns)
	}
}

// cluster simulates nodes that share their cores among the pods that start on them. A lone start takes 1 s and 1.33 cores.
type cluster struct {
	*schedule
	now   time.Time
	cores float64
	// work holds, for each node, what is left of its starts.
	work   []map[types.NamespacedName]float64
	placed int
	// calls wait for a first pod each, by tenant and oldest first.
	calls             map[string][]time.Time
	answered, refused map[string][]time.Duration
	busy, steps, peak int
}

const tick = 20 * time.Millisecond

func newCluster(nodes int, cores float64) *cluster {
	c := &cluster{
		schedule: newSchedule(0), now: noon(), cores: cores,
		calls: map[string][]time.Time{}, answered: map[string][]time.Duration{}, refused: map[string][]time.Duration{},
	}
	for range nodes {
		c.work = append(c.work, map[types.NamespacedName]float64{})
	}
	return c
}

func (c *cluster) call(tenant string, functions int) {
	c.calls[tenant] = append(c.calls[tenant], slices.Repeat([]time.Time{c.now}, functions)...)
}

func (c *cluster) run(d time.Duration) {
	for range d / tick {
		coming := c.progress()
		for tenant := range c.calls {
			c.serve(tenant, coming[tenant])
		}
		c.now = c.now.Add(tick)
	}
}

func (c *cluster) progress() map[string]int {
	coming, all := map[string]int{}, 0
	for node, pods := range c.work {
		done := tick.Seconds() * min(1, c.cores/(1.33*float64(len(pods))))
		for key := range pods {
			pod := fleet.Pod{Key: key, Role: lodgev1.RolePool, Phase: fleet.Starting, Node: fmt.Sprint(node)}
			if pods[key] -= done; pods[key] > 0 {
				coming[key.Namespace]++
				all++
			} else {
				delete(pods, key)
				pod.Phase = fleet.Spare
				c.answered[key.Namespace] = append(c.answered[key.Namespace], c.now.Sub(c.calls[key.Namespace][0]))
				c.calls[key.Namespace] = c.calls[key.Namespace][1:]
			}
			c.see(pod, false, c.now)
		}
	}
	c.busy, c.steps, c.peak = c.busy+all, c.steps+1, max(c.peak, all)
	return coming
}

// serve does what a pool does.
func (c *cluster) serve(tenant string, coming int) {
	bidder, calls := Bidder{Tenant: tenant}, c.calls[tenant]
	for i := coming; i < len(calls) && c.steps%25 == 0; i++ {
		if c.refusal(bidder, Call{Behind: i - coming, Since: calls[i], Timeout: time.Minute}, c.now) != nil {
			c.refused[tenant] = append(c.refused[tenant], c.now.Sub(calls[i]))
			calls, i = slices.Delete(calls, i, i+1), i-1
		}
	}
	if c.calls[tenant] = calls; len(calls) == 0 {
		delete(c.calls, tenant)
	}
	c.bid(Bid{Bidder: bidder, Wants: Wants{First: len(calls) - coming}}, c.now)
	c.advance(c.now)
	for p := c.move(bidder, offered, c.now); p != nil; p = c.move(bidder, offered, c.now) {
		p.stage, p.pod, p.telling = begun, types.NamespacedName{Namespace: tenant, Name: fmt.Sprint(c.placed)}, true
		c.work[c.placed%len(c.work)][p.pod] = 1
		c.placed++
	}
}

func TestNewcomersBesideAFloodOnOneNode(t *testing.T) {
	c := newCluster(1, 2)
	for i := range 20 {
		c.call("flood", 300-len(c.calls["flood"]))
		c.run(3300 * time.Millisecond)
		newcomer := fmt.Sprint("new", i)
		c.call(newcomer, 1)
		c.run(3 * time.Second)
		if len(c.answered[newcomer]) != 1 {
			t.Errorf("%s had no answer within three times the quiet time", newcomer)
		}
	}
	mean := float64(c.busy) / float64(c.steps)
	t.Logf("%.2f starts at once, %d at most; %d of the flood answered", mean, c.peak, len(c.answered["flood"]))
	if mean > 1.5 || c.peak > 3 || len(c.answered["flood"]) < 100 {
		t.Error("the flood should go on at one or two starts at a time")
	}
}

func TestOverloadOnOneNode(t *testing.T) {
	c := newCluster(1, 2)
	for i := range 480 {
		c.call(fmt.Sprint("t", i*i%97), 1)
		c.run(260 * time.Millisecond)
	}
	c.run(25 * time.Second)
	var answered, refused []time.Duration
	for i := range 97 {
		answered, refused = append(answered, c.answered[fmt.Sprint("t", i)]...), append(refused, c.refused[fmt.Sprint("t", i)]...)
	}
	slices.Sort(refused)
	t.Logf("%d answered within %s; %d refused, half within %s, 90%% within %s and all within %s",
		len(answered), slices.Max(answered), len(refused), refused[len(refused)/2], refused[len(refused)*9/10], slices.Max(refused))
	if len(answered)+len(refused) != 480 || len(answered) < 180 {
		t.Error("each call should be answered or refused, and the node kept at its pace")
	}
	if max(slices.Max(answered), slices.Max(refused)) > longestWait+slack+2*time.Second || refused[len(refused)/2] > time.Second {
		t.Error("calls waited too long")
	}
}

func TestLargeClusters(t *testing.T) {
	for name, tc := range map[string]struct {
		nodes, tenants, each int
		cores                float64
		within               time.Duration
	}{
		"200 nodes, one tenant":   {200, 1, 100, 2, 5 * time.Second},
		"200 nodes, many tenants": {200, 100, 10, 8, 8 * time.Second},
		"one large node":          {1, 1, 30, 32, 12 * time.Second},
	} {
		c := newCluster(tc.nodes, tc.cores)
		for i := range tc.tenants {
			c.call(fmt.Sprint("t", i), tc.each)
		}
		c.run(tc.within)
		if len(c.calls)+len(c.refused) > 0 {
			t.Errorf("%s: after %s, %d tenants still wait and %d were refused", name, tc.within, len(c.calls), len(c.refused))
		}
	}
}

func TestLimitFallsWhenStartsSlowDown(t *testing.T) {
	c := newCluster(1, 32)
	flood := func() int {
		for range 30 {
			c.call("flood", 50-len(c.calls["flood"]))
			c.run(time.Second)
		}
		limit, _ := c.limits()
		return limit
	}
	before := flood()
	c.cores = 4
	if after := flood(); before != mostPerNode || after > 4 {
		t.Errorf("the limit went from %d to %d when the node was left with room for 3 starts", before, after)
	}
}
