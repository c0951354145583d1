package function

import (
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
)

const (
	// A revision that fails to load is tried again after firstBackoff, then ever later up to lastBackoff.
	firstBackoff = 2 * time.Second
	lastBackoff  = 2 * time.Minute
	// quickRetries is how many pods in a row may be lost to the platform before calls hear of it.
	quickRetries = 3
	// overlapFor is how long old pods share the load while the first new one waits for company.
	overlapFor = 2 * time.Second
)

// phase is how far a revision has come. It never goes back.
type phase int

const (
	// untried: no pod has loaded it, so older revisions serve.
	untried phase = iota
	// overlapping: it has loaded, and shares the calls with older revisions.
	overlapping
	// live: older revisions get no further call.
	live
)

// rollout is the progress of the revision that a function should run.
type rollout struct {
	revision string
	phase    phase
	// began is when it became the current one, and loaded when it left the phase untried.
	began, loaded time.Time

	// failure is why the last pod did not load it. That can happen in any phase.
	failure  *problem.Problem
	failures int
	// failedAt is when that was seen, so that each pod counts once.
	failedAt, retryAt time.Time
}

// rolloutOf starts on a revision from what status already says of it.
func rolloutOf(fn *fissionv1.Function, id string, now time.Time) rollout {
	r := rollout{revision: id, began: now}
	switch loaded := loadedCondition(fn); {
	case fn.Status.Revision != id:
	case loaded.Status == metav1.ConditionTrue:
		r.phase, r.loaded = live, now
	case loaded.Status == metav1.ConditionFalse:
		r.failure = &problem.Problem{Status: http.StatusInternalServerError, Reason: loaded.Reason, Detail: loaded.Message}
		r.failures, r.retryAt = quickRetries, now
	}
	return r
}

// failed returns the rollout after a pod that did not load.
func (r rollout) failed(cause *problem.Problem, now time.Time) rollout {
	r.failures++
	r.failedAt = now
	// The fetcher has already retried a download.
	if cause.Transient() && cause.Reason != lodgev1.ReasonDownloadFailed && r.failures <= quickRetries {
		return r
	}
	r.failure = cause
	r.retryAt = now.Add(min(firstBackoff<<min(r.failures-1, 10), lastBackoff))
	return r
}

// succeeded returns the rollout after a pod that has loaded.
func (r rollout) succeeded(now time.Time) rollout {
	r.failure, r.failures, r.retryAt = nil, 0, time.Time{}
	if r.phase == untried {
		r.phase, r.loaded = overlapping, now
	}
	return r
}

// judgeLoads learns from the current revision's pods whether it loads. It also returns those that newly did not.
func (s *situation) judgeLoads() (r rollout, failed []fleet.Pod) {
	if r = s.rollout; s.rev == nil {
		return r, nil
	}
	if r.revision != s.rev.ID {
		r = rolloutOf(s.fn, s.rev.ID, s.now)
	}
	usable, old := 0, 0
	for i := range s.pods {
		pod := &s.pods[i]
		switch {
		case pod.Leaving, !pod.Retired.IsZero():
		case pod.Assignment.Revision != r.revision:
			if pod.Usable() {
				old++
			}
		case pod.Usable():
			usable++
			// After a rollback, pods that have been serving all along are the proof.
			if newlyLoaded := !s.note(pod).offered && !pod.Since.Before(r.failedAt); newlyLoaded || r.phase == untried {
				r = r.succeeded(s.now)
			}
		case pod.Broken() && !pod.Served && pod.Since.After(r.failedAt):
			r, failed = r.failed(pod.Fault, s.now), append(failed, *pod)
		}
	}
	canTakeOver := usable >= min(old, s.wanted()) || s.past(r.loaded.Add(overlapFor))
	if r.phase == overlapping && usable > 0 && canTakeOver {
		r.phase = live
	}
	return r, failed
}
