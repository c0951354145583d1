package function

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/releases"
)

const (
	// fallBackFor is the least time for which the last version serves before a spec that may yet work is tried again.
	fallBackFor = 30 * time.Second
	// fallBackAfter is how long calls wait for a pod that is held up, as by a full cluster, when a version could serve them.
	fallBackAfter = 10 * time.Second
)

// setback is why a function runs its last version and not its spec.
type setback struct {
	// fn has the spec, and rev is its revision, if it has one.
	fn    *fissionv1.Function
	rev   *revision.Revision
	cause *problem.Problem
}

// course is what a function runs, and how far that has come.
type course struct {
	target
	// rollout is that of the target's revision, and candidate that of the spec's. They differ only in a setback.
	rollout, candidate rollout
	setback            *setback
	failedLoads        []fleet.Pod
}

// steer judges the spec's revision, and turns to the last version that loaded while that one cannot run.
func (s *situation) steer() course {
	c := course{target: s.target}
	spec := *s
	spec.rollout = s.candidate
	spec.rollout, c.failedLoads = spec.judgeLoads()
	c.candidate = spec.blocked(s.rollout.revision)

	cause := s.fault
	if cause == nil && s.hasOtherVersion() && s.rejects(c.candidate) {
		cause = c.candidate.failure
	}
	if cause == nil || s.fallback == nil {
		c.rollout = c.candidate
		return c
	}
	c.setback = &setback{fn: s.fn, rev: s.rev, cause: cause}
	c.fn, c.rev, c.fault, c.barred = s.fallback.Function, s.fallback, nil, false
	standIn := *s
	standIn.target = c.target
	var failed []fleet.Pod
	c.rollout, failed = standIn.judgeLoads()
	c.failedLoads = append(c.failedLoads, failed...)
	return c
}

func (s *situation) hasOtherVersion() bool {
	return s.fallback != nil && s.rev != nil && s.fallback.ID != s.rev.ID
}

// blocked counts a pod that can never start, or not in time for its calls, as a failed load, where a version can stand in.
// The sources' answers are about the revision that was asked for last.
func (s *situation) blocked(asked string) rollout {
	r := s.rollout
	if !s.hasOtherVersion() || asked != r.revision || r.phase != untried || !s.past(r.retryAt) {
		return r
	}
	obstacle := s.obstacle()
	if obstacle == nil || obstacle.Reason == lodgev1.ReasonLimitExceeded {
		return r // the version would find no room either
	}
	unserved := !s.cold.IsZero()
	refused := unserved && s.count(s.currentAndAlive) == 0 && !s.room.Hopeful && !capacity.Short(obstacle)
	waitedOut := unserved && s.past(s.cold.Add(fallBackAfter))
	noRoom := unserved && s.room.Waiting && !s.room.Hopeful
	if obstacle.Transient() && !refused && !waitedOut && !noRoom {
		return r
	}
	r.failures = max(r.failures, quickRetries)
	return r.failed(obstacle, s.now)
}

// rejects reports whether the spec's revision is not to be tried now. Code that a runtime
// has refused is never tried again, since each try would hold up the calls of a cold function.
func (s *situation) rejects(r rollout) bool {
	if r.phase != untried || r.failure == nil {
		return false
	}
	final := []string{lodgev1.ReasonLoadFailed, lodgev1.ReasonBadArchive, lodgev1.ReasonChecksumMismatch}
	return slices.Contains(final, r.failure.Reason) || !s.past(r.nextTry())
}

func (r rollout) nextTry() time.Time { return latest(r.retryAt, r.failedAt.Add(fallBackFor)) }

// stillServes tells, for the end of a message, what answers in place of the spec.
func (s *situation) stillServes() string {
	switch trouble := cmp.Or(s.hindrance(), s.health.ailment); {
	case s.setback != nil && trouble != nil:
		return fmt.Sprintf(" (version %s cannot stand in: %s)", s.fn.Status.Version, trouble.Detail)
	case s.setback != nil, s.hasOtherVersion() && s.rollout.phase == untried:
		return " (" + releases.StillServes(s.fn.Status.Version) + ")"
	case s.leases.serving > 0 && !s.stopping():
		return " (warm pods still serve the last working revision)"
	default:
		return ""
	}
}
