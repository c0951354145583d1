package kube

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	awaitInterval = time.Second
	awaitTimeout  = 10 * time.Second
)

// Await repeats attempt until it succeeds or ctx ends. Each new cause of failure
// is logged and reported once, so that a server which cannot start stays up,
// says why, and carries on by itself once the cause is mended.
func Await(ctx context.Context, log *slog.Logger, report func(error), attempt func(context.Context) error) error {
	var last string
	return wait.PollUntilContextCancel(ctx, awaitInterval, true, func(ctx context.Context) (bool, error) {
		limited, cancel := context.WithTimeout(ctx, awaitTimeout)
		defer cancel()
		err := attempt(limited)
		if err != nil && ctx.Err() == nil && err.Error() != last {
			last = err.Error()
			log.ErrorContext(ctx, "not ready; retrying", "error", err)
			report(err)
		}
		return err == nil, nil
	})
}

// CanWatch returns an error that names each of kinds that is not installed, and
// each right that c lacks to watch it in namespace, or everywhere if that is empty.
func CanWatch(ctx context.Context, c client.Client, namespace string, kinds ...client.Object) error {
	var faults []error
	for _, kind := range kinds {
		gvk, err := c.GroupVersionKindFor(kind)
		if err != nil {
			return err
		}
		mapping, err := c.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
		if err != nil {
			return fmt.Errorf("find kind %s: %w", gvk.GroupKind(), err)
		}
		for _, verb := range []string{"list", "watch"} {
			review := &authorizationv1.SelfSubjectAccessReview{}
			review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
				Verb: verb, Group: gvk.Group, Resource: mapping.Resource.Resource, Namespace: namespace,
			}
			if err := c.Create(ctx, review); err != nil {
				return fmt.Errorf("review own rights: %w", err)
			}
			if !review.Status.Allowed {
				faults = append(faults, fmt.Errorf("missing right: %s %s", verb, mapping.Resource.GroupResource()))
			}
		}
	}
	return errors.Join(faults...)
}
