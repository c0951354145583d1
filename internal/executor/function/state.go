package function

import (
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

const (
	// A revision that fails to load is tried again after firstBackoff, then ever later up to lastBackoff.
	firstBackoff = 2 * time.Second
	lastBackoff  = 2 * time.Minute
	// quickRetries is how many pods in a row may be lost to the platform before calls hear of it.
	quickRetries = 3
)

// state is what a reconcile remembers of a function that has pods or calls.
// What must outlast it is in the Function's status.
type state struct {
	progress

	// offered holds the pods that the ledger has been given.
	offered map[string]bool
	// missing holds since when a pod that routers declare has not been in the fleet.
	missing map[string]time.Time
	// claim is the Environment with which pods are claimed, if any are.
	claim client.ObjectKey
	// woke is when the function last needed a Deployment's pods without having been called.
	woke time.Time
	// stopping is when the function was confirmed to have to stop.
	stopping time.Time
	// cramped is since when there has been no room for a pod that it needs.
	cramped time.Time
	// freed is when a pod of the tenant's was last seen on its way out, while cramped.
	freed time.Time
	// cold is since when calls have waited without any pod.
	cold time.Time
}

// progress is how far the current revision has come.
type progress struct {
	revision string
	// began is when it became the current one.
	began time.Time
	// loaded is when a pod first loaded it.
	loaded time.Time
	// cutOver is set once older revisions may never answer again.
	cutOver bool
	// unscaled is why the HPA of that generation of the Function was refused.
	unscaled           *problem.Problem
	unscaledGeneration int64
	// failure is why the last pod did not load it.
	failure  *problem.Problem
	failures int
	// failedAt is when that was seen, so that each pod counts once.
	failedAt, retryAt time.Time
}

func newState() *state {
	return &state{offered: map[string]bool{}, missing: map[string]time.Time{}}
}

// progressOf starts on a revision from what status already says of it.
func progressOf(fn *fissionv1.Function, id string, now time.Time) progress {
	p := progress{revision: id, began: now}
	loaded := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionLoaded)
	switch {
	case loaded == nil, fn.Status.Revision != id:
	case loaded.Status == metav1.ConditionTrue:
		p.loaded, p.cutOver = now, true
	case loaded.Status == metav1.ConditionFalse:
		p.failure = &problem.Problem{Status: http.StatusInternalServerError, Reason: loaded.Reason, Detail: loaded.Message}
		p.failures, p.retryAt = quickRetries, now
	}
	return p
}

// fail records a pod that did not load.
func (p *progress) fail(cause *problem.Problem, now time.Time) {
	p.failures++
	p.failedAt = now
	// The fetcher has already retried a download.
	if cause.Transient() && cause.Reason != lodgev1.ReasonDownloadFailed && p.failures <= quickRetries {
		return
	}
	p.failure = cause
	p.retryAt = now.Add(min(firstBackoff<<min(p.failures-1, 10), lastBackoff))
}

// succeed records a pod that has loaded.
func (p *progress) succeed(now time.Time) {
	p.failure, p.failures, p.retryAt = nil, 0, time.Time{}
	if p.loaded.IsZero() {
		p.loaded = now
	}
}
