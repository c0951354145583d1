package capacity

import (
	"maps"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// A need is repeated every askEvery, or every askSeldom once there is little hope and no call behind it.
	askEvery  = 500 * time.Millisecond
	askSeldom = 4 * time.Second
	// Calls wait roomWait for room, or up to roomLimit while some is being made. Then they get 429.
	roomWait  = 3 * time.Second
	roomLimit = 15 * time.Second
	// takeUp is how long room that has come free may take to be used.
	takeUp = 1500 * time.Millisecond
	// crowdedFor is how long a need counts, and holds back spares, after it was last repeated.
	crowdedFor = 5 * time.Second
	// forgetAfter ends a need that nobody repeats, such as that of a deleted Package.
	forgetAfter = time.Minute
)

// Need is a function's or a build's wait for room.
type Need struct {
	// Asker is the function, or a build's Package without a UID.
	Asker lease.Function
	// Obstacle is why it has no pod. While that is nil, the asker only keeps its place.
	Obstacle *problem.Problem
	// Template is that of the spares which would serve it.
	Template string
	// Called says that calls wait or run. A preload, an update or a build can wait longer.
	Called bool
	// Replacing is the revision of an update, which may take the room of the asker's older pods.
	Replacing string
}

// Room is how a function stands with its tenant's limit.
type Room struct {
	// Waiting is true while it has a [Need].
	Waiting bool
	// Hopeful is true while that wait is still worthwhile.
	Hopeful bool
	// Overdue is true once it has waited so long that an update may take the room of an old pod.
	Overdue bool
	// Yield asks its Deployment to scale to zero before its idle timeout.
	Yield bool
}

// AskAgain returns how soon a need is to be repeated.
func (r Room) AskAgain(need Need) time.Duration {
	if r.Waiting && !r.Hopeful && !need.Called {
		return askSeldom
	}
	return askEvery
}

// shortage is one tenant's lack of room.
type shortage struct {
	waits map[lease.Function]*wait
	// yields holds when Deployments were asked to scale to zero.
	yields map[lease.Function]time.Time
	// crowded is when a need last pressed, freed when a pod was last seen on its way
	// out, and moved when a need last ended.
	crowded, freed, moved time.Time
}

type wait struct {
	since, pressed, asked time.Time
	called                bool
	// displaced is when a pod first gave way for it, since the last time that a need ended.
	displaced time.Time
}

// Room returns how fn stands.
func (c *Capacity) Room(fn lease.Function) Room {
	c.mu.Lock()
	defer c.mu.Unlock()
	s, now := c.shortages[fn.Namespace], c.config.Now()
	if s == nil {
		return Room{}
	}
	room := Room{Yield: now.Sub(s.yields[fn]) < takeUp}
	if w := s.waits[fn]; w != nil {
		room.Waiting, room.Hopeful, room.Overdue = true, s.hopeful(w, now), now.Sub(w.since) >= roomWait
	}
	return room
}

func (s *shortage) hopeful(w *wait, now time.Time) bool {
	waited, beingMade := now.Sub(w.since), now.Sub(s.freed) < takeUp
	switch {
	case waited < roomWait:
		return true
	case w.called:
		return beingMade && waited < roomLimit
	default:
		othersGetRoom := s.moved.After(w.since) && now.Sub(s.moved) < roomLimit
		return beingMade || othersGetRoom
	}
}

// Ask states a need, or repeats it, and has one of the tenant's own pods give way if that can help.
func (c *Capacity) Ask(need Need) {
	pods, now := c.config.Fleet.In(need.Asker.Namespace), c.config.Now()
	displace, overdue := c.note(need, freeing(pods, now), now)
	if need.Obstacle != nil {
		c.abandonLost(pods, now)
	}
	if !displace {
		return
	}
	if !overdue {
		need.Replacing = ""
	}
	if victim, found := choose(c.candidates(pods), need, now); found {
		c.displace(victim, need.Asker, now)
	}
}

// note records a need, and returns whether another pod should give way for it.
func (c *Capacity) note(need Need, freeing int, now time.Time) (displace, overdue bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sweep(now)
	s := c.shortages[need.Asker.Namespace]
	if s == nil {
		s = &shortage{waits: map[lease.Function]*wait{}, yields: map[lease.Function]time.Time{}}
		c.shortages[need.Asker.Namespace] = s
	}
	w := s.waits[need.Asker]
	// A first call does not inherit the long wait of a preload.
	calledSince := w != nil && need.Called && !w.called
	if w == nil || calledSince {
		w = &wait{since: now}
		s.waits[need.Asker] = w
	}
	w.asked, w.called = now, need.Called
	if w.displaced.Before(s.moved) {
		w.displaced = time.Time{}
	}
	if need.Obstacle == nil || w.futile(need, now) {
		return false, false
	}
	w.pressed, s.crowded = now, now
	if freeing > 0 {
		s.freed = now
	}
	justFreed := freeing == 0 && now.Sub(s.freed) < takeUp
	return freeing < s.pressing(now) && !justFreed, now.Sub(w.since) >= roomWait
}

// futile keeps a pod that no quota has room for from costing the tenant every idle one, over and over.
func (w *wait) futile(need Need, now time.Time) bool {
	return !need.Called && need.Obstacle.Reason == lodgev1.ReasonQuotaExceeded && !w.displaced.IsZero() && now.Sub(w.displaced) >= roomLimit
}

func (s *shortage) pressing(now time.Time) (n int) {
	for _, w := range s.waits {
		if now.Sub(w.pressed) < crowdedFor {
			n++
		}
	}
	return n
}

// Done ends the asker's need, if it has one.
func (c *Capacity) Done(asker lease.Function) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.config.Now()
	if s := c.shortages[asker.Namespace]; s != nil && s.waits[asker] != nil {
		delete(s.waits, asker)
		s.moved = now
	}
	c.sweep(now)
}

// CrowdedUntil returns until when a tenant is to start no spare, because something else needs the room.
func (c *Capacity) CrowdedUntil(namespace string) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sweep(c.config.Now())
	if s := c.shortages[namespace]; s != nil {
		return s.crowded.Add(crowdedFor)
	}
	return time.Time{}
}

func (c *Capacity) sweep(now time.Time) {
	if now.Sub(c.swept) < forgetAfter {
		return
	}
	c.swept = now
	maps.DeleteFunc(c.shortages, func(_ string, s *shortage) bool {
		maps.DeleteFunc(s.waits, func(_ lease.Function, w *wait) bool { return now.Sub(w.asked) >= forgetAfter })
		maps.DeleteFunc(s.yields, func(_ lease.Function, at time.Time) bool { return now.Sub(at) >= takeUp })
		return len(s.waits) == 0 && now.Sub(s.crowded) >= crowdedFor
	})
}
