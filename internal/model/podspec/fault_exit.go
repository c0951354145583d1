package podspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/excerpt"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// maxOutputBytes leaves room in a problem's detail for the words before the output.
	maxOutputBytes = 1500
	// A container that a signal ended has its number plus signalBase as exit code.
	signalBase = 128
)

// Exit is the end of one run of a container. Two are equal if they are the same run's.
type Exit struct {
	Container string
	// Run tells the runs of one container apart.
	Run string
	// Reason is the node's word, such as OOMKilled. Output is the termination message.
	Reason, Output string
	Code           int32
}

// Exits returns the latest exit of each of a pod's containers, restarted or not.
// It leaves out init containers, and those that the node has merely lost track of.
func Exits(pod *corev1.Pod) []Exit {
	var exits []Exit
	for _, status := range pod.Status.ContainerStatuses {
		if state := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); state != nil {
			exits = append(exits, exitOf(status.Name, state))
		}
	}
	return slices.DeleteFunc(exits, Exit.lost)
}

// Disrupted reports whether a pod is being ended from outside, so that its containers' exits say nothing about them.
func Disrupted(pod *corev1.Pod) bool {
	stoppedByNode := pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != ""
	return pod.DeletionTimestamp != nil || stoppedByNode || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue
	})
}

// String has the exit code, its cause and the last lines of output.
func (e Exit) String() string {
	text := fmt.Sprintf("container %q exited with code %d", e.Container, e.Code)
	if cause := e.cause(); cause != "" {
		text += " (" + cause + ")"
	}
	return WithOutput(text, e.Output)
}

// WithOutput adds the end of a container's output, if there is any, to a message.
func WithOutput(message, output string) string {
	if output = strings.TrimSpace(excerpt.Tail(strings.TrimSpace(unmarked(output)), maxOutputBytes)); output == "" {
		return message
	}
	return message + ": " + output
}

func exitOf(container string, state *corev1.ContainerStateTerminated) Exit {
	return Exit{
		Container: container, Run: fmt.Sprint(state.ContainerID, "@", state.StartedAt.Unix()),
		Reason: state.Reason, Output: state.Message, Code: state.ExitCode,
	}
}

func (e Exit) cause() string {
	if !slices.Contains([]string{"", "Error", "Completed"}, e.Reason) {
		return e.Reason
	}
	// The numbers are the node's, which is Linux whatever this program runs on.
	return map[int32]string{
		1: "SIGHUP", 2: "SIGINT", 3: "SIGQUIT", 4: "SIGILL", 5: "SIGTRAP", 6: "SIGABRT", 7: "SIGBUS",
		8: "SIGFPE", 9: "SIGKILL", 11: "SIGSEGV", 13: "SIGPIPE", 14: "SIGALRM", 15: "SIGTERM", 31: "SIGSYS",
	}[e.Code-signalBase]
}

func (e Exit) lost() bool { return e.Reason == "ContainerStatusUnknown" || e.Reason == "Unknown" }

func (e Exit) fault() *problem.Problem {
	if e.lost() {
		return transient(lodgev1.ReasonContainerFailed, "%s", e)
	}
	return lasting(lodgev1.ReasonContainerFailed, "%s", e)
}

// unmarked takes the ids of calls off the lines, where they would use up a short quotation.
func unmarked(output string) string {
	var plain strings.Builder
	for line := range strings.Lines(output) {
		_, text := journal.CutMark(line)
		plain.WriteString(text)
	}
	return plain.String()
}
