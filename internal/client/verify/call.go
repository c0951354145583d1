package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/cluster"
)

const (
	maxAnswerBytes = 1 << 10
	faultTimeout   = 5 * time.Second
)

func (r *run) call(ctx context.Context) (string, error) {
	router := r.RouterURL
	if router == "" {
		var err error
		if router, err = r.cluster.Forward(ctx, r.LodgeNamespace, cluster.Port{Application: "fission-router", Number: 8888}); err != nil {
			return "", advice.GiveRouter.Errorf("%w", err)
		}
	}
	r.result.URL, r.result.Path = strings.TrimRight(router, "/")+r.path(), r.path()

	// The shared host may be turned off, so it takes turns with the tenant's own.
	hosts, attempt := append([]string{""}, r.tenant.Status.Hosts...), 0
	err := cluster.Await(ctx, func(ctx context.Context) error {
		r.result.Host = hosts[attempt%len(hosts)]
		attempt++
		return get(ctx, r.result.URL, r.result.Host, r.Token)
	})
	if err != nil {
		return "", errors.Join(err, r.faults(ctx))
	}
	return "200 " + Answer, nil
}

func get(ctx context.Context, url, host, token string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	req.Host, req.Close = host, true
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return cluster.Pending("GET %s: %w", url, err)
	}
	defer resp.Body.Close()

	if p := problem.FromResponse(resp); p != nil {
		busy := p.Status == http.StatusServiceUnavailable && p.Transient()
		if busy || p.Status == http.StatusNotFound || p.Status == http.StatusGatewayTimeout || cluster.Transient(p.Reason) {
			return cluster.Pending("GET %s: %d %w", url, p.Status, p)
		}
		if p.Status == http.StatusUnauthorized {
			return advice.GiveToken.Errorf("GET %s: %d %w; the router's login is on", url, p.Status, p)
		}
		return fmt.Errorf("GET %s: %d %w", url, p.Status, p)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	switch answer := strings.TrimSpace(string(body)); {
	case err != nil:
		return fmt.Errorf("GET %s: %w", url, err)
	case resp.StatusCode == http.StatusOK && answer == Answer:
		return nil
	case resp.StatusCode == http.StatusNotFound:
		return cluster.Pending("GET %s: 404 %q, and not from Lodge's router", url, answer)
	default:
		return fmt.Errorf("GET %s: got %d %q, want 200 %q", url, resp.StatusCode, answer, Answer)
	}
}

// faults gives the causes that the router keeps from public callers.
func (r *run) faults(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), faultTimeout)
	defer cancel()
	var faults []error
	// The router can answer before the executor has written the status.
	_ = cluster.Await(ctx, func(ctx context.Context) error {
		for _, object := range []struct {
			kind string
			status.Object
		}{
			{"Environment", &fissionv1.Environment{}},
			{"Package", &fissionv1.Package{}},
			{"Function", &fissionv1.Function{}},
			{"HTTPTrigger", &fissionv1.HTTPTrigger{}},
		} {
			if err := r.cluster.Get(ctx, client.ObjectKey{Namespace: r.namespace.Name, Name: objectName}, object.Object); err != nil {
				return err
			}
			if ready := status.Ready(object.Object); ready.Status == metav1.ConditionFalse {
				faults = append(faults, fmt.Errorf("%s %s: %s", object.kind, objectName, cluster.Cause(&ready)))
			}
		}
		if len(faults) == 0 {
			return cluster.Pending("no fault in status")
		}
		return nil
	})
	return errors.Join(faults...)
}
