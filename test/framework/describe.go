package framework

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

const (
	describedObjects = 10
	describedLines   = 15
)

// Pods returns a namespace's pods that have the labels and are not being deleted.
func (c *Cluster) Pods(t testing.TB, namespace string, labels map[string]string) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	Must(t, c.Client.List(t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels(labels)))
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// describe tells what a failed test left in its namespace.
func (c *Cluster) describe(ctx context.Context, namespace string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "namespace %s holds:\n", namespace)
	for _, list := range []client.ObjectList{
		&lodgev1.TenantList{}, &fissionv1.EnvironmentList{}, &fissionv1.PackageList{},
		&fissionv1.FunctionList{}, &fissionv1.HTTPTriggerList{}, &corev1.PodList{},
	} {
		if err := c.Client.List(ctx, list, client.InNamespace(namespace), client.Limit(describedObjects)); err != nil {
			fmt.Fprintln(&text, err)
		}
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			switch obj := item.(type) {
			case status.Object:
				fmt.Fprintf(&text, "%s: %s\n", identify(obj), conditions(obj))
			case *corev1.Pod:
				c.describePod(ctx, &text, obj)
			}
			return nil
		})
	}
	if c.Lodge != nil {
		fmt.Fprintf(&text, "Lodge's log on it ends:\n%s", lastLines(c.Lodge.Logs(namespace), 3*describedLines))
		fmt.Fprintf(&text, "Lodge's last warnings on anything:\n%s", lastLines(c.Lodge.Logs("level=WARN", "level=ERROR"), describedLines))
	}
	return text.String()
}

func (c *Cluster) describePod(ctx context.Context, text *strings.Builder, pod *corev1.Pod) {
	fmt.Fprintf(text, "%s: %s, deleted=%t, labels %v\n", identify(pod), pod.Status.Phase, pod.DeletionTimestamp != nil, pod.Labels)
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		state := "running"
		if waiting := container.State.Waiting; waiting != nil {
			state = waiting.Reason + " " + waiting.Message
		} else if end := container.State.Terminated; end != nil {
			state = fmt.Sprintf("exit %d %s", end.ExitCode, end.Message)
		}
		fmt.Fprintf(text, "  %s: ready=%t restarts=%d %s\n", container.Name, container.Ready, container.RestartCount, state)
		options := &corev1.PodLogOptions{Container: container.Name, TailLines: new(int64(describedLines)), LimitBytes: new(int64(8 << 10))}
		if log, err := c.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx); err == nil {
			for line := range strings.Lines(string(log)) {
				fmt.Fprintln(text, "    |", strings.TrimSuffix(line, "\n"))
			}
		}
	}
}

func identify(obj client.Object) string {
	kind := fmt.Sprintf("%T", obj)
	return kind[strings.LastIndex(kind, ".")+1:] + " " + strings.TrimPrefix(client.ObjectKeyFromObject(obj).String(), "/")
}

func conditions(obj status.Object) string {
	text := fmt.Sprintf("generation %d", obj.GetGeneration())
	for _, c := range obj.Observation().Conditions {
		text += fmt.Sprintf("; %s=%s %s %q (generation %d)", c.Type, c.Status, c.Reason, c.Message, c.ObservedGeneration)
	}
	return text
}
