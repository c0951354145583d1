package function

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
)

const (
	// pullWithin is how long a trial may take beyond the load itself.
	pullWithin = 2 * time.Minute
	// turnFor is how long a function may keep others in line. Its trial may go on, since its tenant sets the load timeout.
	turnFor = 2 * time.Minute
	// minPatience leaves a pod time to start before a call with a short timeout gives up on its image.
	minPatience = 3 * time.Second
	// retryPatchAfter is the pause before a warm function tries again an image on which no pod has started.
	retryPatchAfter = time.Minute
)

// patch is how far a function has come from an earlier image of its runtime to the catalogue's.
// It is zero unless the target has a former revision.
type patch struct {
	// revision is the one on the catalogue's image.
	revision string
	// began is since when the function has been given that revision. While it is zero, the former one runs.
	began time.Time
	// onTrial is true from then until a pod has loaded it.
	onTrial bool
	// waited is since when calls have been waiting for the trial's outcome.
	waited time.Time
	// hold is why the last trial failed, as the condition RuntimeCurrent says it.
	hold    *problem.Problem
	retryAt time.Time
	// lastResort says that the last trial began because the former image failed too.
	lastResort bool
	// wantsTurn asks for one of the [patchTurns], or keeps it.
	wantsTurn bool
}

// patchOf starts on a revision from what status already says of it.
func patchOf(fn *fissionv1.Function, id string, now time.Time) patch {
	p := patch{revision: id}
	switch held := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionRuntimeCurrent); {
	case fn.Status.Revision == id:
		p.began = now
	case fn.Status.FailedRevision == id && held != nil:
		p.hold = &problem.Problem{Reason: held.Reason, Detail: held.Message}
	}
	return p
}

// judgePatch settles which of the two images the function is to run. It also returns the pods whose failure has ended a trial.
func (s *situation) judgePatch() (p patch, failed []fleet.Pod) {
	if p = s.patch; s.rev == nil {
		if p.wantsTurn = false; p.onTrial {
			p = patch{revision: p.revision, hold: p.hold}
		}
		return p, nil
	}
	if s.former == nil {
		return patch{}, nil
	}
	if p.revision != s.rev.ID {
		p = patchOf(s.fn, s.rev.ID, s.now)
	}
	if p.began.IsZero() {
		return s.awaitTrial(p), nil
	}

	withinTurn := s.hasTurn && !s.past(p.began.Add(turnFor))
	trial := *s
	trial.rollout = s.candidate
	r, failed := trial.judgeLoads()
	if r.phase != untried || !p.onTrial {
		if ailment := s.ailmentOnNewImage(); ailment != nil {
			return s.held(p, lodgev1.ReasonRuntimeRejected, ailment), nil
		}
		return patch{revision: p.revision, began: p.began, wantsTurn: withinTurn && r.phase == overlapping}, nil
	}
	if r.failure != nil {
		return s.held(p, verdictOnImage(r.failure), r.failure), failed
	}
	if cause := s.holdsUpTrial(p); cause != nil {
		return s.held(p, lodgev1.ReasonRuntimeDelayed, cause), failed
	}
	if !s.wantsNewPod() && !s.has(s.former.ID, (*fleet.Pod).Alive) && !s.has(s.rev.ID, (*fleet.Pod).Alive) {
		return patch{revision: p.revision, hold: p.hold}, nil // it has become idle
	}
	switch {
	case !s.keepsCallsWaiting():
		p.waited = time.Time{}
	case p.waited.IsZero():
		p.waited = s.now
	}
	p.wantsTurn = withinTurn
	return p, nil
}

// awaitTrial begins a trial with a pod that would be started anyway, or else when a warm function has its turn.
// An idle function stays as it is, and so gets neither a pod nor a write.
func (s *situation) awaitTrial(p patch) patch {
	mayRetry := p.hold == nil || p.hold.Reason == lodgev1.ReasonRuntimeDelayed
	p.wantsTurn = mayRetry && s.past(p.retryAt) && s.has(s.former.ID, (*fleet.Pod).Usable)
	cold := s.wantsNewPod() && !s.has(s.former.ID, (*fleet.Pod).Alive)
	underWay := s.has(s.rev.ID, (*fleet.Pod).Alive) // by an earlier executor
	needsNoTurn := cold || underWay
	inTurn := p.wantsTurn && s.hasTurn
	unheld := needsNoTurn && p.hold == nil
	// Where both images fail, they change places no more often than any other retry.
	due := !p.lastResort || s.past(p.retryAt)
	stranded := mayRetry && due && s.wantsNewPod() && s.failsOnFormerImage()
	if inTurn || unheld || stranded {
		p.began, p.onTrial, p.wantsTurn, p.lastResort = s.now, true, inTurn, stranded
	}
	return p
}

// failsOnFormerImage reports whether the way back leads nowhere, as when that image has left the registry.
func (s *situation) failsOnFormerImage() bool {
	if s.candidate.revision != s.former.ID || s.has(s.former.ID, (*fleet.Pod).Usable) {
		return false
	}
	obstacle := s.obstacleOf(s.former.ID)
	unstartable := obstacle != nil && slices.Contains([]string{lodgev1.ReasonImagePullFailed, lodgev1.ReasonContainerFailed}, obstacle.Reason)
	return unstartable || s.candidate.failure != nil
}

// obstacleOf is nil unless the sources' last answers are about this revision.
func (s *situation) obstacleOf(revision string) *problem.Problem {
	if s.rollout.revision != revision {
		return nil
	}
	return s.obstacle()
}

func (s *situation) has(revision string, state func(*fleet.Pod) bool) bool {
	return s.count(func(pod *fleet.Pod) bool { return pod.Assignment.Revision == revision && state(pod) }) > 0
}

// wantsNewPod reports whether a call, a replica, a preload or a change by the tenant asks for a pod whatever the image.
func (s *situation) wantsNewPod() bool {
	stock := s.stocks.deployment
	hasReplicas := s.deployed() && stock.Pods > 0
	preloads := s.fn.Annotations[lodgev1.AnnotationPreload] == "true"
	switch changed := s.fn.Status.Revision != s.former.ID; {
	case s.usage.Demand > 0, hasReplicas:
		return true
	case changed:
		firstDeployment := s.deployed() && !stock.Exists && !s.dormant()
		return firstDeployment || preloads || s.count((*fleet.Pod).Alive) > 0
	default:
		loaded := loadedCondition(s.fn)
		untested := loaded.Status == metav1.ConditionUnknown || loaded.Reason == lodgev1.ReasonImagePullFailed
		return preloads && untested
	}
}

func (s *situation) keepsCallsWaiting() bool {
	unserved := s.usage.Demand > 0 && s.count((*fleet.Pod).Usable) == 0
	return unserved || s.usage.Waiting > 0
}

// holdsUpTrial returns why a trial that has not failed is given up all the same. No call is refused for its sake.
func (s *situation) holdsUpTrial(p patch) *problem.Problem {
	obstacle, overdue := s.obstacleOf(s.rev.ID), s.past(s.trialEnds(p))
	cold := s.count((*fleet.Pod).Usable) == 0
	switch hopeless := s.room.Waiting && !s.room.Hopeful; {
	case capacity.Short(obstacle) && cold && !overdue:
		return nil // the former image would find no room either
	case capacity.Short(obstacle) && !hopeless && !overdue:
	case obstacle != nil:
		return obstacle
	}

	// A call waits for a pod no longer than its timeout, and the former image needs its part of that.
	patience := min(fallBackAfter, max(s.timeout()/2, minPatience))
	switch {
	case !s.keepsCallsWaiting() && cold:
		patience = min(patience, s.timeout()/2) // its calls have run out of time
	case s.count(func(pod *fleet.Pod) bool { return s.currentAndAlive(pod) && pod.Phase == fleet.Loading }) > 0:
		patience = max(patience, s.timeout()/2) // the code may be as slow to load on the former image
	}
	noWayBack := p.lastResort && cold
	waitedOut := !noWayBack && !p.waited.IsZero() && s.past(p.waited.Add(patience))
	if waitedOut || overdue {
		return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonUpdating, "no pod has loaded it in time")
	}
	return nil
}

func (s *situation) trialEnds(p patch) time.Time {
	return p.began.Add(pullWithin + s.fn.Spec.LoadTimeout())
}

// ailmentOnNewImage returns the cause if the code has loaded, but its pods crash or hang in place of an answer.
// A pod that falls silent, or a connection that is cut, may be the node's doing.
func (s *situation) ailmentOnNewImage() *problem.Problem {
	h := s.health
	if h.revision != s.rev.ID {
		h = healthOf(s.fn, s.rev.ID, s.now)
	}
	if h.ailment == nil {
		return nil
	}
	timedOut := h.ailment.Reason == lodgev1.ReasonCallsUnanswered && s.usage.Outcomes.TimedOut
	if timedOut || h.ailment.Reason == lodgev1.ReasonCrashed || h.ailment.Reason == lodgev1.ReasonPodStuck {
		return h.ailment
	}
	return nil
}

// verdictOnImage tells code that does not load on an image from a fault that may pass.
func verdictOnImage(failure *problem.Problem) string {
	if !failure.Transient() && slices.Contains([]string{lodgev1.ReasonLoadFailed, lodgev1.ReasonContainerFailed}, failure.Reason) {
		return lodgev1.ReasonRuntimeRejected
	}
	return lodgev1.ReasonRuntimeDelayed
}

func (s *situation) held(p patch, reason string, cause *problem.Problem) patch {
	detail := fmt.Sprintf("it stays on %s, because on %s: %s", s.former.Runtime.Image, s.rev.Runtime.Image, cause.Detail)
	hold := &problem.Problem{Reason: reason, Detail: detail}
	return patch{revision: p.revision, hold: hold, retryAt: s.now.Add(retryPatchAfter), lastResort: p.lastResort}
}

// reportRuntime says which image the spec's revision is on, and why that is not the catalogue's.
func (s *situation) reportRuntime(status *fissionv1.FunctionStatus) {
	rev := s.specRevision()
	if rev == nil {
		return
	}
	status.Runtime, status.PreviousRuntime, status.FailedRevision = rev.Runtime, nil, ""
	answered := s.health.revision == rev.ID && s.health.answered.After(s.health.since)
	if s.former != nil && !rev.Former && !answered {
		status.PreviousRuntime = s.former.Runtime
	}
	if s.patch.hold == nil {
		meta.RemoveStatusCondition(&status.Conditions, lodgev1.ConditionRuntimeCurrent)
		return
	}
	status.FailedRevision = s.patch.revision
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: lodgev1.ConditionRuntimeCurrent, Status: metav1.ConditionFalse, Reason: s.patch.hold.Reason, Message: s.patch.hold.Detail,
		ObservedGeneration: s.fn.Generation, LastTransitionTime: metav1.NewTime(s.now),
	})
}
