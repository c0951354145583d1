package tenancy

import (
	"runtime"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestAChangedPlanMovesWarmPods(t *testing.T) {
	t.Parallel()
	for _, executor := range []fissionv1.ExecutorType{fissionv1.ExecutorPool, fissionv1.ExecutorDeployment} {
		t.Run(string(executor), func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			sandbox := &nodev1.RuntimeClass{ObjectMeta: framework.Meta("", framework.Unique("sandbox")), Handler: "runsc"}
			c.Create(t, sandbox)
			plan, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{})
			tenant := c.Tenant(t, onPlan)
			deployHello(t, c, tenant, executor)
			c.AwaitBody(t, tenant, "/hello", "hello")

			toleration := corev1.Toleration{Key: "tenants", Operator: corev1.TolerationOpExists}
			framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) {
				plan.Spec.RuntimeClassName = sandbox.Name
				plan.Spec.NodeSelector = map[string]string{corev1.LabelOSStable: runtime.GOOS}
				plan.Spec.Tolerations = []corev1.Toleration{toleration}
			})
			misplaced := func(pod corev1.Pod) bool {
				return pod.Spec.RuntimeClassName == nil || *pod.Spec.RuntimeClassName != sandbox.Name ||
					pod.Spec.NodeSelector[corev1.LabelOSStable] != runtime.GOOS || !slices.Contains(pod.Spec.Tolerations, toleration)
			}
			framework.Eventually(t, func() error {
				answer, pods := c.Get(t, tenant, "/hello"), c.Pods(t, tenant, nil)
				return unless(answer.Text() == "hello" && len(pods) > 0 && !slices.ContainsFunc(pods, misplaced),
					"got %s from %d pods, want all of them where the plan says", answer, len(pods))
			})
		})
	}
}

func TestABrokenFunctionCannotHideFromNewTerms(t *testing.T) {
	t.Parallel()
	for _, executor := range []fissionv1.ExecutorType{fissionv1.ExecutorPool, fissionv1.ExecutorDeployment} {
		t.Run(string(executor), func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			plan, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{})
			tenant := c.Tenant(t, onPlan)
			fn := deployHello(t, c, tenant, executor)
			c.AwaitBody(t, tenant, "/hello", "hello")
			c.Delete(t, framework.Package(tenant, "hello", "", ""))
			c.AwaitNotReady(t, fn, lodgev1.ReasonPackageNotFound)
			c.AwaitBody(t, tenant, "/hello", "hello")

			framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.PodSecurity = "restricted" })
			awaitNoPods(t, c, tenant)
		})
	}
}
