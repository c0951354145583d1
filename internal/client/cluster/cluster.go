// Package cluster is a client's connection to Kubernetes, with its user's credentials.
package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/model/membership"
)

// DefaultLodgeNamespace is where Lodge is installed unless the operator chose otherwise.
const DefaultLodgeNamespace = "fission"

// ErrNotInstalled means that the cluster lacks Lodge's kinds.
var ErrNotInstalled = advice.InstallLodge.Errorf("this cluster does not have Lodge's CRDs")

// Cluster reads and writes straight to the API server.
type Cluster struct {
	client.Client
	// Core serves what is not an object: logs, tokens and port-forwards.
	Core corev1client.CoreV1Interface
	REST *rest.Config
}

// New connects lazily: it sends no request.
func New(config *rest.Config) (*Cluster, error) {
	config = kube.Unthrottled(config)
	objects, err := kube.NewClient(config)
	if err != nil {
		return nil, err
	}
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("create Kubernetes client: %w", err)
	}
	return &Cluster{Client: objects, Core: core, REST: config}, nil
}

// Tenant returns a namespace's Tenant, or an error that says what to do about its absence.
func (c *Cluster) Tenant(ctx context.Context, namespace string) (*lodgev1.Tenant, error) {
	var tenant lodgev1.Tenant
	switch err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: namespace}, &tenant); {
	case meta.IsNoMatchError(err):
		return nil, ErrNotInstalled
	case apierrors.IsNotFound(err):
		if why := (membership.Rules{Home: Home(ctx, c, "")}).Reserved(namespace); why != nil {
			return nil, why
		}
		return nil, advice.AddTenant.In(namespace, fmt.Errorf("%s: namespace %q is not a tenant", lodgev1.ReasonNotATenant, namespace))
	case err != nil:
		return nil, fmt.Errorf("read Tenant %q: %w", namespace, err)
	}
	return &tenant, nil
}
