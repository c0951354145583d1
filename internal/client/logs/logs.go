// Package logs reads the output of all of a function's pods, also of those that have ended.
package logs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	sidecar = "fetcher"
	// maxLineBytes is where a longer line is broken.
	maxLineBytes = 64 << 10
)

// Options select the output.
type Options struct {
	Function client.ObjectKey
	// Tail is how many lines of each container's past to show, or all if negative.
	Tail int64
	// Since is zero for all of the past.
	Since      time.Duration
	Timestamps bool
	// Report gets the events, one at a time.
	Report func(Event)
}

type reader struct {
	Options
	cluster *cluster.Cluster
	began   time.Time
	// failures are those last reported.
	failures []Event

	mu sync.Mutex
	// heard has the pods from which a line has come.
	heard map[string]bool
}

func newReader(c *cluster.Cluster, opts Options) *reader {
	return &reader{Options: opts, cluster: c, began: time.Now(), heard: map[string]bool{}}
}

// run is one run of one container.
type run struct {
	pod, container string
	restarts       int32
}

// stream is a run whose output can be read.
type stream struct {
	run
	// previous is set once the container has started again, and alone if it is the only one of the function's.
	previous, alone bool
	ended           bool
}

// Read reports what the function's pods have written, oldest pod first, and then what has gone wrong.
func Read(ctx context.Context, c *cluster.Cluster, opts Options) error {
	r := newReader(c, opts)
	fn, err := r.function(ctx)
	if err != nil {
		return err
	}
	streams, err := r.streams(ctx, fn)
	if err != nil {
		return err
	}
	var faults []error
	for _, s := range streams {
		faults = append(faults, r.copy(ctx, s, r.past()))
	}
	if failed := r.reportFailures(ctx, fn); len(streams) == 0 && !failed {
		r.report(NoPod{fn.Name})
	}
	return errors.Join(faults...)
}

func (r *reader) function(ctx context.Context) (*fissionv1.Function, error) {
	var fn fissionv1.Function
	err := r.cluster.Get(ctx, r.Function, &fn)
	if apierrors.IsNotFound(err) {
		err = fmt.Errorf("%s: namespace %q has no function %q", lodgev1.ReasonFunctionNotFound, r.Function.Namespace, r.Function.Name)
	}
	return &fn, err
}

// streams returns the containers that have started, without Lodge's own.
func (r *reader) streams(ctx context.Context, fn *fissionv1.Function) ([]stream, error) {
	var pods corev1.PodList
	if err := r.cluster.List(ctx, &pods, client.InNamespace(r.Function.Namespace),
		client.MatchingLabels{fissionv1.LabelFunctionName: r.Function.Name}); err != nil {
		return nil, err
	}
	// A pod that went wrong may have been taken out of the function's, and kept.
	if incident := r.incident(fn); incident != nil && !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Name == incident.Pod }) {
		var pod corev1.Pod
		if r.cluster.Get(ctx, client.ObjectKey{Namespace: fn.Namespace, Name: incident.Pod}, &pod) == nil {
			pods.Items = append(pods.Items, pod)
		}
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return membership.ByAge(&a, &b) })
	var streams []stream
	for _, pod := range pods.Items {
		containers := slices.DeleteFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Name == sidecar })
		for _, container := range containers {
			last := stream{run: run{pod.Name, container.Name, container.RestartCount}, alone: len(containers) == 1, ended: container.State.Running == nil}
			started, endedBefore := container.State.Waiting == nil, container.LastTerminationState.Terminated != nil
			if started && endedBefore {
				previous := last
				previous.restarts, previous.previous, previous.ended = last.restarts-1, true, true
				streams = append(streams, previous)
			}
			// The log of a container that waits to start again is that of the run that has ended.
			if started || endedBefore {
				streams = append(streams, last)
			}
		}
	}
	return streams, nil
}

func (r *reader) past() corev1.PodLogOptions {
	var opts corev1.PodLogOptions
	if r.Tail >= 0 {
		opts.TailLines = &r.Tail
	}
	if r.Since > 0 {
		opts.SinceSeconds = new(int64((r.Since + time.Second - 1) / time.Second))
	}
	return opts
}

func (r *reader) copy(ctx context.Context, s stream, opts corev1.PodLogOptions) error {
	opts.Container, opts.Timestamps, opts.Previous = s.container, r.Timestamps, s.previous
	body, err := r.cluster.Core.Pods(r.Function.Namespace).GetLogs(s.pod, &opts).Stream(ctx)
	// Pods come and go, and a node drops the logs of containers that have ended.
	dropped := apierrors.IsBadRequest(err) && s.ended
	if apierrors.IsNotFound(err) || dropped {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read the log of pod %q: %w", s.pod, err)
	}
	defer body.Close()
	for lines := bufio.NewReaderSize(body, maxLineBytes); ; {
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read the log of pod %q: %w", s.pod, err)
		}
		event := Line{Pod: s.pod, Previous: s.previous, Text: string(line)}
		if !s.alone {
			event.Container = s.container
		}
		r.report(event)
	}
}

func (r *reader) report(event Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if line, ok := event.(Line); ok {
		r.heard[line.Pod] = true
	}
	r.Report(event)
}

func (r *reader) heardFrom(pod string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.heard[pod]
}
