package deploy

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
)

// stage is how far a Function's status says that a deploy has come.
type stage string

const (
	unreported stage = "unreported" // status is about an earlier spec
	outdated   stage = "outdated"   // status is about earlier code
	underway   stage = "underway"
	doubtful   stage = "doubtful" // a fault that may be old news
	failed     stage = "failed"
	live       stage = "live"
)

// expectation tells a status that is about a deploy from an older one. New code,
// a new image and a reload leave the Function's generation alone.
type expectation struct {
	code        string
	oldRevision string
	// restart means that the revision changes even if the code does not.
	restart bool
}

func (e expectation) judge(fn *fissionv1.Function) stage {
	ready, loaded := cluster.Current(fn, lodgev1.ConditionReady), cluster.Current(fn, lodgev1.ConditionLoaded)
	if ready == nil || loaded == nil {
		return unreported
	}
	newRevision := fn.Status.Revision != e.oldRevision
	restartPending := e.restart && !newRevision
	current := fn.Status.Code == e.code && !restartPending
	// A reference that cannot be followed leaves no revision, and both conditions give its reason.
	unresolved := loaded.Status == metav1.ConditionUnknown && loaded.Reason == ready.Reason
	faulty := ready.Status == metav1.ConditionFalse && !cluster.Transient(ready.Reason)

	switch {
	case !current && !unresolved:
		return outdated
	case loaded.Status == metav1.ConditionTrue && loaded.Reason == lodgev1.ReasonLive && !faulty:
		return live
	case faulty && newRevision && loaded.Status == metav1.ConditionFalse:
		return failed
	case faulty:
		return doubtful
	default:
		return underway
	}
}
