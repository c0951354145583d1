// Package kube connects Lodge's servers to Kubernetes: one scheme, caches that
// hold only what Lodge needs, and work queues that are fair between tenants.
package kube

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// FieldOwner is the manager of every field that Lodge writes.
const FieldOwner = "lodge"

// Scheme returns Kubernetes', Fission's and Lodge's kinds.
func Scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(fissionv1.AddToScheme(scheme))
	utilruntime.Must(lodgev1.AddToScheme(scheme))
	return scheme
}

// Unthrottled returns config without client-side rate limits. The API server's
// priority and fairness does that job, and workers bound the requests in flight.
func Unthrottled(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS = -1
	return config
}

// ForServer is [Unthrottled] and without compression. Inside a cluster, that
// of the first lists costs both sides CPU time when they have least, and saves no time.
func ForServer(config *rest.Config) *rest.Config {
	config = Unthrottled(config)
	config.DisableCompression = true
	return config
}

// NewClient returns a client that reads from the API server, not from a cache.
func NewClient(config *rest.Config) (client.WithWatch, error) {
	c, err := client.NewWithWatch(Unthrottled(config), client.Options{Scheme: Scheme(), FieldOwner: FieldOwner})
	if err != nil {
		return nil, fmt.Errorf("create Kubernetes client: %w", err)
	}
	return c, nil
}
