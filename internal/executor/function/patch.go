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
	// pullWithin is how long a trial may take beyond the load itself, so that no turn is held for ever.
	pullWithin = 2 * time.Minute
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

	trial := *s
	trial.rollout = s.candidate
	r, failed := trial.judgeLoads()
	if r.phase != untried || !p.onTrial {
		if crash := s.crashOnNewImage(); crash != nil {
			return s.held(lodgev1.ReasonRuntimeRejected, crash), nil
		}
		return patch{revision: p.revision, began: p.began, wantsTurn: s.hasTurn && r.phase == overlapping}, nil
	}
	if r.failure != nil {
		return s.held(verdictOnImage(r.failure), r.failure), failed
	}
	if cause := s.holdsUpTrial(p); cause != nil {
		return s.held(lodgev1.ReasonRuntimeDelayed, cause), failed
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
	if inTurn || unheld {
		p.began, p.onTrial, p.wantsTurn = s.now, true, inTurn
	}
	return p
}

func (s *situation) has(revision string, state func(*fleet.Pod) bool) bool {
	return s.count(func(pod *fleet.Pod) bool { return pod.Assignment.Revision == revision && state(pod) }) > 0
}

// wantsNewPod reports whether a call, or a change by the tenant, asks for a pod whatever the image.
func (s *situation) wantsNewPod() bool {
	if changed := s.fn.Status.Revision != s.former.ID; s.usage.Demand > 0 || !changed {
		return s.usage.Demand > 0
	}
	stock := s.stocks.deployment
	hasReplicas := stock.Pods > 0 || !stock.Exists
	deploying := s.deployed() && hasReplicas && s.version == nil
	return deploying || s.fn.Annotations[lodgev1.AnnotationPreload] == "true" || s.count((*fleet.Pod).Alive) > 0
}

func (s *situation) keepsCallsWaiting() bool {
	unserved := s.usage.Demand > 0 && s.count((*fleet.Pod).Usable) == 0
	return unserved || s.usage.Waiting > 0
}

// holdsUpTrial returns why a trial that has not failed is given up all the same. No call is refused for its sake.
func (s *situation) holdsUpTrial(p patch) *problem.Problem {
	var obstacle *problem.Problem
	if s.rollout.revision == s.rev.ID { // or the sources' answers are about another
		obstacle = s.obstacle()
	}
	cold := s.count((*fleet.Pod).Usable) == 0
	switch hopeless := s.room.Waiting && !s.room.Hopeful; {
	case capacity.Short(obstacle) && cold:
		return nil // the former image would find no room either
	case capacity.Short(obstacle) && !hopeless:
	case obstacle != nil:
		return obstacle
	}

	patience := fallBackAfter
	switch {
	case !s.keepsCallsWaiting() && cold:
		patience = min(patience, s.timeout()/2) // its calls have run out of time
	case s.count(func(pod *fleet.Pod) bool { return s.currentAndAlive(pod) && pod.Phase == fleet.Loading }) > 0:
		patience = max(patience, s.timeout()/2) // the code may be as slow to load on the former image
	}
	waitedOut := !p.waited.IsZero() && s.past(p.waited.Add(patience))
	if waitedOut || s.past(s.trialEnds(p)) {
		return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonUpdating, "no pod has loaded it in time")
	}
	return nil
}

func (s *situation) trialEnds(p patch) time.Time {
	return p.began.Add(pullWithin + s.fn.Spec.LoadTimeout())
}

// crashOnNewImage returns the cause if the code has loaded, but its pods crash in place of an answer.
func (s *situation) crashOnNewImage() *problem.Problem {
	h := s.health
	if h.revision != s.rev.ID {
		h = healthOf(s.fn, s.rev.ID, s.now)
	}
	if h.ailment != nil && h.ailment.Reason == lodgev1.ReasonCrashed {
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

func (s *situation) held(reason string, cause *problem.Problem) patch {
	detail := fmt.Sprintf("it stays on %s, because on %s: %s", s.former.Runtime.Image, s.rev.Runtime.Image, cause.Detail)
	return patch{revision: s.rev.ID, hold: &problem.Problem{Reason: reason, Detail: detail}, retryAt: s.now.Add(retryPatchAfter)}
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
