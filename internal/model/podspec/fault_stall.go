package podspec

import (
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/excerpt"
	"lodge.dev/lodge/internal/base/problem"
)

var missingSource = regexp.MustCompile(`(secret|configmap)s? "[^"]*" not found`)

// Creating reports whether a node has the pod, and has come to none of its containers.
// What holds up such a pod is in its Events alone.
func Creating(pod *corev1.Pod) bool {
	reached := slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(status corev1.ContainerStatus) bool {
		waiting := status.State.Waiting
		return waiting == nil || !slices.Contains([]string{"ContainerCreating", "PodInitializing"}, waiting.Reason)
	})
	return pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending && !reached
}

// Stall says from the Events of a pod that is [Creating] what holds it up, if anything does.
// Cleared is true once the node has got to the images, since earlier warnings are then history.
func Stall(events []corev1.Event) (fault *problem.Problem, cleared bool) {
	var faultAt time.Time
	for i := range events {
		switch event := &events[i]; event.Reason {
		case "Pulling", "Pulled", "Created", "Started":
			return nil, true
		case "FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox", "FailedCreatePodContainer", "NetworkNotReady":
			if found := stallOf(event); fault == nil || outranks(found, fault, lastSeen(event).After(faultAt)) {
				fault, faultAt = found, lastSeen(event)
			}
		}
	}
	return fault, false
}

// outranks puts a lasting cause before a newer one: a kubelet follows it with a timeout that names none.
func outranks(found, best *problem.Problem, newer bool) bool {
	if found.Transient() != best.Transient() {
		return best.Transient()
	}
	return newer
}

func stallOf(event *corev1.Event) *problem.Problem {
	detail := "the node cannot set up the pod (" + event.Reason + "): " + excerpt.Tail(event.Message, maxOutputBytes)
	switch missing := missingSource.FindStringSubmatch(event.Message); {
	case missing != nil && missing[1] == "secret":
		return lasting(lodgev1.ReasonSecretNotFound, "%s", detail)
	case missing != nil:
		return lasting(lodgev1.ReasonConfigMapNotFound, "%s", detail)
	case containsAny(event.Message, "references non-existent", "no runtime for", "failed to find runtime handler"):
		return lasting(lodgev1.ReasonContainerFailed, "%s", detail)
	default:
		return transient(lodgev1.ReasonContainerFailed, "%s", detail)
	}
}

// lastSeen reads the fields of both the old and the new Events API.
func lastSeen(event *corev1.Event) time.Time {
	times := []time.Time{event.LastTimestamp.Time, event.EventTime.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
