package node

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/dev/internal/podlog"
	"lodge.dev/lodge/dev/internal/process"
)

// The kubelet's words and bounds.
const (
	reasonCreating     = "ContainerCreating"
	reasonInitializing = "PodInitializing"
	reasonImage        = "ErrImagePull"
	reasonConfig       = "CreateContainerConfigError"
	reasonBackOff      = "CrashLoopBackOff"

	maxMessage         = 4096
	maxFallbackLines   = 80
	maxFallbackMessage = 2048
)

// Restarts come sooner than on a real node, since someone is watching.
const (
	firstBackOff = time.Second
	lastBackOff  = 30 * time.Second
	// stableAfter is how long a run must last for the back-off to start over.
	stableAfter = time.Minute
)

// container runs one container of a pod, again and again if its policy says so.
type container struct {
	pod  *pod
	spec *corev1.Container
	init bool
	// root is the container's LODGE_ROOT.
	root string
	// up is closed once the container has run.
	up     chan struct{}
	markUp func()

	// Guarded by pod.mu.
	status           corev1.ContainerStatus
	log, previousLog *podlog.Log
}

func newContainer(p *pod, spec *corev1.Container, init bool, earlier []corev1.ContainerStatus) *container {
	c := &container{pod: p, spec: spec, init: init, root: filepath.Join(p.dir, "root", spec.Name), up: make(chan struct{})}
	c.markUp = sync.OnceFunc(func() { close(c.up) })
	c.status = corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(false)}
	c.status.State.Waiting = &corev1.ContainerStateWaiting{Reason: reasonCreating}
	if len(p.obj.Spec.InitContainers) > 0 {
		c.status.State.Waiting.Reason = reasonInitializing
	}
	for _, status := range earlier {
		if status.Name == spec.Name {
			c.status.RestartCount, c.status.LastTerminationState = status.RestartCount, status.LastTerminationState
		}
	}
	return c
}

func (c *container) sidecar() bool {
	return c.init && c.spec.RestartPolicy != nil && *c.spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// step reports whether the container must finish before the next one starts.
func (c *container) step() bool { return c.init && !c.sidecar() }

func (c *container) restarts(exitCode int32) bool {
	switch policy := c.pod.obj.Spec.RestartPolicy; {
	case c.sidecar():
		return true
	case policy == corev1.RestartPolicyNever:
		return false
	default:
		always := policy == corev1.RestartPolicyAlways && !c.init
		return exitCode != 0 || always
	}
}

// run runs the container by its restart policy until wanted ends, and tells whether it succeeded.
func (c *container) run(wanted context.Context) bool {
	var backOff time.Duration
	for {
		launch := c.awaitLaunch(wanted)
		if launch == nil {
			return false
		}
		end := c.runOnce(wanted, launch)
		final := wanted.Err() != nil || !c.restarts(end.ExitCode)
		if end.FinishedAt.Sub(end.StartedAt.Time) > stableAfter {
			backOff = 0
		}
		c.pod.change(func() {
			c.status.Started, c.status.Ready = new(false), c.step() && end.ExitCode == 0
			if final {
				c.status.State = corev1.ContainerState{Terminated: end}
				return
			}
			c.status.LastTerminationState, c.previousLog = corev1.ContainerState{Terminated: end}, c.log
			c.status.State = waiting(reasonCreating, "")
			if backOff > 0 {
				c.status.State = waiting(reasonBackOff, fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", backOff, c.spec.Name, c.pod.obj.Name))
			}
		})
		if final {
			return end.ExitCode == 0
		}
		sleep(wanted, backOff)
		backOff = min(max(2*backOff, firstBackOff), lastBackOff)
	}
}

// awaitLaunch waits for the container's image and configuration. It returns nil if wanted ends first.
func (c *container) awaitLaunch(wanted context.Context) *launch {
	for delay := firstRetry; wanted.Err() == nil; delay = min(2*delay, lastRetry) {
		launch, reason, err := c.prepare(wanted)
		if wanted.Err() != nil {
			break
		}
		if err == nil {
			return launch
		}
		c.pod.change(func() { c.status.State = waiting(reason, err.Error()) })
		sleep(wanted, delay)
	}
	return nil
}

func (c *container) runOnce(wanted context.Context, launch *launch) *corev1.ContainerStateTerminated {
	log := podlog.New()
	end := &corev1.ContainerStateTerminated{StartedAt: metav1.Now(), Reason: "Completed"}
	running, err := launch.start(launch.argv, log)
	c.pod.change(func() {
		if c.status.LastTerminationState.Terminated != nil {
			c.status.RestartCount++
		}
		c.log = log
		c.status.ContainerID = fmt.Sprintf("process://%s-%s-%d", c.pod.obj.UID, c.spec.Name, c.status.RestartCount)
		end.ContainerID = c.status.ContainerID
		if err == nil {
			c.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: end.StartedAt}}
			c.status.Started, c.status.Ready = new(true), c.spec.ReadinessProbe == nil && !c.step()
		}
	})
	if err != nil {
		log.Close()
		end.FinishedAt, end.ExitCode, end.Reason, end.Message = metav1.Now(), 128, "StartError", err.Error()
		return end
	}
	c.markUp()
	c.supervise(wanted, launch, running)
	log.Close()

	end.FinishedAt, end.ExitCode, end.Message = metav1.Now(), int32(running.ExitCode()), c.terminationMessage()
	if end.ExitCode != 0 {
		end.Reason = "Error"
		if end.Message == "" && c.spec.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
			end.Message = log.End(maxFallbackLines, maxFallbackMessage)
		}
	}
	end.Message = strings.ToValidUTF8(end.Message, "")
	return end
}

// supervise probes a process until it ends, and stops it when wanted ends.
func (c *container) supervise(wanted context.Context, launch *launch, running *process.Process) {
	defer context.AfterFunc(c.pod.alive, func() { running.Signal(syscall.SIGKILL) })()

	ctx, cancel := context.WithCancel(c.pod.alive)
	var helpers sync.WaitGroup
	if c.spec.ReadinessProbe != nil {
		helpers.Go(func() { c.probeReadiness(ctx, launch) })
	}
	helpers.Go(func() {
		select {
		case <-ctx.Done():
		case <-wanted.Done():
			if err := c.preStop(ctx, launch); err != nil && ctx.Err() == nil {
				c.pod.node.Log.Info("a preStop hook failed", "namespace", c.pod.obj.Namespace, "pod", c.pod.obj.Name, "container", c.spec.Name, "error", err)
			}
			if ctx.Err() == nil {
				running.Signal(syscall.SIGTERM)
			}
		}
	})
	<-running.Done()
	cancel()
	helpers.Wait()
}

func (c *container) terminationMessage() string {
	file, err := os.Open(c.inRoot(c.spec.TerminationMessagePath))
	if err != nil {
		return ""
	}
	defer file.Close()
	message, _ := io.ReadAll(io.LimitReader(file, maxMessage))
	return string(message)
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}
