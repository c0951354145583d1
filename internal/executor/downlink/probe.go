package downlink

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	probeInterval = 250 * time.Millisecond
	probeTimeout  = time.Second
)

// watchAbsent takes back the slots of dead routers, and keeps the roster free of them.
func (s *Server) watchAbsent(ctx context.Context) {
	transport := &http.Transport{TLSClientConfig: s.config.TLS.Clone(), DisableKeepAlives: true}
	var lastFault string
	for {
		var probes sync.WaitGroup
		for _, router := range s.config.Ledger.Absent() {
			probes.Go(func() {
				if proof := s.proveDead(ctx, transport, router); proof != "" {
					s.config.Log.Info("taking back a dead router's slots", "router", router.Address, "proof", proof)
					s.config.Ledger.Dead(router.ID)
				}
			})
		}
		probes.Wait()
		if err := s.roster.prune(ctx); err == nil {
			lastFault = ""
		} else if ctx.Err() == nil && err.Error() != lastFault {
			lastFault = err.Error()
			s.config.Log.Warn("cannot update the roster; retrying", "error", err)
		}
		select {
		case <-s.absence:
		case <-time.After(probeInterval):
		case <-ctx.Done():
			return
		}
	}
}

// proveDead says why the router can send no more calls, or nothing if it might.
// A router keeps its mesh port open for as long as it has a call.
func (s *Server) proveDead(ctx context.Context, transport http.RoundTripper, router lease.Router) string {
	switch id, err := identify(ctx, transport, router.Address); {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "its address refuses connections"
	case err == nil && id != "" && id != router.ID:
		return "another router has its address"
	case id != router.ID && s.podIsGone(ctx, router.Address):
		return "its pod is gone"
	}
	return ""
}

func identify(ctx context.Context, transport http.RoundTripper, address string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+lease.IdentityPath, nil)
	if err != nil {
		return "", err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	return resp.Header.Get(lease.HeaderRouter), nil
}

// podIsGone reports whether no running pod of Lodge's has the address. That of
// a deleted pod does not refuse connections: it just leads nowhere.
func (s *Server) podIsGone(ctx context.Context, address string) bool {
	addr, err := netip.ParseAddrPort(address)
	if err != nil || addr.Addr().IsLoopback() {
		return false // not a pod's address
	}
	ctx, cancel := context.WithTimeout(ctx, rosterTimeout)
	defer cancel()
	var pods corev1.PodList
	if s.config.Client.List(ctx, &pods, client.InNamespace(s.config.Namespace), client.MatchingFields{"status.podIP": addr.Addr().String()}) != nil {
		return false
	}
	return !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
	})
}
