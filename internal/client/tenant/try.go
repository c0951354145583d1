package tenant

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

// TryPlan says what a move to a stored plan would do, and changes nothing.
func (c Client) TryPlan(ctx context.Context, name string) ([]manage.Effect, error) {
	if err := c.CheckPlan(ctx, name); err != nil {
		return nil, err
	}
	// After that check, only the default plan can be missing, and it then has the built-in limits.
	var stored lodgev1.TenantPlan
	if err := c.Cluster.Get(ctx, client.ObjectKey{Name: name}, &stored); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	return c.Try(ctx, membership.PlanOf(&stored))
}

// Try says what other terms would do to the tenant, and changes nothing.
func (c Client) Try(ctx context.Context, to membership.Plan) ([]manage.Effect, error) {
	report, err := c.Cluster.Tenant(ctx, c.Name)
	if err != nil {
		return nil, err
	}
	from, err := c.Cluster.Plan(ctx, report)
	if err != nil {
		return nil, err
	}
	has := holdings{runtimes: report.Status.Runtimes}
	for _, err := range []error{
		listInto(ctx, c, &has.environments, &fissionv1.EnvironmentList{}),
		listInto(ctx, c, &has.functions, &fissionv1.FunctionList{}),
		listInto(ctx, c, &has.versions, &fissionv1.FunctionVersionList{}),
		listInto(ctx, c, &has.routes, &fissionv1.HTTPTriggerList{}),
		listInto(ctx, c, &has.timers, &fissionv1.TimeTriggerList{}),
		listInto(ctx, c, &has.watches, &fissionv1.KubernetesWatchTriggerList{}),
		listInto(ctx, c, &has.queues, &fissionv1.MessageQueueTriggerList{}),
		listInto(ctx, c, &has.canaries, &fissionv1.CanaryConfigList{}),
		listInto(ctx, c, &has.pods, &corev1.PodList{}, client.HasLabels{lodgev1.LabelRole}),
	} {
		if err != nil {
			return nil, err
		}
	}
	return effects(has, from, to), nil
}

func listInto[T client.Object](ctx context.Context, c Client, into *[]T, list client.ObjectList, options ...client.ListOption) error {
	if err := c.list(ctx, list, options...); err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		obj, _ := item.(T)
		*into = append(*into, obj)
		return nil
	})
}
