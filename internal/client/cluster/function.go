package cluster

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Function returns the one at key, or [NoFunction].
func (c *Cluster) Function(ctx context.Context, key client.ObjectKey) (*fissionv1.Function, error) {
	var fn fissionv1.Function
	err := c.Get(ctx, key, &fn)
	if apierrors.IsNotFound(err) {
		return &fn, NoFunction(key)
	}
	return &fn, err
}

// NoFunction is the refusal for a function that does not exist.
func NoFunction(key client.ObjectKey) *problem.Problem {
	return problem.New(http.StatusNotFound, lodgev1.ReasonFunctionNotFound, "namespace %q has no function %q", key.Namespace, key.Name)
}
