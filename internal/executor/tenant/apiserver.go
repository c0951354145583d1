package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"lodge.dev/lodge/internal/base/kube"
)

// apiServer follows the API server's own addresses. Most network plugins apply a policy after a
// Service's address has been translated, and Amazon's VPC CNI before, so a policy must name both.
type apiServer struct {
	service []netip.AddrPort
	view    kube.View[*discoveryv1.EndpointSlice]
	// synced is set by onChange, before the first reconcile.
	synced func() bool
	known  atomic.Pointer[[]netip.AddrPort]
}

// watchAPIServer has a cache of its own, so that without it only plans that limit egress are held up.
func watchAPIServer(ctx context.Context, mgr manager.Manager) (*apiServer, error) {
	informers, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		DefaultFieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, "kubernetes"),
	})
	if err != nil {
		return nil, fmt.Errorf("watch the API server's addresses: %w", err)
	}
	view, err := kube.NewView(ctx, informers, &discoveryv1.EndpointSlice{})
	if err != nil {
		return nil, err
	}
	return &apiServer{service: serviceOf(mgr.GetConfig().Host), view: view}, mgr.Add(manager.RunnableFunc(informers.Start))
}

func (a *apiServer) onChange(changed func()) error {
	registration, err := a.view.OnChange(func(before, after *discoveryv1.EndpointSlice) {
		if cmp.Or(after, before).Namespace != metav1.NamespaceDefault {
			return
		}
		var endpoints []netip.AddrPort
		if after != nil {
			if endpoints = endpointsOf(after); len(endpoints) == 0 {
				return // a lone API server empties the slice while it restarts, and comes back at the same address
			}
		}
		a.known.Store(&endpoints)
		changed()
	})
	if err != nil {
		return err
	}
	a.synced = registration.HasSynced
	return nil
}

func (a *apiServer) endpoints() ([]netip.AddrPort, error) {
	if !a.synced() {
		return nil, errors.New("the API server's addresses are unknown: the executor cannot yet list and watch endpointslices.discovery.k8s.io kubernetes")
	}
	if known := a.known.Load(); known != nil {
		return slices.Concat(*known, a.service), nil
	}
	return a.service, nil
}

// serviceOf returns the address in the executor's own URL of the API server, if it has one. In a cluster that is
// the ClusterIP which the kubelet gives to fetchers too. No policy applies to loopback.
func serviceOf(server string) []netip.AddrPort {
	address, err := netip.ParseAddrPort(strings.TrimPrefix(server, "https://"))
	if err != nil || address.Addr().IsLoopback() {
		return nil
	}
	return []netip.AddrPort{address}
}

func endpointsOf(slice *discoveryv1.EndpointSlice) []netip.AddrPort {
	var endpoints []netip.AddrPort
	for _, endpoint := range slice.Endpoints {
		for _, address := range endpoint.Addresses {
			addr, err := netip.ParseAddr(address)
			for _, port := range slice.Ports {
				if err == nil && port.Port != nil {
					endpoints = append(endpoints, netip.AddrPortFrom(addr, uint16(*port.Port)))
				}
			}
		}
	}
	slices.SortFunc(endpoints, netip.AddrPort.Compare)
	return endpoints
}
