package downlink

import (
	"context"
	"errors"
	"net/http"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/lease"
)

// probed stands in for the network and the API server. Nothing is dialled.
type probed struct {
	client.Client
	id      string
	dialErr error
	phases  []corev1.PodPhase
	listErr error
}

func (p probed) RoundTrip(*http.Request) (*http.Response, error) {
	if p.dialErr != nil {
		return nil, p.dialErr
	}
	return &http.Response{Header: http.Header{lease.HeaderRouter: {p.id}}, Body: http.NoBody}, nil
}

func (p probed) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	pods := list.(*corev1.PodList)
	for _, phase := range p.phases {
		pods.Items = append(pods.Items, corev1.Pod{Status: corev1.PodStatus{Phase: phase}})
	}
	return p.listErr
}

func TestProofOfDeath(t *testing.T) {
	const pod, loopback = "192.0.2.1:8891", "127.0.0.1:8891"
	running, timeout := []corev1.PodPhase{corev1.PodRunning}, context.DeadlineExceeded
	tests := map[string]struct {
		address string
		probed  probed
		dead    bool
	}{
		"it answers":               {pod, probed{id: "me"}, false},
		"another router answers":   {pod, probed{id: "other", phases: running}, true},
		"an answer without an id":  {pod, probed{phases: running}, false},
		"refused":                  {pod, probed{dialErr: syscall.ECONNREFUSED, phases: running}, true},
		"frozen":                   {pod, probed{dialErr: timeout, phases: running}, false},
		"its pod is deleted":       {pod, probed{dialErr: syscall.EHOSTUNREACH}, true},
		"its pod has ended":        {pod, probed{dialErr: timeout, phases: []corev1.PodPhase{corev1.PodFailed}}, true},
		"the API server is away":   {pod, probed{dialErr: timeout, listErr: errors.New("away")}, false},
		"frozen, and not in a pod": {loopback, probed{dialErr: timeout}, false},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			s := &Server{config: Config{Client: tt.probed}}
			if proof := s.proveDead(t.Context(), tt.probed, lease.Router{ID: "me", Address: tt.address}); (proof != "") != tt.dead {
				t.Errorf("proveDead() = %q", proof)
			}
		})
	}
}
