package build

import (
	"context"
	"io"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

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

// controls matches colour codes, and every control character but tab and newline.
var controls = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]`)

// buildLog is the end of the builder's output, and then what Lodge has to add.
// Fission's CLI shows no conditions, so a fault is repeated here.
func (p *reconciliation) buildLog(ctx context.Context, pod *corev1.Pod, v verdict) string {
	var output string
	if builderStarted(pod) {
		var err error
		if output, err = p.readLog(ctx, pod); err != nil {
			p.Log.WarnContext(ctx, "cannot read a build's log", "tenant", pod.Namespace, "pod", pod.Name, "error", err)
			output = lastWords(pod)
		}
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	if v.fault != nil {
		excerpt := ": " + strings.TrimSpace(tail(lastWords(pod), maxExcerptBytes))
		if output == "" {
			excerpt = ""
		}
		output += "lodge: " + strings.TrimSuffix(v.fault.Error(), excerpt) + "\n"
	}
	if v.result.Note != "" {
		output += "lodge: " + v.result.Note + "\n"
	}
	return tail(output, maxLogBytes)
}

func (p *reconciliation) readLog(ctx context.Context, pod *corev1.Pod) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	options := &corev1.PodLogOptions{Container: podspec.StepBuild, TailLines: new(int64(logLines))}
	stream, err := p.logs.Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	output, err := io.ReadAll(io.LimitReader(stream, maxReadBytes))
	return string(output), err
}

// tail returns the end of a build's output, in whole lines where it can, and
// without the control characters by which it could drive a reader's terminal.
func tail(output string, size int) string {
	if len(output) > size {
		output = output[len(output)-size:]
		if _, rest, _ := strings.Cut(output, "\n"); len(rest) > size/2 {
			output = rest
		}
	}
	return controls.ReplaceAllString(strings.ToValidUTF8(output, ""), "")
}
