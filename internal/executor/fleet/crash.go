package fleet

import (
	"context"
	"io"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// The fleet waits for the kubelet's word on a crash for exitWait, and then for the log for logTimeout.
	exitWait   = 6 * time.Second
	logTimeout = 2 * time.Second
	logLines   = 40
	// maxLogBytes bounds those lines, which may be of any length.
	maxLogBytes = 1 << 20
)

// crash is what a record knows of its containers' exits.
type crash struct {
	// runtime is the container to quote if the kubelet names none.
	runtime string
	// seen holds the exits that have been reported, or that were no incident.
	seen []podspec.Exit
	// excused is true while the pod is being ended from outside.
	excused bool
	// open is the crash that is being traced. A later clue replaces it.
	open *clue
}

// clue is how much is known of one crash.
type clue struct {
	// exit has only the container's name unless confirmed is set.
	exit      podspec.Exit
	confirmed bool
	// restarted means that the output is in the container's previous log.
	restarted bool
	// taken is set once a goroutine is on its way to conclude the clue.
	taken bool
}

// seeExits opens a clue for an exit that is news.
func (r *record) seeExits(pod *corev1.Pod) {
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name != fetcherapi.ContainerName }); i >= 0 {
		r.crash.runtime = pod.Spec.Containers[i].Name
	}
	if r.crash.excused = r.Leaving || podspec.Disrupted(pod); r.crash.excused {
		r.excuseCrash()
		return
	}
	exits := podspec.Exits(pod)
	news := slices.DeleteFunc(slices.Clone(exits), func(exit podspec.Exit) bool { return slices.Contains(r.crash.seen, exit) })
	// A pool pod has one run. If more of its containers end, the first was the cause.
	told := r.Pooled() && len(r.crash.seen) > 0
	r.crash.seen = exits
	switch {
	case len(exits) == 0 && ended(pod):
		r.excuseCrash() // the node has lost the containers
	case len(news) == 0, told:
	// The answer to an order may be overtaken by the exit that followed it.
	case r.Served, r.Pooled():
		exit := news[max(slices.IndexFunc(news, func(exit podspec.Exit) bool { return exit.Container == r.crash.runtime }), 0)]
		r.crash.open = &clue{exit: exit, confirmed: true, restarted: restarted(pod, exit.Container)}
	}
}

// suspectCrash opens a clue for a pod whose port has closed before the kubelet said why.
func (r *record) suspectCrash() {
	if !r.crash.excused && len(r.crash.seen) == 0 {
		r.crash.open = &clue{exit: podspec.Exit{Container: r.crash.runtime}}
	}
}

// excuseCrash drops a mere suspicion, since the pod was ended on purpose.
func (r *record) excuseCrash() {
	if open := r.crash.open; open != nil && !open.confirmed {
		r.crash.open, r.Tracing = nil, false
	}
}

// takeClue returns the clue that waits to be traced, if there is one, and never the same twice.
func (r *record) takeClue() *clue {
	open := r.crash.open
	if open == nil || open.taken || !r.Served {
		return nil
	}
	open.taken, r.Tracing = true, true
	return open
}

// conclude makes an Incident of a clue and the container's output, unless the clue is out of date.
func (r *record) conclude(c *clue, output string, now time.Time) {
	if r.crash.open != c {
		return
	}
	exit := c.exit
	exit.Output = output
	message := exit.String()
	if !c.confirmed {
		message = podspec.WithOutput("the pod has closed its port, and its node has not said why", output)
	}
	r.crash.open, r.Tracing = nil, false
	r.report(lodgev1.ReasonCrashed, message, now)
}

// trace gives the kubelet time to confirm a clue, finds the last output, and concludes.
func (f *Fleet) trace(r *record, c *clue) {
	if !c.confirmed {
		sleep.For(f.life, exitWait)
	}
	f.mu.Lock()
	pod, current := r.Pod, r.crash.open == c
	f.mu.Unlock()
	if !current {
		return
	}
	// A termination message has the log's end only if the exit code was not 0.
	output := c.exit.Output
	if output == "" {
		var err error
		if output, err = f.readLog(pod, c); err != nil && f.life.Err() == nil {
			f.config.Log.Info("cannot read a crashed pod's log", "tenant", pod.Tenant(), "pod", pod.Key.Name, "error", err)
		}
	}
	f.change(r, func(now time.Time) { r.conclude(c, output, now) })
}

func (f *Fleet) readLog(pod Pod, c *clue) (string, error) {
	ctx, cancel := context.WithTimeout(f.life, logTimeout)
	defer cancel()
	options := &corev1.PodLogOptions{Container: c.exit.Container, Previous: c.restarted, TailLines: new(int64(logLines))}
	stream, err := f.config.Core.Pods(pod.Key.Namespace).GetLogs(pod.Key.Name, options).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	output, err := io.ReadAll(io.LimitReader(stream, maxLogBytes))
	return string(output), err
}

func restarted(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.Name == container && status.State.Terminated == nil
	})
}
