package node

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	// An unready container is probed often at first, whatever its probe's period.
	fastestProbe = 10 * time.Millisecond
	slowestProbe = time.Second
	// leastProbeTimeout keeps a busy laptop from failing healthy pods.
	leastProbeTimeout = 10 * time.Second
)

func (c *container) probeReadiness(ctx context.Context, launch *launch) {
	probe := c.spec.ReadinessProbe
	timeout := max(time.Duration(probe.TimeoutSeconds)*time.Second, leastProbeTimeout)
	ready, failures, since := false, int32(0), time.Now()
	for delay := time.Duration(probe.InitialDelaySeconds) * time.Second; sleep(ctx, delay); {
		limited, cancel := context.WithTimeout(ctx, timeout)
		err := c.probe(limited, launch, probe.ProbeHandler)
		cancel()
		if failures++; err == nil {
			failures = 0
		}
		forgiven := ready && failures < probe.FailureThreshold
		if now := err == nil || forgiven; now != ready {
			ready, since = now, time.Now()
			c.pod.change(func() { c.status.Ready = now })
		}
		if delay = slowestProbe; !ready {
			delay = min(max(time.Since(since)/10, fastestProbe), slowestProbe)
		}
	}
}

func (c *container) probe(ctx context.Context, launch *launch, handler corev1.ProbeHandler) error {
	switch {
	case handler.HTTPGet != nil:
		return c.httpGet(ctx, handler.HTTPGet)
	case handler.Exec != nil:
		return c.exec(ctx, launch, handler.Exec.Command)
	case handler.TCPSocket != nil:
		return c.dial(ctx, handler.TCPSocket.Port)
	case handler.GRPC != nil:
		return c.dial(ctx, intstr.FromInt32(handler.GRPC.Port))
	}
	return errors.New("the probe has no handler")
}

func (c *container) preStop(ctx context.Context, launch *launch) error {
	if c.spec.Lifecycle == nil || c.spec.Lifecycle.PreStop == nil {
		return nil
	}
	switch hook := c.spec.Lifecycle.PreStop; {
	case hook.HTTPGet != nil:
		return c.httpGet(ctx, hook.HTTPGet)
	case hook.Exec != nil:
		return c.exec(ctx, launch, hook.Exec.Command)
	case hook.Sleep != nil:
		sleep(ctx, seconds(&hook.Sleep.Seconds))
	}
	return nil
}

// address maps a port of the pod. One that the pod does not declare could be any program's on this host.
func (c *container) address(port intstr.IntOrString) (string, error) {
	number := port.IntVal
	for _, declared := range c.spec.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			number = declared.ContainerPort
		}
	}
	if mapped := c.pod.ports[number]; mapped != nil {
		return mapped.Address(), nil
	}
	return "", fmt.Errorf("the pod declares no port %s", port.String())
}

func (c *container) dial(ctx context.Context, port intstr.IntOrString) error {
	address, err := c.address(port)
	if err != nil {
		return err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

func (c *container) httpGet(ctx context.Context, action *corev1.HTTPGetAction) error {
	address, err := c.address(action.Port)
	if err != nil {
		return err
	}
	url := strings.ToLower(string(action.Scheme)) + "://" + address + "/" + strings.TrimPrefix(action.Path, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	for _, header := range action.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	request.Host = request.Header.Get("Host")
	// Like the kubelet's, a probe keeps no connection and checks no certificate.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 10<<10)
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("GET %s: %s", request.URL.Path, response.Status)
	}
	return nil
}

func (c *container) exec(ctx context.Context, launch *launch, argv []string) error {
	running, err := launch.start(c.mapPaths(argv), io.Discard)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { running.Signal(syscall.SIGKILL) })()
	if code := running.ExitCode(); code != 0 {
		return fmt.Errorf("%s exited with status %d", argv[0], code)
	}
	return nil
}
