package build

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// These are the states that only a real kubelet reports.
func TestJudge(t *testing.T) {
	step := func(name, state string) string {
		return "initContainerStatuses: [{name: " + name + ", state: {" + state + "}}]"
	}
	const killed = "terminated: {exitCode: 137, startedAt: '2026-01-01T00:00:00Z'}"
	for name, tt := range map[string]struct {
		status  string
		overdue bool
		want    string
	}{
		"running":        {step("builder", "running: {}"), false, "going"},
		"no node":        {"conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]", false, "going Unschedulable"},
		"no node at all": {"conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]", true, "retry BuildTimedOut"},
		"late":           {step("builder", "running: {startedAt: '2026-01-01T00:00:00Z'}"), true, "final BuildTimedOut"},
		"started late":   {step("builder", "running: {startedAt: '2026-01-01T00:14:00Z'}"), true, "retry BuildTimedOut"},
		"late, killed":   {"phase: Failed, reason: DeadlineExceeded, " + step("builder", killed), true, "final BuildTimedOut"},
		"slow pull":      {"phase: Failed, reason: DeadlineExceeded, " + step("builder", "terminated: {exitCode: 137, reason: ContainerStatusUnknown}"), true, "retry BuildTimedOut"},
		"failed in time": {"phase: Failed, " + step("builder", "terminated: {exitCode: 1, message: oops}"), true, "final BuildFailed: the build command exited with code 1: oops"},
		"out of memory":  {step("builder", "terminated: {exitCode: 137, reason: OOMKilled}"), false, "final BuildFailed: the build ran out of memory"},
		"no command":     {step("builder", `terminated: {exitCode: 128, reason: StartError, message: 'exec: "x": not found'}`), false, "final BuildFailed"},
		"node fault":     {step("builder", "terminated: {exitCode: 128, reason: StartError, message: cgroups}"), false, "retry ContainerFailed"},
		"node pressure":  {"phase: Failed, reason: Evicted, message: The node was low on memory, " + step("builder", killed), false, "retry ContainerFailed"},
		"disk filled":    {"phase: Failed, reason: Evicted, message: Usage of EmptyDir volume exceeds the limit, " + step("builder", killed), false, "final BuildFailed"},
		"preempted":      {"phase: Failed, conditions: [{type: DisruptionTarget, status: 'True'}], " + step("builder", killed), false, "retry ContainerFailed"},
		"forged reason":  {step("fetch", `terminated: {exitCode: 1, message: '{"failure":{"reason":"not a reason"}}'}`), false, "retry ContainerFailed"},
		"forged result":  {`phase: Succeeded, containerStatuses: [{name: fetcher, state: {terminated: {exitCode: 0, message: '{"archiveID":"a","sha256":"x"}'}}}]`, false, "retry ContainerFailed"},
		"sidecar stopped during the upload": {
			"initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 143}}}], " +
				`containerStatuses: [{name: fetcher, state: {terminated: {exitCode: 0, message: '{"archiveID":"a","sha256":"` + strings.Repeat("0", 64) + `"}'}}}]`,
			false, "built",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var pod corev1.Pod
			pod.CreationTimestamp.Time = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
			if err := yaml.UnmarshalStrict([]byte("{"+tt.status+"}"), &pod.Status); err != nil {
				t.Fatal(err)
			}
			v, got := judge(&pod, tt.overdue, time.Minute), "retry"
			switch {
			case !v.ended:
				got = "going"
			case v.fault == nil:
				got = "built"
			case v.final:
				got = "final"
			}
			if v.fault != nil {
				got += " " + v.fault.Error()
			}
			if !strings.HasPrefix(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
