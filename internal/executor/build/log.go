package build

import (
	"context"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/base/excerpt"
	"lodge.dev/lodge/internal/model/podspec"
)

const (
	// maxLogBytes is small because every Package's log is in the executor's cache.
	maxLogBytes = 8 << 10
	logLines    = 200
	// maxReadBytes bounds those lines, which may be of any length.
	maxReadBytes = 4 << 20
	logTimeout   = 10 * time.Second
)

// buildLog is the end of the builder's output, and then what Lodge has to add.
// Fission's CLI shows no conditions, so a fault is repeated here.
func (r *reconciliation) buildLog(ctx context.Context, pod *corev1.Pod, v verdict) string {
	var output string
	if builderStarted(pod) {
		var err error
		if output, err = r.readLog(ctx, pod); err != nil {
			r.Log.WarnContext(ctx, "cannot read a build's log", "tenant", pod.Namespace, "pod", pod.Name, "error", err)
			output = lastWords(pod)
		}
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	if v.fault != nil {
		quote := ": " + strings.TrimSpace(excerpt.Tail(lastWords(pod), maxExcerptBytes))
		if output == "" {
			quote = ""
		}
		output += "lodge: " + strings.TrimSuffix(v.fault.Error(), quote) + "\n"
	}
	if v.result.Note != "" {
		output += "lodge: " + v.result.Note + "\n"
	}
	return excerpt.Tail(output, maxLogBytes)
}

func (r *reconciliation) readLog(ctx context.Context, pod *corev1.Pod) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	options := &corev1.PodLogOptions{Container: podspec.StepBuild, TailLines: new(int64(logLines))}
	stream, err := r.logs.Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	output, err := io.ReadAll(io.LimitReader(stream, maxReadBytes))
	return string(output), err
}
