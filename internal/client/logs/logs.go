// Package logs reads the output of all of a function's pods.
package logs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli/display"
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
	// Out gets the lines, each after its source in brackets. Notes gets what is not the function's output.
	Out, Notes io.Writer
}

type reader struct {
	Options
	cluster *cluster.Cluster

	// mu keeps lines whole.
	mu sync.Mutex
	// failures are those last printed.
	failures map[string]string
}

// stream is one run of one container.
type stream struct {
	pod, container, label string
	restarts              int32
}

// Print writes what the function's pods have written, oldest pod first, and then why its code failed, if it did.
func Print(ctx context.Context, c *cluster.Cluster, opts Options) error {
	r := &reader{Options: opts, cluster: c, failures: map[string]string{}}
	fn, err := r.function(ctx)
	if err != nil {
		return err
	}
	streams, err := r.streams(ctx)
	if err != nil {
		return err
	}
	var faults []error
	for _, s := range streams {
		faults = append(faults, r.copy(ctx, s, r.past()))
	}
	if failed := r.printFailures(ctx, fn); len(streams) == 0 && !failed {
		r.note("Function %s has no pod now. A call starts one; -f waits for it.", fn.Name)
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
func (r *reader) streams(ctx context.Context) ([]stream, error) {
	var pods corev1.PodList
	if err := r.cluster.List(ctx, &pods, client.InNamespace(r.Function.Namespace),
		client.MatchingLabels{fissionv1.LabelFunctionName: r.Function.Name}); err != nil {
		return nil, err
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return membership.ByAge(&a, &b) })
	var streams []stream
	for _, pod := range pods.Items {
		containers := slices.DeleteFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Name == sidecar })
		for _, container := range containers {
			if container.State.Waiting != nil && container.LastTerminationState.Terminated == nil {
				continue
			}
			s := stream{pod: pod.Name, container: container.Name, label: pod.Name, restarts: container.RestartCount}
			if len(containers) > 1 {
				s.label += "/" + container.Name
			}
			streams = append(streams, s)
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
	opts.Container, opts.Timestamps = s.container, r.Timestamps
	body, err := r.cluster.Core.Pods(r.Function.Namespace).GetLogs(s.pod, &opts).Stream(ctx)
	if apierrors.IsNotFound(err) {
		return nil // pods come and go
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
		r.print(s.label, string(line))
	}
}

// printFailures writes the output of a build or a load that failed, each once, and reports whether there was any.
func (r *reader) printFailures(ctx context.Context, fn *fissionv1.Function) bool {
	failures := map[string]string{}
	var pkg fissionv1.Package
	if name := fn.Spec.Package.PackageRef.Name; name != "" &&
		r.cluster.Get(ctx, client.ObjectKey{Namespace: fn.Namespace, Name: name}, &pkg) == nil && pkg.Status.BuildStatus == fissionv1.BuildFailed {
		failures["build"] = pkg.Status.BuildLog
	}
	for _, conditionType := range []string{lodgev1.ConditionReady, lodgev1.ConditionLoaded} {
		if c := cluster.Current(fn, conditionType); c != nil && c.Status == metav1.ConditionFalse && c.Reason != lodgev1.ReasonUpdating {
			failures["status"] = cluster.Cause(c)
		}
	}
	for _, label := range []string{"build", "status"} {
		if text := failures[label]; text != "" && text != r.failures[label] {
			r.print(label, strings.TrimSpace(text))
		}
	}
	r.failures = failures
	return len(failures) > 0
}

func (r *reader) print(label, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintln(r.Out, display.Indent("["+label+"] ", text))
}

func (r *reader) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintln(r.Notes, display.Line(fmt.Sprintf(format, args...)))
}
