package collector

import (
	"context"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
)

// Opener returns a [Config.Open] that gives each log a connection of its own. Over HTTP/2, logs would
// use up the streams that the executor's other requests need, and each that waits would hold 4 MiB here.
func Opener(config *rest.Config) (func(context.Context, client.ObjectKey, *corev1.PodLogOptions) (io.ReadCloser, error), error) {
	config = kube.Unthrottled(config)
	config.NextProtos, config.Timeout, config.DisableCompression = []string{"http/1.1"}, 0, true
	core, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("create client for logs: %w", err)
	}
	return func(ctx context.Context, pod client.ObjectKey, options *corev1.PodLogOptions) (io.ReadCloser, error) {
		return core.Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	}, nil
}
