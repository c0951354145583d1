package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/advice"
)

const (
	firstPause   = 20 * time.Millisecond
	longestPause = 500 * time.Millisecond
)

// pending is a cause that waiting may mend.
type pending struct{ error }

func (p pending) Unwrap() error { return p.error }

// Pending returns an error that makes [Await] try again.
func Pending(format string, args ...any) error {
	return pending{fmt.Errorf(format, args...)}
}

// Await repeats check while it returns a [Pending] error. If ctx runs out first,
// the error gives the last thing that was waited for.
func Await(ctx context.Context, check func(context.Context) error) error {
	var last error
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		err := check(ctx)
		final := ctx.Err() == nil && !errors.As(err, &pending{})
		if err == nil || final {
			return err
		}
		// A check that the deadline cut short knows less than the one before it.
		if ctx.Err() == nil || last == nil {
			last = err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			if waited := (pending{}); errors.As(last, &waited) {
				last = waited.error
			}
			return fmt.Errorf("timed out: %w", last)
		}
	}
}

// Refresh reads obj again, for a check of [Await]: only a refusal is final.
func (c *Cluster) Refresh(ctx context.Context, obj client.Object) error {
	switch err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj); {
	case err == nil:
		return nil
	case meta.IsNoMatchError(err):
		return ErrNotInstalled
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return err
	default:
		return pending{err}
	}
}

// Current returns a condition of obj, or nil if it has none about its current generation.
func Current(obj status.Object, conditionType string) *metav1.Condition {
	condition := meta.FindStatusCondition(obj.Observation().Conditions, conditionType)
	if condition == nil || condition.ObservedGeneration != obj.GetGeneration() {
		return nil
	}
	return condition
}

// Readiness returns the Ready condition, which is unknown while status is about an earlier spec.
func Readiness(obj status.Object) metav1.Condition {
	if ready := Current(obj, lodgev1.ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{Status: metav1.ConditionUnknown, Message: "the executor has not reported on it yet"}
}

// Cause returns a condition as one sentence.
func Cause(condition *metav1.Condition) string {
	if condition.Message == "" {
		return condition.Reason
	}
	return condition.Reason + ": " + condition.Message
}

// Transient reports whether a reason can be seen for a while after objects that
// are in order have been written, as Lodge's caches or the cluster catch up.
func Transient(reason string) bool {
	switch reason {
	case lodgev1.ReasonNotATenant, lodgev1.ReasonTenantNotReady,
		lodgev1.ReasonEnvironmentNotFound, lodgev1.ReasonFunctionNotFound,
		lodgev1.ReasonPackageNotFound, lodgev1.ReasonPackageNotReady,
		lodgev1.ReasonNotLoadedYet, lodgev1.ReasonUpdating, lodgev1.ReasonUnschedulable:
		return true
	default:
		return false
	}
}

// AwaitTenant waits until a namespace's Tenant is Ready. The executor retries
// every fault of onboarding, so none ends the wait.
func (c *Cluster) AwaitTenant(ctx context.Context, namespace string) (*lodgev1.Tenant, error) {
	return c.AwaitTenantThat(ctx, namespace, func(tenant *lodgev1.Tenant) bool {
		return status.Ready(tenant).Status == metav1.ConditionTrue
	})
}

// AwaitTenantThat waits until a namespace's Tenant satisfies done.
func (c *Cluster) AwaitTenantThat(ctx context.Context, namespace string, done func(*lodgev1.Tenant) bool) (*lodgev1.Tenant, error) {
	var tenant *lodgev1.Tenant
	err := Await(ctx, func(ctx context.Context) error {
		tenant = &lodgev1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: namespace}}
		err := c.Refresh(ctx, tenant)
		switch ready := status.Ready(tenant); {
		case apierrors.IsNotFound(err), err == nil && ready.Status == "":
			return Pending("%w", advice.AskDoctor.In(namespace, fmt.Errorf("the executor has not picked up namespace %q", namespace)))
		case err != nil, done(tenant):
			return err
		default:
			return Pending("tenant %q is Ready=%s on plan %q: %s", namespace, ready.Status, tenant.Status.Plan, Cause(&ready))
		}
	})
	return tenant, err
}
