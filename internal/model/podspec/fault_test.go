package podspec_test

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/podspec"
)

// summary is a problem's text, marked with ~ if it may pass.
func summary(p *problem.Problem) string {
	switch {
	case p == nil:
		return "none"
	case p.RetryAfter > 0:
		return "~" + p.Error()
	default:
		return p.Error()
	}
}

func TestFault(t *testing.T) {
	state := func(text string) string { return "containerStatuses: [{name: c, image: i, " + text + "}]" }
	for status, want := range map[string]string{
		state("state: {waiting: {reason: ContainerCreating}}"):                                                      "none",
		"initContainerStatuses: [{name: i, state: {terminated: {exitCode: 0}}}]":                                    "none",
		state("state: {waiting: {reason: ErrImagePull, message: no such image}}"):                                   `ImagePullFailed: cannot pull image "i" of container "c": no such image`,
		state(`state: {waiting: {reason: CreateContainerConfigError, message: 'secret "s" not found'}}`):            "SecretNotFound",
		state("state: {waiting: {reason: CreateContainerConfigError, message: sync timed out}}"):                    "~ContainerFailed",
		state("state: {terminated: {exitCode: 137, reason: OOMKilled}}"):                                            `ContainerFailed: container "c" exited with code 137 (OOMKilled)`,
		state("state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, message: bad}}"): `ContainerFailed: container "c" exited with code 1: bad`,
		state("state: {terminated: {exitCode: 139, reason: Error, message: \"\\e[31mboom\\a\\r\\n\"}}"):             `ContainerFailed: container "c" exited with code 139 (SIGSEGV): boom`,
		state("state: {waiting: {reason: ErrImagePull, message: pull QPS exceeded}}"):                               "~ImagePullFailed",
		state("state: {waiting: {reason: ErrImagePull, message: 'status: 429 Too Many Requests'}}"):                 "~ImagePullFailed",
		state("state: {waiting: {reason: ErrImagePull, message: 'timeout:503: not found'}}"):                        "ImagePullFailed",
		"conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]":                                "~Unschedulable",
		"{phase: Failed, reason: Evicted}":                                                                          "~ContainerFailed",
	} {
		if got := summary(podspec.Fault(&corev1.Pod{Status: *parse[corev1.PodStatus](t, status)})); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestRefine(t *testing.T) {
	const (
		busy    = "{reason: ErrImagePull, message: pull QPS exceeded}"
		absent  = "{reason: ErrImagePull, message: not found}"
		bare    = `{reason: ImagePullBackOff, message: 'Back-off pulling image "i"'}`
		wordy   = `{reason: ImagePullBackOff, message: 'Back-off pulling image "i": ErrImagePull: pull QPS exceeded'}`
		another = "{reason: CreateContainerError}"
	)
	fault := func(waiting string) *problem.Problem {
		return podspec.Fault(&corev1.Pod{Status: *parse[corev1.PodStatus](t, "containerStatuses: [{name: c, image: i, state: {waiting: "+waiting+"}}]")})
	}
	for _, tt := range []struct{ known, latest, want string }{
		{busy, bare, busy}, {busy, wordy, busy}, {absent, bare, absent}, {bare, busy, busy},
		{busy, absent, absent}, {absent, another, another}, {busy, "{}", "{}"},
	} {
		if got, want := summary(podspec.Refine(fault(tt.known), fault(tt.latest))), summary(fault(tt.want)); got != want {
			t.Errorf("%s after %s: got %q, want %q", tt.latest, tt.known, got, want)
		}
	}
}

func TestStall(t *testing.T) {
	const (
		secret  = `{reason: FailedMount, message: 'MountVolume.SetUp failed for volume "v" : secret "s" not found'}`
		timeout = `{reason: FailedMount, message: timed out, lastTimestamp: "2026-01-01T00:00:01Z"}`
		sandbox = `{reason: FailedCreatePodSandBox, message: no IP left, lastTimestamp: "2026-01-01T00:00:02Z"}`
	)
	for events, want := range map[string]string{
		"{reason: Scheduled}, {reason: DNSConfigForming}": "none",
		secret: "SecretNotFound",
		`{reason: FailedMount, message: 'configmap "c" not found'}`:          "ConfigMapNotFound",
		"{reason: FailedMount, message: references non-existent secret key}": "ContainerFailed",
		secret + "," + timeout:         "SecretNotFound",
		sandbox + "," + timeout:        "~ContainerFailed: the node cannot set up the pod (FailedCreatePodSandBox): no IP left",
		secret + ", {reason: Pulling}": "none",
	} {
		fault, cleared := podspec.Stall(*parse[[]corev1.Event](t, "["+events+"]"))
		if got := summary(fault); !strings.HasPrefix(got, want) || cleared != strings.Contains(events, "Pulling") {
			t.Errorf("%s: got %q and cleared=%v, want %q", events, got, cleared, want)
		}
	}
}

func TestRefusal(t *testing.T) {
	forbidden := func(why string) error {
		return apierrors.NewForbidden(schema.GroupResource{Resource: "pods"}, "random-name", errors.New(why))
	}
	for err, want := range map[error]string{
		forbidden("exceeded quota: small, requested: pods=1"):         "~QuotaExceeded: exceeded quota: small",
		forbidden(`violates PodSecurity "restricted:latest"`):         "PodRefused: the API server refused the pod: violates PodSecurity",
		forbidden(`User "x" cannot create resource "pods"`):           "none",
		forbidden("error looking up service account a/b"):             "none",
		apierrors.NewInvalid(schema.GroupKind{Kind: "Pod"}, "p", nil): "InvalidPodSpec",
		errors.New("connection refused"):                              "none",
	} {
		if got := summary(podspec.Refusal(err)); !strings.HasPrefix(got, want) {
			t.Errorf("%v: got %q, want %q", err, got, want)
		}
	}
}
