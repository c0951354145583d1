package function

import (
	"cmp"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
)

// newFor is how long a new Function's calls wait for objects that were applied with it.
const newFor = 2 * time.Second

// obstacle returns why the function cannot have all the pods that it needs.
func (s *situation) obstacle() *problem.Problem {
	switch {
	case s.rev == nil:
		return nil
	case s.rev.Pooled():
		return s.answers.pool.Obstacle
	}
	obstacle := s.answers.deployment.Obstacle
	// The kubelet keeps trying such a pod by itself, so its fault stands for as long as it lasts.
	for i := range s.pods {
		pod := &s.pods[i]
		persistent := !pod.Served || pod.Restarts > 1
		if s.current(pod) && !pod.Leaving && pod.Phase != fleet.Failed && persistent {
			obstacle = cmp.Or(obstacle, pod.Fault)
		}
	}
	return obstacle
}

// need asks for room when a limit keeps the function from getting a pod.
func (s *situation) need() *capacity.Need {
	if s.rev == nil {
		return nil
	}
	need := &capacity.Need{Asker: s.key, Template: s.rev.Template, Called: s.usage.Demand > 0}
	if s.updating() {
		need.Replacing = s.rev.ID
	}
	switch obstacle := s.obstacle(); {
	case capacity.Short(obstacle) && s.pressed():
		need.Obstacle = obstacle
		return need
	case s.room.Waiting && s.stocks.pool.Pods > 0:
		return need // room that another function took is no reason to start the wait afresh
	default:
		return nil
	}
}

// pressed reports whether the function's need for a pod outweighs an idle pod of another.
func (s *situation) pressed() bool {
	unserved := s.leases.serving == 0 && s.usage.Demand > 0
	belowMinimum := s.deployed() && s.leases.serving < s.fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale
	return s.usage.Waiting > 0 || unserved || s.leases.outdated > 0 || s.preloading() || belowMinimum
}

// awaitsRoom reports whether the obstacle is a lack of room that may yet be made.
func (s *situation) awaitsRoom() bool {
	if s.room.Waiting {
		return s.room.Hopeful
	}
	return capacity.Short(s.obstacle()) && s.pressed() // it is about to ask
}

// refusal has routers answer waiting calls with a cause that waiting will not mend.
// It is lifted once the calls stop, so that a later call gets a fresh verdict.
func (s *situation) refusal() *problem.Problem {
	incomplete := s.fn != nil && !s.stopping() && !s.past(s.fn.CreationTimestamp.Add(newFor))
	switch {
	case s.usage.Demand == 0, s.fault != nil && incomplete:
		return nil
	case s.rev == nil:
		return s.fault
	case !s.past(s.rollout.retryAt):
		return s.rollout.failure
	case s.count(s.currentAndAlive) > 0, s.awaitsRoom():
		return nil
	default:
		return cmp.Or(s.obstacle(), s.answers.pool.Busy, s.answers.deployment.Busy)
	}
}
