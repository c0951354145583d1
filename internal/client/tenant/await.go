package tenant

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
)

// AwaitServing waits until the Tenant is Ready, and on the plan if one is named.
func (c Client) AwaitServing(ctx context.Context, plan string) (*lodgev1.Tenant, error) {
	return c.Cluster.AwaitTenantThat(ctx, c.Name, func(report *lodgev1.Tenant) bool {
		onPlan := plan == "" || report.Status.Plan == plan
		return status.Ready(report).Status == metav1.ConditionTrue && onPlan
	})
}

// AwaitSuspended waits until the Tenant says that it is suspended, and for this reason.
func (c Client) AwaitSuspended(ctx context.Context, reason string) error {
	_, err := c.Cluster.AwaitTenantThat(ctx, c.Name, func(report *lodgev1.Tenant) bool {
		ready := status.Ready(report)
		return ready.Reason == lodgev1.ReasonSuspended && strings.Contains(ready.Message, fmt.Sprintf("%.100s", strings.TrimSpace(reason)))
	})
	return err
}

// AwaitRemoved waits until offboarding has begun. Its end depends on the calls that still run.
func (c Client) AwaitRemoved(ctx context.Context) error {
	return cluster.Await(ctx, func(ctx context.Context) error {
		report := &lodgev1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: c.Name}}
		switch err := c.Cluster.Refresh(ctx, report); {
		case apierrors.IsNotFound(err), err == nil && status.Ready(report).Reason == lodgev1.ReasonNotATenant:
			return nil
		case err != nil:
			return err
		case report.Status.Source == lodgev1.SourceInstall:
			return fmt.Errorf("namespace %q has no label now, but stays a tenant because the install names it; take it out of the chart's value namespaces", c.Name)
		default:
			return cluster.Pending("the label is gone, but the executor has not acted on that; see: lodge doctor")
		}
	})
}
