package fleet

import (
	"errors"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// startSilenceLimit is how long a pod that runs but is still starting may go without answering.
	startSilenceLimit = 30 * time.Second
	// minMisses keeps one probe that spans a pause of the executor from using up that limit.
	minMisses = 3
)

// record is a pod with what only the fleet needs to know of it. Its methods are the
// pod's transitions: they read no clock and start nothing, which [Fleet.act] does after them.
type record struct {
	Pod

	// order is set until its outcome is known.
	order *fetcherapi.Order
	// following is true while a goroutine probes the pod; stale asks it for one more probe.
	following, stale bool
	// heard is when the pod last answered or had an excuse, and misses counts the probes since.
	heard  time.Time
	misses int
	// containers sums up the kubelet's view, a change of which calls for a probe.
	containers          string
	scheduled, labelled bool
	// grace is set once the pod is to be deleted.
	grace *int64
	meter podMeter
	crash crash
	stall stall
}

// see takes in the kubelet's word on the pod, and reports whether that calls for a probe.
func (r *record) see(pod *corev1.Pod, now time.Time) (probe bool) {
	r.seeExits(pod)
	if r.over() {
		return false
	}
	r.Withheld, r.Restarts = withheld(pod), 0
	for _, container := range pod.Status.ContainerStatuses {
		r.Restarts += int(container.RestartCount)
	}

	if runtime, fetcher, ok := podspec.Address(pod); ok {
		if r.Phase != Starting && r.Target.Runtime != runtime {
			r.enter(Failed, lost("the pod is not at the address that it answered from"), now)
			return false
		}
		r.Target.Runtime, r.Target.Fetcher = runtime, fetcher
	}

	fault := podspec.Fault(pod)
	r.stall.possible = fault == nil && podspec.Creating(pod) && r.Checked.IsZero()
	switch {
	case fault == nil && ended(pod):
		r.enter(Failed, lost("the pod has ended: %s %s", pod.Status.Reason, pod.Status.Message), now)
	case r.stall.possible:
		r.enter(r.Phase, r.stall.fault, now)
	case r.Fault == r.stall.fault:
		r.enter(r.Phase, fault, now)
	default:
		r.enter(r.Phase, podspec.Refine(r.Fault, fault), now)
	}

	before := r.containers
	r.containers = summarise(pod)
	// A pool pod's containers never restart, so the kubelet's word on them is final.
	mayHaveRestarted := !r.Pooled() && r.containers != before
	return r.Phase == Starting || mayHaveRestarted
}

// patience is how long the next probe may go unanswered. It is zero for a pod that is not expected to answer yet.
func (r *record) patience() time.Duration {
	switch {
	case r.Phase == Starting:
		return 0
	case r.Phase == Loading && r.order == nil:
		return busyLimit
	default:
		return silenceLimit
	}
}

// learn applies the outcome of a probe, and reports whether the pod has settled.
func (r *record) learn(got answer, began, now time.Time) (settled bool) {
	r.Suspect = false
	if got.err != nil {
		return r.miss(got, now)
	}
	r.Checked, r.heard, r.misses = began, now, 0
	if r.stall.possible {
		r.stall.possible, r.Fault = false, nil // a pod that answers has been set up
	}
	switch got.status.State {
	case fetcherapi.Empty:
		r.Outdated = got.status.Key == ""
		r.enter(Spare, r.Fault, now)
	case fetcherapi.Loaded:
		r.enter(Loaded, r.Fault, now)
	case fetcherapi.Failed:
		r.enter(Failed, failure(got.status.Failure), now)
	case fetcherapi.Draining:
		r.leave(now)
	default:
		r.enter(Loading, r.Fault, now)
		return false
	}
	r.order = nil
	return true
}

// miss applies a probe that failed.
func (r *record) miss(got answer, now time.Time) (settled bool) {
	if r.misses++; !r.Running && r.order == nil {
		r.heard, r.misses = now, 0
	}
	overdue := r.misses >= minMisses && now.Sub(r.heard) > startSilenceLimit
	switch {
	case r.Broken() && r.order == nil:
		// The kubelet has said why. When that changes, the pod is probed again.
	case r.Pooled() && got.gone() && r.Phase != Starting:
		r.enter(Failed, lost("the pod does not answer: %v", got.err), now)
		r.suspectCrash()
	case errors.Is(got.err, errSilent), overdue && r.Served:
		r.fail(transient(lodgev1.ReasonPodSilent, "the pod has fallen silent: %v", got.err), now)
	case overdue:
		r.enter(Failed, lost("the pod does not answer: %v", got.err), now)
	case !r.Pooled() && r.order == nil:
		r.enter(Starting, r.Fault, now)
		return false
	default:
		return false
	}
	return true
}

// fail ends a pod for a cause that is known in full.
func (r *record) fail(cause *problem.Problem, now time.Time) {
	r.enter(Failed, cause, now)
	if r.Served {
		r.report(cause.Reason, cause.Detail, now)
	}
}

func (r *record) report(reason, message string, now time.Time) {
	r.Incident = &fissionv1.Incident{Time: metav1.NewTime(now), Pod: r.Key.Name, Reason: reason, Message: message}
}

func (r *record) enter(phase Phase, fault *problem.Problem, now time.Time) {
	if r.Phase != phase || r.Fault != fault {
		r.Phase, r.Fault, r.Since = phase, fault, now
	}
	r.Served = r.Served || phase == Loaded
}

func (r *record) leave(now time.Time) {
	if !r.Leaving {
		r.Leaving, r.Since = true, now
	}
	r.excuseCrash()
}

// over reports whether nothing that the pod says can change its phase any more.
func (r *record) over() bool { return r.Leaving || r.Phase == Failed }

// lost is the fault of a pod that has ended.
func lost(format string, args ...any) *problem.Problem {
	return transient(lodgev1.ReasonContainerFailed, format, args...)
}

// transient is a fault of one pod. Another may well work.
func transient(reason, format string, args ...any) *problem.Problem {
	p := problem.New(http.StatusServiceUnavailable, reason, format, args...)
	p.RetryAfter = 1
	return p
}

// failure makes a fetcher's word safe to pass on, since it runs within its tenant's reach.
func failure(reported *problem.Problem) *problem.Problem {
	if reported == nil {
		reported = &problem.Problem{}
	}
	reason := lodgev1.ReasonLoadFailed
	if slices.Contains([]string{
		lodgev1.ReasonSecretNotFound, lodgev1.ReasonConfigMapNotFound, lodgev1.ReasonDownloadFailed,
		lodgev1.ReasonChecksumMismatch, lodgev1.ReasonBadArchive,
	}, reported.Reason) {
		reason = reported.Reason
	}
	if reported.Transient() {
		return transient(reason, "%s", reported.Detail)
	}
	return problem.New(http.StatusInternalServerError, reason, "%s", reported.Detail)
}
