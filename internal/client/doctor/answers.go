package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/routing"
)

// A Function's Ready condition does not tell whether a call would be answered: it may be
// out of date, and it knows nothing of the routers. This file adds what else does.

const (
	// overdue is far more than a healthy cluster needs to report or to start a pod, and than clocks differ.
	overdue = 5 * time.Minute
	// incidentShown is how long a pod that went wrong is worth a warning.
	incidentShown = 24 * time.Hour
)

// obstacles are the findings, higher up the chain, that keep sound functions from answering.
type obstacles struct {
	// toCalls fails every call, and toPods each call that needs a new pod.
	toCalls, toPods *Check
}

// note keeps the first obstacle of a kind. It copies the check, whose list may yet move.
func note(first **Check, check *Check) {
	if *first == nil {
		*first = new(*check)
	}
}

// judgeAnswers corrects the verdict on a Function that cannot answer, and remembers it for its triggers.
func (s *site) judgeAnswers(about subject, fn *fissionv1.Function, check Check) Check {
	obstacle, warm := s.toCalls, s.warm(fn)
	if !warm {
		obstacle = cmp.Or(obstacle, s.toPods)
	}
	if check.Verdict != Fault {
		if obstacle != nil && s.Namespace != "" { // among all tenants, each cause is listed once
			check = inherit(check, *obstacle, Fault, "no call is answered")
		} else if s.active {
			check = s.judgeProgress(about, fn, check)
		}
	}

	ready := status.Ready(fn)
	// Pods of the last working revision answer while a newer one is at fault.
	podsAnswer := warm && obstacle == nil && !slices.Contains([]string{
		lodgev1.ReasonCrashed, lodgev1.ReasonPodStuck, lodgev1.ReasonPodSilent, lodgev1.ReasonCallsUnanswered,
	}, check.Reason)
	waits := check.Verdict == Warning && ready.Status != metav1.ConditionTrue
	amiss := check.Verdict == Fault || waits
	versionAnswers := obstacle == nil && standsIn(fn)
	if amiss && !podsAnswer && !versionAnswers {
		s.mute[fn.Name] = check
	}
	return check
}

// warm reports whether a function has a pod. Status still counts one that went while no executor was there to see it.
func (s *site) warm(fn *fissionv1.Function) bool {
	exists := s.pods == nil || slices.ContainsFunc(s.pods[s.name], func(pod *corev1.Pod) bool {
		return pod.Labels[fissionv1.LabelFunctionUID] == string(fn.UID) && pod.DeletionTimestamp == nil
	})
	return fn.Status.Pods > 0 && exists
}

// judgeProgress ends the patience with a wait that has gone on too long, and recalls a recent incident.
func (s *site) judgeProgress(about subject, fn *fissionv1.Function, check Check) Check {
	ready, scalable := status.Ready(fn), meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionScalable)
	// The first pod needs no autoscaler.
	getsNoPod := scalable != nil && scalable.Status == metav1.ConditionFalse && scalable.Reason != lodgev1.ReasonAutoscalerRefused
	applied := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionApplied)
	unreported, updating := s.now.Sub(lastEdit(fn)), s.now.Sub(ready.LastTransitionTime.Time)

	switch incident := fn.Status.LastIncident; {
	case !describesSpec(fn) && unreported > overdue:
		return s.check(about, Fault, ReasonNotReported, "the executor has not reported on its spec for %s", duration.HumanDuration(unreported))
	case !describesSpec(fn) && ready.Status == metav1.ConditionFalse:
		check.Detail += fmt.Sprintf("; before that it was %s: %s", ready.Reason, ready.Message)
	case !describesSpec(fn):
	case getsNoPod && fn.Status.Pods == 0:
		return s.check(about, Fault, scalable.Reason, "it has no pod, and can get none: %s", scalable.Message)
	// An update may have to load the code, and then wait for the old pods' last calls. Each edit starts it again.
	case ready.Status == metav1.ConditionUnknown && min(updating, unreported) > overdue+fn.Spec.LoadTimeout()+fn.Spec.Timeout():
		return s.check(about, Fault, ReasonStalled, "it has been %s for %s: %s", ready.Reason, duration.HumanDuration(updating), ready.Message)
	case check.Verdict == OK && incident != nil && s.now.Sub(incident.Time.Time) < incidentShown:
		return s.check(about, Warning, incident.Reason, "it is ready again, but pod %s went wrong %s ago: %s",
			incident.Pod, duration.HumanDuration(max(s.now.Sub(incident.Time.Time), 0)), incident.Message)
	case check.Verdict == OK && applied != nil && applied.Status == metav1.ConditionFalse:
		return s.check(about, Warning, applied.Reason, "%s", applied.Message)
	}
	return check
}

// lastEdit returns when anything but an object's status was last written.
func lastEdit(obj metav1.Object) time.Time {
	last := obj.GetCreationTimestamp().Time
	for _, entry := range obj.GetManagedFields() {
		if entry.Subresource == "" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

// judgeTargets gives a trigger the verdict of a function that does not answer it.
// While another of its functions does, that is a warning at most.
func (s *site) judgeTargets(trigger status.Object, check Check) Check {
	targets, ref := targetsOf(trigger), referenceOf(trigger)
	// A version has pods of its own, so it shares only what keeps every call from being answered.
	if pin := cmp.Or(ref.Alias, ref.Version); pin != "" && s.toCalls == nil {
		targets = []string{pinned(ref.Name, pin)}
	}
	i := slices.IndexFunc(targets, func(name string) bool { return s.mute[name].Verdict != "" })
	if i < 0 || check.Verdict == Fault {
		return check
	}
	verdict := Fault
	if slices.ContainsFunc(targets, func(name string) bool { return s.mute[name].Verdict != Fault }) {
		verdict = Warning
	}
	return inherit(check, s.mute[targets[i]], verdict, fmt.Sprintf("its Function %s does not answer", targets[i]))
}

// targetsOf returns the functions that get a trigger's calls.
func targetsOf(obj status.Object) []string {
	switch trigger := obj.(type) {
	case *fissionv1.HTTPTrigger:
		ref := trigger.Spec.FunctionReference
		return slices.DeleteFunc(routing.FunctionsOf(trigger), func(name string) bool {
			return ref.Type == fissionv1.FunctionReferenceWeights && ref.FunctionWeights[name] <= 0
		})
	case *fissionv1.TimeTrigger, *fissionv1.KubernetesWatchTrigger, *fissionv1.MessageQueueTrigger:
		return []string{referenceOf(trigger).Name}
	default:
		return nil
	}
}

// inherit gives a check the reason and the remedy of its cause.
func inherit(check, cause Check, verdict Verdict, effect string) Check {
	check.Verdict, check.Reason, check.Remedy, check.Detail = verdict, cause.Reason, cause.Remedy, effect+": "+cause.Detail
	return check
}

// judgeDelivery warns of a timer or a watch whose last call failed. It is Ready all the same, and nobody sees its answers.
func (s *site) judgeDelivery(about subject, obj status.Object, check Check) Check {
	var last *fissionv1.Delivery
	switch trigger := obj.(type) {
	case *fissionv1.TimeTrigger:
		last = trigger.Status.LastResult
	case *fissionv1.KubernetesWatchTrigger:
		last = trigger.Status.LastResult
	}
	if check.Verdict != OK || last == nil || last.Reason == lodgev1.ReasonSucceeded || last.Reason == lodgev1.ReasonCallStored {
		return check
	}
	function := targetsOf(obj)[0]
	// A router's reason is about the function, and so is its remedy.
	remedy := s.remedy(last.Reason, subject{"Function", s.name, function})
	check = s.check(about, Warning, last.Reason, "its last call of %s, %s ago, failed: %s", function,
		duration.HumanDuration(max(s.now.Sub(last.Time.Time), 0)), cmp.Or(last.Message, fmt.Sprintf("the answer had status %d", last.StatusCode)))
	check.Remedy = strings.ReplaceAll(remedy, "FUNCTION", function)
	return check
}
