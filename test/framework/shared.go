package framework

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// SharedNamespace has the spares that tenants share.
const SharedNamespace = LodgeNamespace + lodgev1.SharedSuffix

// Sharing is a plan with shared spares, which goes with its test.
type Sharing struct {
	Plan    *lodgev1.TenantPlan
	cluster *Cluster
}

// Share creates such a plan.
func (c *Cluster) Share(t testing.TB, spec lodgev1.TenantPlanSpec) Sharing {
	t.Helper()
	spec.SharedSpares = true
	plan := &lodgev1.TenantPlan{ObjectMeta: Meta("", Unique("sharing")), Spec: spec}
	c.Create(t, plan)
	t.Cleanup(func() { Must(t, client.IgnoreNotFound(c.Client.Delete(context.Background(), plan))) })
	return Sharing{plan, c}
}

// Tenant returns a new tenant of the plan that has one Environment, once a spare waits for it.
func (s Sharing) Tenant(t testing.TB, environment string, edits ...func(*fissionv1.Environment)) string {
	t.Helper()
	tenant := s.cluster.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = s.Plan.Name })
	env := s.cluster.Environment(tenant, environment, edits...)
	s.cluster.Create(t, env)
	s.cluster.AwaitCondition(t, env, lodgev1.ConditionSharedSpares, metav1.ConditionTrue, lodgev1.ReasonSharesSpares)
	s.AwaitFull(t, env.Spec.Runtime.Image)
	return tenant
}

// AwaitFull waits until the pool of an image has been reported with all of its spares.
func (s Sharing) AwaitFull(t testing.TB, image string) {
	t.Helper()
	Await(t, s.cluster, s.Plan, func(plan *lodgev1.TenantPlan) error {
		full := func(pool lodgev1.SharedPool) bool {
			return pool.Image == image && pool.Spares > 0 && pool.Spares == pool.Target
		}
		if !slices.ContainsFunc(plan.Status.SharedPools, full) {
			return fmt.Errorf("its pools are %+v", plan.Status.SharedPools)
		}
		return nil
	})
}

// OwnAndBorrowed is [Cluster.Pods] with the tenant's shared pods, for a test that holds on any plan.
func (c *Cluster) OwnAndBorrowed(t testing.TB, tenant string, labels map[string]string) []corev1.Pod {
	t.Helper()
	borrowed := map[string]string{fissionv1.LabelFunctionNamespace: tenant}
	maps.Copy(borrowed, labels)
	return append(c.Pods(t, tenant, labels), c.Pods(t, SharedNamespace, borrowed)...)
}

// AwaitBorrowed waits until a tenant has that many shared pods, which includes those that are being deleted.
func (c *Cluster) AwaitBorrowed(t testing.TB, tenant string, want int) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	Eventually(t, func() error {
		if err := c.Client.List(t.Context(), &pods, client.InNamespace(SharedNamespace), client.MatchingLabels{fissionv1.LabelFunctionNamespace: tenant}); err != nil {
			return err
		}
		if len(pods.Items) != want {
			return fmt.Errorf("tenant %s has %d shared pods, want %d", tenant, len(pods.Items), want)
		}
		return nil
	})
	return pods.Items
}
