package logs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	sidecar = "fetcher"
	// maxLineBytes is where a longer line is broken.
	maxLineBytes = 64 << 10
)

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
	version         string
	// started is when the container's latest run began, if another came before it.
	started time.Time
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
			last.version = pod.Labels[fissionv1.LabelFunctionVersion]
			if running := container.State.Running; running != nil && container.RestartCount > 0 {
				last.started = running.StartedAt.Time
			}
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

// span is the part of a container's output to read.
type span struct {
	// after is exact, which the API's own filter is not.
	after  time.Time
	tail   *int64
	follow bool
}

// past is what was asked for, less what the history has had.
func (r *reader) past(s stream) span {
	var from span
	if !r.Query.Since.IsZero() {
		from.after = r.Query.Since.Add(-time.Nanosecond)
	}
	if r.Tail >= 0 {
		from.tail = &r.Tail
	} else if r.history != nil && !r.history.latest[s.pod].IsZero() && s.alone {
		from.after = r.history.latest[s.pod]
	}
	return from
}

// copy hands on the lines of a stream that pass the filters.
func (r *reader) copy(ctx context.Context, s stream, from span, each func(Line)) error {
	opts := corev1.PodLogOptions{Container: s.container, Previous: s.previous, Timestamps: true, TailLines: from.tail, Follow: from.follow}
	if !from.after.IsZero() {
		opts.SinceTime = &metav1.Time{Time: from.after}
	}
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
	line := Line{Previous: s.previous, Line: journal.Line{
		Time: time.Now(), Kind: journal.Output, Function: r.Function.Name, Version: s.version, Pod: s.pod, Container: s.container,
	}}
	var continued bool
	for lines := bufio.NewReaderSize(body, maxLineBytes); ; {
		text, broken, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read the log of pod %q: %w", s.pod, err)
		}
		if line.Text = string(text); !continued {
			line.takeApart()
		}
		if continued = broken; line.Time.After(from.after) && r.matches(&line.Line) {
			each(line)
		}
	}
}

// takeApart moves the time and the call's id out of the text. A node's own complaint has neither.
func (l *Line) takeApart() {
	stamp, rest, _ := strings.Cut(l.Text, " ")
	if written, err := time.Parse(time.RFC3339, stamp); err == nil {
		l.Time, l.Text = written, rest
	}
	l.RequestID, l.Text = journal.CutMark(l.Text)
}
