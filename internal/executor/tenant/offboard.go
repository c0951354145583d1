package tenant

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/rights"
)

// offboard removes the grants of a former tenant. Other controllers drain and
// delete its workloads, and need the executor's binding for that, so it goes last.
func (p *reconciliation) offboard(ctx context.Context) error {
	c := &p.children
	report, reported := c.tenant.view.Get(p.namespace, p.namespace)
	if !reported && len(c.binding.view.In(p.namespace)) == 0 {
		return nil
	}
	if p.workloads.in(p.namespace) {
		return p.reportOffboarding(ctx, report, "its pods are being drained")
	}
	err := p.revoke(ctx)
	if err == nil {
		p.Log.InfoContext(ctx, "offboarded", "tenant", p.namespace)
	} else if !p.patient() {
		err = errors.Join(err, p.reportOffboarding(ctx, report, "offboarding is held up: "+explain(err).Detail))
	}
	return err
}

func (p *reconciliation) revoke(ctx context.Context) error {
	c := &p.children
	for _, stage := range [][]step{
		// A workload made a moment ago may not be in the cache, and could never be deleted after this.
		{p.noneOf(&corev1.PodList{}), p.noneOf(&appsv1.DeploymentList{})},
		{
			c.binding.remove(p, rights.FetcherBinding), c.binding.remove(p, rights.ConsoleBinding), c.account.remove(p, string(rights.Fetcher)),
			c.policy.remove(p, policyName), c.quota.remove(p, policyName), c.limits.remove(p, policyName),
		},
		{c.binding.remove(p, rights.ExecutorBinding)},
		{c.tenant.remove(p, p.namespace)},
	} {
		if err := errors.Join(together(ctx, stage...)...); err != nil {
			return err
		}
	}
	return nil
}

// isCharts reports whether obj came with the chart. A release that let Lodge's
// namespace be a tenant took over the NetworkPolicy there, so it has a tenant's label too.
func (p *reconciliation) isCharts(obj client.Object) bool {
	return obj.GetNamespace() == p.Namespace && obj.GetLabels()[membership.LabelPartOf] == membership.PartOfLodge
}

func (p *reconciliation) noneOf(list client.ObjectList) step {
	return func(ctx context.Context) error {
		if err := p.api.List(ctx, list, client.InNamespace(p.namespace), client.HasLabels{lodgev1.LabelRole}, client.Limit(1)); err != nil {
			return fmt.Errorf("look for workloads: %w", err)
		}
		if meta.LenList(list) > 0 {
			return errors.New("a workload remains")
		}
		return nil
	}
}

// workloads are what Lodge runs in tenants.
type workloads struct {
	rules       membership.Rules
	pods        kube.View[*corev1.Pod]
	deployments kube.View[*appsv1.Deployment]
	autoscalers kube.View[*autoscalingv2.HorizontalPodAutoscaler]
}

func watchWorkloads(ctx context.Context, informers cache.Informers, rules membership.Rules) (w workloads, err error) {
	w.rules = rules
	if w.pods, err = kube.NewView(ctx, informers, &corev1.Pod{}); err != nil {
		return w, err
	}
	if w.deployments, err = kube.NewView(ctx, informers, &appsv1.Deployment{}); err != nil {
		return w, err
	}
	w.autoscalers, err = kube.NewView(ctx, informers, &autoscalingv2.HorizontalPodAutoscaler{})
	return w, err
}

func (w workloads) in(namespace string) bool {
	borrowed := slices.ContainsFunc(w.pods.In(lodgev1.SharedNamespace(w.rules.Home)), func(pod *corev1.Pod) bool { return w.tenantOf(pod) == namespace })
	return borrowed || len(w.pods.In(namespace))+len(w.deployments.In(namespace))+len(w.autoscalers.In(namespace)) > 0
}

func (w workloads) tenantOf(obj client.Object) string {
	namespace, _ := w.rules.TenantOfPod(obj)
	return namespace
}

func (w workloads) onDelete(deleted func(namespace string)) error {
	gone := func(obj client.Object) {
		if namespace := w.tenantOf(obj); namespace != "" {
			deleted(namespace)
		}
	}
	return errors.Join(onDelete(w.pods, gone), onDelete(w.deployments, gone), onDelete(w.autoscalers, gone))
}

func onDelete[T object](view kube.View[T], deleted func(client.Object)) error {
	_, err := view.OnChange(func(before, after T) {
		var none T
		if after == none {
			deleted(before)
		}
	})
	return err
}
