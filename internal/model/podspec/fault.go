package podspec

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

const retrySeconds = 5

// Fault says why a pod cannot start, or has stopped. It is nil for a pod that is
// well, on its way, or being deleted. A fault that may pass has a RetryAfter.
func Fault(pod *corev1.Pod) *problem.Problem {
	if pod.DeletionTimestamp != nil {
		return nil
	}
	// The node ended the pod, so its containers' exits say nothing about them.
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		return transient(lodgev1.ReasonContainerFailed, "the node stopped the pod (%s): %s", pod.Status.Reason, pod.Status.Message)
	}
	for _, condition := range pod.Status.Conditions {
		switch {
		case condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable:
			return transient(lodgev1.ReasonUnschedulable, "no node can take the pod: %s", condition.Message)
		case condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue && pod.Status.Phase == corev1.PodFailed:
			return transient(lodgev1.ReasonContainerFailed, "the pod was stopped (%s): %s", condition.Reason, condition.Message)
		}
	}
	for i, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		exit := status.State.Terminated
		stepDone := exit != nil && exit.ExitCode == 0 && i < len(pod.Status.InitContainerStatuses)
		if exit != nil && !stepDone {
			return exitOf(status.Name, exit).fault()
		}
		if fault := stuck(status); fault != nil {
			return fault
		}
	}
	return nil
}

// stuck reads the reasons for which a kubelet keeps a container waiting.
func stuck(status corev1.ContainerStatus) *problem.Problem {
	waiting := status.State.Waiting
	if waiting == nil {
		return nil
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return pullFault(status)
	case "CrashLoopBackOff":
		if exit := status.LastTerminationState.Terminated; exit != nil {
			return exitOf(status.Name, exit).fault()
		}
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError", "PostStartHookError":
	default:
		return nil
	}
	const format = "cannot start container %q: %s"
	switch message := waiting.Message; {
	case strings.HasPrefix(message, "secret ") && strings.HasSuffix(message, "not found"):
		return lasting(lodgev1.ReasonSecretNotFound, format, status.Name, message)
	case strings.HasPrefix(message, "configmap ") && strings.HasSuffix(message, "not found"):
		return lasting(lodgev1.ReasonConfigMapNotFound, format, status.Name, message)
	case containsAny(message, "timed out", "deadline exceeded", "is reserved for"):
		return transient(lodgev1.ReasonContainerFailed, format, status.Name, message)
	default:
		return lasting(lodgev1.ReasonContainerFailed, format, status.Name, cmp.Or(message, waiting.Reason))
	}
}

// Refusal says why the API server would not create a pod. It is nil for an error
// that a retry may cure by itself, such as a grant that has not taken effect yet.
func Refusal(createErr error) *problem.Problem {
	if createErr == nil {
		return nil
	}
	switch message := createErr.Error(); {
	case apierrors.IsInvalid(createErr):
		return lasting(lodgev1.ReasonInvalidPodSpec, "%s", message)
	case !apierrors.IsForbidden(createErr) && !apierrors.IsBadRequest(createErr):
		return nil
	case strings.Contains(message, "exceeded quota"):
		// Without the pod's name, so that a condition does not change with each try.
		_, quota, _ := strings.Cut(message, "exceeded quota")
		refusal := problem.New(http.StatusTooManyRequests, lodgev1.ReasonQuotaExceeded, "exceeded quota%s", quota)
		refusal.Limit, refusal.RetryAfter = "ResourceQuota", 1
		return refusal
	case containsAny(message, "cannot create resource", "error looking up service account", "status unknown for quota", "is being terminated", "not yet ready to handle request"):
		return nil
	default:
		if _, cause, ok := strings.Cut(message, " is forbidden: "); ok {
			message = cause
		}
		return lasting(lodgev1.ReasonPodRefused, "the API server refused the pod: %s", message)
	}
}

func lasting(reason, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusInternalServerError, reason, format, args...)
}

func transient(reason, format string, args ...any) *problem.Problem {
	fault := problem.New(http.StatusServiceUnavailable, reason, format, args...)
	fault.RetryAfter = retrySeconds
	return fault
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
