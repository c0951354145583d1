package podspec

import (
	"cmp"
	"regexp"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// bareBackOff matches what a kubelet says between two pulls if it does not repeat the first one's error.
var bareBackOff = regexp.MustCompile(`(Back-off pulling image "[^"]*"|ImagePullBackOff)$`)

// pullFault is lasting unless the node or the registry was only busy or out of reach,
// or the cause is not known until the next pull.
func pullFault(status corev1.ContainerStatus) *problem.Problem {
	waiting := status.State.Waiting
	cause := cmp.Or(waiting.Message, waiting.Reason)
	// Whole phrases, because an image's name is part of the message.
	passing := containsAny(cause,
		"pull QPS exceeded", "Too Many Requests", "toomanyrequests:",
		"Internal Server Error", "Bad Gateway", "Service Unavailable", "Gateway Time",
		"i/o timeout", "handshake timeout", "Client.Timeout", "timed out", "deadline exceeded", "context canceled",
		"connection reset", "connection refused", "unexpected EOF", "server misbehaving")
	fault := lasting
	if passing || waiting.Reason == "RegistryUnavailable" || bareBackOff.MatchString(cause) {
		fault = transient
	}
	return fault(lodgev1.ReasonImagePullFailed, "cannot pull image %q of container %q: %s", status.Image, status.Name, cause)
}

// Refine returns the fault that stands when latest follows known. A kubelet's messages
// alternate while it backs off, so known is kept unless latest tells something new.
func Refine(known, latest *problem.Problem) *problem.Problem {
	switch {
	case known == nil, latest == nil, known.Reason != latest.Reason:
		return latest
	case causeless(latest):
		return known
	case causeless(known), known.Transient() != latest.Transient():
		return latest
	default:
		return known
	}
}

func causeless(fault *problem.Problem) bool {
	return fault.Reason == lodgev1.ReasonImagePullFailed && bareBackOff.MatchString(fault.Detail)
}
