package collector

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/journal"
)

// maxContainers bounds the streams of one pod.
const maxContainers = 16

// subject is what a pod's lines are kept under.
type subject struct {
	owner             journal.Owner
	kind              journal.Kind
	function, version string
	// answered says that the pod runs, whatever its status says so far.
	answered bool
}

// whose says whose lines a pod writes. A spare, and a pod that serves no tenant, has nobody's.
func whose(pod *corev1.Pod, known fleet.Pod, lookup func(string) (membership.Tenant, bool)) (subject, bool) {
	tenant, ok := lookup(pod.Namespace)
	if known.Shared() {
		tenant, ok = lookup(known.Tenant())
		ok = ok && known.Confirmed && string(tenant.UID) == known.Assignment.TenantUID
	}
	s := subject{owner: journal.Owner{Namespace: tenant.Name, UID: string(tenant.UID), Rate: tenant.Plan.LogLinesPerSecond}}
	switch {
	case pod.Labels[lodgev1.LabelRole] == lodgev1.RoleBuild:
		s.kind, s.function = journal.Build, pod.Labels[lodgev1.LabelPackage]
	case known.Target.UID == string(pod.UID):
		s.kind, s.function, s.version = journal.Output, known.Assignment.Function, known.Target.Version
		s.answered = !known.Checked.IsZero()
	}
	return s, ok && s.function != ""
}

// containersOf names those whose output may be kept.
func containersOf(pod *corev1.Pod, kind journal.Kind) (names []string) {
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if kind == journal.Build || container.Name != fetcherapi.ContainerName {
			names = append(names, container.Name)
		}
	}
	return names[:min(len(names), maxContainers)]
}

// run is what a pod's status says of one container.
type run struct {
	// readable says that there is a log, and that it is wanted.
	readable bool
	// ended says that the log will not grow until the container restarts.
	ended    bool
	restarts int32
}

func runOf(pod *corev1.Pod, kind journal.Kind, container string) run {
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if status.Name != container {
			continue
		}
		exit, running := status.State.Terminated, status.State.Running != nil
		r := run{readable: running || exit != nil || status.LastTerminationState.Terminated != nil, ended: !running, restarts: status.RestartCount}
		if kind == journal.Build && isOwnStep(container) {
			r.readable = exit != nil && exit.ExitCode != 0
		}
		return r
	}
	return run{}
}

// isOwnStep reports whether a build's container is Lodge's, whose output matters only if it fails.
func isOwnStep(container string) bool {
	return container == podspec.StepFetch || container == podspec.StepUpload
}
