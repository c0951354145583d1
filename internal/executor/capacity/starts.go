package capacity

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
)

// ErrQueued means that a pod was not created because it is not the bidder's turn. The bidder is woken when it is.
var ErrQueued = errors.New("the pod waits for its turn to start")

// starts runs the [schedule] in real time.
type starts struct {
	// mu is taken last of all locks.
	mu       sync.Mutex
	schedule *schedule
	timer    *time.Timer
	waits    *prometheus.HistogramVec
}

// DeploymentOf names the bidder for a function's replicas.
func DeploymentOf(fn lease.Function) Bidder {
	return Bidder{Tenant: fn.Namespace, Kind: lodgev1.RoleDeployment, Name: string(fn.UID)}
}

// StartInTurn is [Capacity.Start] for the most urgent pod of a bid, or returns [ErrQueued]. The rest of the bid stays in line.
func (c *Capacity) StartInTurn(ctx context.Context, bid Bid, launch *fleet.Launch, plan membership.Plan) error {
	c.mu.Lock()
	full := c.free(bid.Tenant, plan) == 0
	c.mu.Unlock()
	if full { // which nobody should have to queue to hear
		c.Withdraw(bid.Bidder)
		return Full(plan)
	}
	return c.inTurn(bid, launch, func() error { return c.Start(ctx, launch, plan) })
}

// StartShared does the same for a spare that is no tenant's yet.
func (c *Capacity) StartShared(ctx context.Context, bid Bid, launch *fleet.Launch) error {
	return c.inTurn(bid, launch, func() error {
		if err := c.config.Fleet.Enter(launch); err != nil {
			return err
		}
		return c.config.Fleet.Create(ctx, launch)
	})
}

func (c *Capacity) inTurn(bid Bid, launch *fleet.Launch, create func() error) error {
	turns := c.take(bid, 1, func(p *place) { p.stage, p.pod, p.telling = begun, launch.Pod.Key, launch.Plain() })
	if turns == 0 {
		return ErrQueued
	}
	err := create()
	if err != nil {
		c.Withdraw(bid.Bidder)
		c.reschedule(func(s *schedule, now time.Time) { s.end(launch.Pod.Key, false, now) })
	}
	return err
}

// Turns returns how many of a bid's replicas a Deployment may add now. The rest stay in line.
func (c *Capacity) Turns(bid Bid) int { return c.take(bid, bid.Wants.Total(), func(*place) {}) }

func (c *Capacity) take(bid Bid, most int, use func(*place)) (turns int) {
	var woken []Bid
	c.reschedule(func(s *schedule, now time.Time) {
		s.expire(now)
		s.bid(bid, now)
		woken = s.advance(now)
		for ; turns < most; turns++ {
			p := s.move(bid.Bidder, offered, now)
			if p == nil {
				break
			}
			use(p)
			c.starts.waits.WithLabelValues(p.class.String()).Observe(p.waited.Seconds())
		}
	})
	wake(slices.DeleteFunc(woken, func(other Bid) bool { return other.Bidder == bid.Bidder }))
	return turns
}

// Withdraw takes a bidder out of line. It costs next to nothing for one that is in none.
func (c *Capacity) Withdraw(bidder Bidder) {
	c.starts.mu.Lock()
	s := c.starts.schedule
	bidding := s.lines[bidder] != nil || slices.ContainsFunc(s.places, func(p *place) bool { return p.bidder == bidder && p.stage == offered })
	c.starts.mu.Unlock()
	if bidding {
		c.reschedule(func(s *schedule, now time.Time) { s.bid(Bid{Bidder: bidder}, now) })
	}
}

// Busy returns the answer for a call that cannot expect the bidder's pod in time, or nil if it can.
func (c *Capacity) Busy(bidder Bidder, call Call) *problem.Problem {
	c.starts.mu.Lock()
	defer c.starts.mu.Unlock()
	return c.starts.schedule.refusal(bidder, call, c.config.Now())
}

// PodChanged follows starts to their end, and counts the pods that start or stop without a turn.
func (c *Capacity) PodChanged(pod fleet.Pod, gone bool) {
	c.reschedule(func(s *schedule, now time.Time) { s.see(pod, gone, now) })
}

func (s *schedule) see(pod fleet.Pod, gone bool, now time.Time) {
	if pod.Node != "" && !pod.Leaving {
		s.nodes[pod.Node] = now
	}
	// A pool pod is of use once it answers. Of the others, only the kubelet may ever speak.
	started := pod.Phase != fleet.Starting
	if !pod.Pooled() {
		started = pod.Running || pod.Served || pod.Phase == fleet.Spare
	}
	switch {
	case gone:
		delete(s.stopping, pod.Key)
		s.end(pod.Key, false, now)
	case pod.Leaving:
		if pod.Node != "" {
			s.stopping[pod.Key] = pod.Since
		}
		s.end(pod.Key, false, now)
	case pod.Fault != nil, pod.Phase == fleet.Failed:
		s.adopt(pod, now)
		s.end(pod.Key, false, now)
	case started:
		s.adopt(pod, now)
		s.end(pod.Key, true, now)
	default:
		s.adopt(pod, now)
	}
}

// adopt gives a Deployment's new pod the place that was taken for it. Without one, it is an HPA's or a rollout's.
func (s *schedule) adopt(pod fleet.Pod, now time.Time) {
	_, counted := s.starting[pod.Key]
	isNew := pod.Role == lodgev1.RoleDeployment && !pod.Adopted && now.Sub(pod.Born) < s.moment()
	if !isNew || counted || s.placeOf(pod.Key) >= 0 {
		return
	}
	for _, p := range s.places {
		if p.bidder == DeploymentOf(pod.Owner()) && p.stage == taken && !pod.Born.Before(p.since) {
			p.stage, p.pod = begun, pod.Key
			return
		}
	}
	s.starting[pod.Key] = pod.Born
}

// reschedule makes a change, wakes those whose turn it then is, and sets the timer for places that are kept too long.
func (c *Capacity) reschedule(change func(*schedule, time.Time)) {
	c.starts.mu.Lock()
	s, now := c.starts.schedule, c.config.Now()
	change(s, now)
	woken := s.advance(now)
	if c.starts.timer != nil {
		c.starts.timer.Stop()
	}
	if again := s.again(now); !again.IsZero() {
		c.starts.timer = time.AfterFunc(again.Sub(now), func() { c.reschedule(func(*schedule, time.Time) {}) })
	}
	c.starts.mu.Unlock()
	wake(woken)
}

func wake(bids []Bid) {
	for _, bid := range bids {
		bid.Wake()
	}
}
