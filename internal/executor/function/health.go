package function

import (
	"net"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
)

const (
	// failuresInARow is how many calls or pods must fail, with no answer between them, for a
	// function to be called broken. One is enough if it has not answered since it woke.
	failuresInARow = 3
	// unreachableLimit is how long routers may fail to reach a pod that answers the executor.
	unreachableLimit = 10 * time.Second
)

// health is whether the current revision, once loaded, answers its calls.
type health struct {
	revision string
	// since is from when failed calls are this revision's: no older pod has been there after it.
	since time.Time
	// answered is when a call was last answered, or else when this began. incidents counts those after it.
	answered  time.Time
	incidents int
	last      *fissionv1.Incident
	// ailment is why all its calls fail. The next answer clears it.
	ailment *problem.Problem
}

// healthOf starts on a revision from what status already says of it.
func healthOf(fn *fissionv1.Function, id string, now time.Time) health {
	h := health{revision: id, since: now, answered: now}
	if fn.Status.Revision != id {
		return h
	}
	h.last = fn.Status.LastIncident
	ailments := []string{lodgev1.ReasonCrashed, lodgev1.ReasonPodStuck, lodgev1.ReasonPodSilent, lodgev1.ReasonCallsUnanswered}
	if loaded := loadedCondition(fn); loaded.Status == metav1.ConditionTrue && slices.Contains(ailments, loaded.Reason) {
		h.ailment = &problem.Problem{Reason: loaded.Reason, Detail: loaded.Message}
	}
	return h
}

// judgeHealth learns from calls and pods whether the function answers. It also returns the incidents that are news.
func (s *situation) judgeHealth() (h health, news []*fissionv1.Incident) {
	if h = s.health; s.fn == nil {
		return h, nil
	}
	if s.rev != nil && h.revision != s.rev.ID {
		h = healthOf(s.fn, s.rev.ID, s.now)
	}
	calls := s.usage.Outcomes
	if calls.Answered.After(h.answered) {
		h.answered, h.incidents, h.ailment = calls.Answered, 0, nil
	}
	for i := range s.pods {
		pod := &s.pods[i]
		if !s.current(pod) && pod.Served && !pod.Lost(s.now) {
			h.since = s.now
		}
		if !s.isNews(pod) {
			continue
		}
		news = append(news, pod.Incident)
		if !s.current(pod) {
			continue
		}
		h.last = pod.Incident.DeepCopy()
		h.last.Time = h.last.Time.Rfc3339Copy() // as status will give it back
		// Finding the cause takes a moment, in which another pod may have answered.
		answeredSince := h.answered.After(earliest(pod.Since, pod.Incident.Time.Time)) && h.answered.After(s.rollout.loaded)
		if !answeredSince {
			h.incidents++
		}
	}

	failures := h.incidents
	if calls.Failed.After(h.since) {
		failures = max(failures, calls.Unanswered)
	}
	neverAnswered := failures > 0 && !h.answered.After(s.rollout.loaded)
	if failing := neverAnswered || failures >= failuresInARow; failing && s.rollout.phase != untried {
		h.ailment = s.ailment(h)
	}
	return h, news
}

// isNews reports whether a pod has an incident that neither this executor nor an earlier one has reported.
func (s *situation) isNews(pod *fleet.Pod) bool {
	if pod.Incident == nil || pod.Incident == s.note(pod).incident {
		return false
	}
	told := s.fn.Status.LastIncident
	// A pool pod goes wrong only once.
	return told == nil || told.Pod != pod.Incident.Pod || !pod.Pooled()
}

func (s *situation) ailment(h health) *problem.Problem {
	switch {
	case h.incidents > 0:
		return &problem.Problem{Reason: h.last.Reason, Detail: h.last.Message}
	case h.ailment != nil && h.ailment.Reason != lodgev1.ReasonCallsUnanswered:
		return h.ailment // it says more, and the next pod's incident is on its way
	case s.usage.Outcomes.TimedOut:
		return problem.New(0, lodgev1.ReasonCallsUnanswered, "the function's latest calls got no answer within %s", s.timeout())
	default:
		return problem.New(0, lodgev1.ReasonCallsUnanswered, "the function closed the connections of its latest calls without an answer")
	}
}

func (s *situation) timeout() time.Duration { return min(s.fn.Spec.Timeout(), s.tenant.Plan.Timeout) }

// verdict gives up on a pod for a reason that the fleet cannot see by itself.
type verdict struct {
	pod   fleet.Pod
	cause *problem.Problem
}

func (s *situation) verdicts() (verdicts []verdict) {
	for i := range s.pods {
		if pod := &s.pods[i]; s.fn != nil && !pod.Leaving && !s.condemned(pod) {
			if cause := s.verdictOn(pod); cause != nil {
				verdicts = append(verdicts, verdict{*pod, cause})
			}
		}
	}
	return verdicts
}

func (s *situation) condemned(pod *fleet.Pod) bool { return s.note(pod).condemnedIn == pod.Phase }

func (s *situation) verdictOn(pod *fleet.Pod) *problem.Problem {
	unreachable := s.unreachableSince(pod)
	switch {
	case pod.Phase == fleet.Loaded && s.use(pod).Stuck:
		return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonPodStuck,
			"a call did not end within %s, and the pod answered no other after it", s.timeout())
	case pod.Usable() && !unreachable.IsZero() && s.past(unreachable.Add(unreachableLimit)):
		return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonPodSilent,
			"routers have not reached the pod for %s, although the executor does; check the network between them", unreachableLimit)
	case s.awaitsListener(pod) && s.past(pod.Since.Add(s.fn.Spec.LoadTimeout())):
		_, port, _ := net.SplitHostPort(pod.Target.Runtime)
		return problem.New(http.StatusInternalServerError, lodgev1.ReasonContainerFailed,
			"the container runs, but has not listened on its port %s within %s", port, s.fn.Spec.LoadTimeout())
	default:
		return nil
	}
}

// awaitsListener reports whether pod is a container function's, and has yet to open its port.
func (s *situation) awaitsListener(pod *fleet.Pod) bool {
	return s.rev != nil && s.rev.Environment == nil && s.current(pod) && pod.Phase == fleet.Loading && pod.Running
}

// unreachableSince returns since when no router has got a call through to the pod, or zero.
// A call that was sent, whatever came of it, shows that the way is open.
func (s *situation) unreachableSince(pod *fleet.Pod) time.Time {
	since, calls := s.note(pod).unreachable, s.usage.Outcomes
	switch {
	case !s.use(pod).Broken:
		return time.Time{}
	case since.IsZero(), latest(calls.Answered, calls.Failed).After(since):
		return s.now
	default:
		return since
	}
}

// checks returns the pods that a router could not reach, and that the fleet should ask how they are.
func (s *situation) checks() (pods []fleet.Pod) {
	for i := range s.pods {
		if pod := &s.pods[i]; pod.Usable() && s.use(pod).Broken && s.past(pod.Checked.Add(recheck)) {
			pods = append(pods, *pod)
		}
	}
	return pods
}

func earliest(times ...time.Time) time.Time {
	return slices.MinFunc(times, time.Time.Compare)
}
