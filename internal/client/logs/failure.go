package logs

import (
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/journal"
)

// reportFailures passes on a failed build, the last incident and why the function
// cannot run, each once, and reports whether there was any.
func (r *reader) reportFailures(ctx context.Context, fn *fissionv1.Function) bool {
	// They are no answer to a search.
	if q := r.Query; q.RequestID != "" || q.Grep != "" || q.Version != "" || !q.Until.IsZero() {
		return false
	}
	var failures []Event
	if log, failed := r.failedBuild(ctx, fn); failed && r.wants(journal.Build) {
		failures = append(failures, BuildFailed{log})
	}
	incident := r.incident(fn)
	if incident != nil {
		failures = append(failures, Incident(*incident))
	}
	if fault := faultOf(fn); fault != nil && !repeats(fault, incident) {
		failures = append(failures, NotReady{metav1.Condition{Reason: fault.Reason, Message: fault.Message}})
	}

	for _, failure := range failures {
		if slices.Contains(r.failures, failure) {
			continue
		}
		r.mu.Lock()
		r.Report(r.merger.abridge(failure))
		r.mu.Unlock()
	}
	r.failures = failures
	return len(failures) > 0
}

func (r *reader) failedBuild(ctx context.Context, fn *fissionv1.Function) (log string, failed bool) {
	var pkg fissionv1.Package
	name := fn.Spec.Package.PackageRef.Name
	if name == "" || r.cluster.Get(ctx, client.ObjectKey{Namespace: fn.Namespace, Name: name}, &pkg) != nil {
		return "", false
	}
	if log, withdrawn := pkg.Annotations[lodgev1.AnnotationFailedBuild]; withdrawn {
		return strings.TrimSpace(log), true
	}
	return strings.TrimSpace(pkg.Status.BuildLog), pkg.Status.BuildStatus == fissionv1.BuildFailed
}

// incident returns the function's last, unless it is older than what was asked for.
func (r *reader) incident(fn *fissionv1.Function) *fissionv1.Incident {
	incident := fn.Status.LastIncident
	if incident != nil && incident.Time.Time.Before(r.Query.Since.Truncate(time.Second)) {
		return nil
	}
	return incident
}

func faultOf(fn *fissionv1.Function) *metav1.Condition {
	for _, conditionType := range []string{lodgev1.ConditionLoaded, lodgev1.ConditionReady} {
		if c := cluster.Current(fn, conditionType); c != nil && c.Status == metav1.ConditionFalse && c.Reason != lodgev1.ReasonUpdating {
			return c
		}
	}
	return nil
}

// repeats reports whether a condition only tells of an incident again.
func repeats(fault *metav1.Condition, incident *fissionv1.Incident) bool {
	return incident != nil && fault.Reason == incident.Reason && strings.Contains(fault.Message, headline(*incident))
}

// headline is an incident's message without the pod's last lines, which follow a crash's cause and a colon.
func headline(incident fissionv1.Incident) string {
	if incident.Reason != lodgev1.ReasonCrashed {
		return incident.Message
	}
	cause, _, _ := strings.Cut(incident.Message, ": ")
	return cause
}
