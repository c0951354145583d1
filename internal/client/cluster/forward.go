package cluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Port is a port of one of Lodge's servers.
type Port struct {
	// Application is the value of the pods' label `application`, which Fission's tools go by as well.
	Application string
	Number      int
}

// Forward opens a port-forward to a ready pod in Lodge's namespace and returns
// its URL. It lasts until ctx ends.
func (c *Cluster) Forward(ctx context.Context, namespace string, port Port) (string, error) {
	var pods corev1.PodList
	if err := c.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels{"application": port.Application}); err != nil {
		return "", fmt.Errorf("find a pod to forward to: %w", err)
	}
	ready := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return PodReady(&pod) })
	if ready < 0 {
		return "", fmt.Errorf("namespace %q has no ready pod with the label application=%s", namespace, port.Application)
	}
	pod := pods.Items[ready].Name
	dialer, err := c.dialer(namespace, pod)
	if err != nil {
		return "", fmt.Errorf("forward to pod %q: %w", pod, err)
	}

	listening, failed := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(ctx, dialer,
		[]string{"127.0.0.1"}, []string{fmt.Sprintf("0:%d", port.Number)}, listening, io.Discard, io.Discard)
	if err != nil {
		return "", fmt.Errorf("forward to pod %q: %w", pod, err)
	}
	go func() { failed <- forwarder.ForwardPorts() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-failed:
		return "", fmt.Errorf("forward to pod %q: %w", pod, err)
	case <-listening:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return "", fmt.Errorf("forward to pod %q: %w", pod, err)
	}
	return fmt.Sprintf("http://127.0.0.1:%d", ports[0].Local), nil
}

// dialer prefers a WebSocket, which passes proxies, and falls back on SPDY, as kubectl does.
func (c *Cluster) dialer(namespace, pod string) (httpstream.Dialer, error) {
	url := c.Core.RESTClient().Post().Namespace(namespace).Resource("pods").Name(pod).SubResource("portforward").URL()
	tunnel, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, c.REST)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(c.REST)
	if err != nil {
		return nil, err
	}
	direct := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	return portforward.NewFallbackDialerForStreaming(tunnel, direct, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

// PodReady reports whether a pod is ready and not being deleted.
func PodReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
