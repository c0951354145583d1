package build

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/excerpt"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// maxExcerptBytes is how much of the log's end a condition quotes.
const maxExcerptBytes = 400

// verdict is what a build's pod says about the build.
type verdict struct {
	// ended is false while the pod may still succeed.
	ended bool
	// fault is nil on success, and while all goes well.
	fault *problem.Problem
	// final marks a fault that the same inputs would meet again.
	final  bool
	result fetcherapi.Outcome
}

func (v verdict) reason() string {
	if v.fault == nil {
		return lodgev1.ReasonBuilt
	}
	return v.fault.Reason
}

// judge reads a build's pod. Overdue says that its deadline has passed.
func judge(pod *corev1.Pod, overdue bool, timeout time.Duration) verdict {
	builder := stateOf(pod, podspec.StepBuild)
	if result := outcomeOf(pod, podspec.StepUpload); result.Failure == nil && result.ArchiveID != "" && isSHA256(result.SHA256) {
		return verdict{ended: true, result: result}
	}
	// The kubelet kills the steps of a pod that is late or evicted, which says nothing about the code.
	killed := pod.Status.Reason != "" || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue
	})
	finished := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	late := overdue && !finished
	if late || pod.Status.Reason == "DeadlineExceeded" {
		return timedOut(builder, pod.CreationTimestamp.Time, timeout)
	}
	if !killed {
		if v, failed := failedStep(pod, builder.Terminated); failed {
			return v
		}
	}
	switch fault := podspec.Fault(pod); {
	case pod.Status.Reason == "Evicted" && overfilled(pod.Status.Message):
		return final(lodgev1.ReasonBuildFailed, "the build used too much disk space: %s", pod.Status.Message)
	case fault != nil && killed:
		return retried("the build's pod was stopped: %s", fault.Detail)
	case fault != nil:
		// A pod that waits for a node is what makes an autoscaler add one.
		return verdict{ended: fault.Reason != lodgev1.ReasonUnschedulable, fault: fault}
	case finished:
		return retried("the build's pod ended without a result")
	default:
		return verdict{}
	}
}

func failedStep(pod *corev1.Pod, exit *corev1.ContainerStateTerminated) (verdict, bool) {
	for _, step := range []string{podspec.StepFetch, podspec.StepUpload} {
		failure := outcomeOf(pod, step).Failure
		if failure == nil {
			continue
		}
		// The tenant can reach into its own pods, so only known reasons go into status and metrics.
		switch reason := failure.Reason; reason {
		case lodgev1.ReasonBadArchive, lodgev1.ReasonChecksumMismatch, lodgev1.ReasonBuildFailed, lodgev1.ReasonUploadFailed, lodgev1.ReasonDownloadFailed:
			v := final(reason, "%s", failure.Detail)
			v.fault.RetryAfter = failure.RetryAfter
			// An archive may yet appear at its URL.
			v.final = !failure.Transient() && reason != lodgev1.ReasonDownloadFailed
			return v, true
		}
	}
	if exit == nil || exit.ExitCode == 0 || exit.Reason == "ContainerStatusUnknown" || exit.Reason == "Unknown" {
		return verdict{}, false
	}
	switch {
	case exit.Reason == "OOMKilled":
		return final(lodgev1.ReasonBuildFailed, "the build ran out of memory; see the Environment's spec.builder.container.resources"), true
	case exit.Reason == "StartError" && !strings.Contains(exit.Message, "exec"):
		return retried("the builder could not be started: %s", exit.Message), true
	case exit.Reason == "StartError":
		return final(lodgev1.ReasonBuildFailed, "the build command cannot be run: %s", excerpt.Tail(exit.Message, maxExcerptBytes)), true
	}
	detail := fmt.Sprintf("the build command exited with code %d", exit.ExitCode)
	if note := outcomeOf(pod, podspec.StepFetch).Note; note != "" {
		detail += " (" + note + ")"
	}
	if quote := strings.TrimSpace(excerpt.Tail(exit.Message, maxExcerptBytes)); quote != "" {
		detail += ": " + quote
	}
	return final(lodgev1.ReasonBuildFailed, "%s", detail), true
}

// timedOut blames the build only if it was the command that was running, and the wait for a node or an image left it time.
func timedOut(builder corev1.ContainerState, created time.Time, timeout time.Duration) verdict {
	var started time.Time
	if builder.Running != nil {
		started = builder.Running.StartedAt.Time
	} else if exit := builder.Terminated; exit != nil && exit.ExitCode != 0 {
		started = exit.StartedAt.Time
	}
	if !started.IsZero() && started.Sub(created) <= max(timeout/2, time.Minute) {
		return final(lodgev1.ReasonBuildTimedOut, "the build was stopped after %s, which is the limit", timeout)
	}
	v := retried("the build's pod did not get through its steps within %s", timeout)
	v.fault.Reason = lodgev1.ReasonBuildTimedOut
	return v
}

// overfilled tells an eviction for the pod's own limits from one for the node's sake.
func overfilled(message string) bool {
	return strings.Contains(message, "exceeds the") || strings.Contains(message, "exceeded its local ephemeral storage limit")
}

func final(reason, format string, args ...any) verdict {
	return verdict{ended: true, final: true, fault: problem.New(http.StatusInternalServerError, reason, format, args...)}
}

func retried(format string, args ...any) verdict {
	fault := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonContainerFailed, format, args...)
	fault.RetryAfter = 1
	return verdict{ended: true, fault: fault}
}

func stateOf(pod *corev1.Pod, step string) corev1.ContainerState {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == step {
			return status.State
		}
	}
	return corev1.ContainerState{}
}

func builderStarted(pod *corev1.Pod) bool {
	state := stateOf(pod, podspec.StepBuild)
	return state.Running != nil || state.Terminated != nil
}

// outcomeOf is zero for a step that has not ended, or that crashed.
func outcomeOf(pod *corev1.Pod, step string) fetcherapi.Outcome {
	var outcome fetcherapi.Outcome
	if exit := stateOf(pod, step).Terminated; exit == nil || json.Unmarshal([]byte(exit.Message), &outcome) != nil {
		return fetcherapi.Outcome{}
	}
	return outcome
}

func isSHA256(text string) bool {
	sum, err := hex.DecodeString(text)
	return err == nil && len(sum) == sha256.Size
}

// lastWords is what the pod's status has of the builder's output.
func lastWords(pod *corev1.Pod) string {
	return cmp.Or(stateOf(pod, podspec.StepBuild).Terminated, &corev1.ContainerStateTerminated{}).Message
}
