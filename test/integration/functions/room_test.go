package functions

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestPreloadRoom(t *testing.T) {
	const limit = 4
	c, tenant := startOnPlan(t, lodgev1.Limits{Pods: new(int32(limit))})
	limitPods(t, c, tenant, limit)
	var functions []*fissionv1.Function
	for i := range 20 {
		functions = append(functions, c.Deploy(t, tenant, fmt.Sprint("f", i), "echo hello", func(fn *fissionv1.Function) {
			fn.Annotations = map[string]string{lodgev1.AnnotationPreload: "true"}
		}))
	}
	for _, fn := range functions {
		c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
	}
}

func TestBuildRoom(t *testing.T) {
	const limit = 3
	c, tenant := startOnPlan(t, lodgev1.Limits{Pods: new(int32(limit)), Spares: new(int32(0))})
	limitPods(t, c, tenant, limit)
	for i := range limit {
		c.Deploy(t, tenant, fmt.Sprint("f", i), "echo hello")
		c.AwaitBody(t, tenant, fmt.Sprint("/f", i), "hello")
	}
	// Those pods would idle out only after two minutes, which is longer than this waits.
	pkg := framework.Package(tenant, "source", "binary", "", func(pkg *fissionv1.Package) {
		pkg.Spec.Source, pkg.Spec.Deployment = framework.Literal(zipOf("run.sh", "echo built")), fissionv1.Archive{}
	})
	c.Create(t, pkg)
	c.AwaitCondition(t, pkg, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonBuilt)
}

func TestLostNode(t *testing.T) {
	c, tenant := startOnPlan(t, lodgev1.Limits{Pods: new(int32(4))})
	var lost string
	for i := range 4 {
		c.Deploy(t, tenant, fmt.Sprint("f", i), "echo $PPID", func(fn *fissionv1.Function) { fn.Spec.Concurrency = 1 })
		lost = c.AwaitStatus(t, tenant, fmt.Sprint("/f", i), http.StatusOK).Text()
	}
	for _, pod := range awaitPods(t, c, tenant, nil, 4) {
		framework.Update(t, c, &pod, func(pod *corev1.Pod) { pod.Finalizers = []string{"test.lodge.dev/lost-node"} })
		t.Cleanup(func() {
			_ = c.Client.Patch(context.Background(), &pod, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
		})
		framework.Must(t, c.Client.Delete(t.Context(), &pod, client.GracePeriodSeconds(1)))
	}
	c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: "/f3"}, func(r framework.Response) error {
		if r.Text() == lost {
			return errors.New("want the answer of a new pod")
		}
		return isOK(r)
	})
}

func TestDowngrade(t *testing.T) {
	t.Parallel()
	memory := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount)}
	}
	for name, tt := range map[string]struct {
		resources       lodgev1.Resources
		reason, mention string
	}{
		"a smaller container": {lodgev1.Resources{Max: memory("256Mi"), Total: corev1.ResourceList{"limits.memory": resource.MustParse("2Gi")}}, lodgev1.ReasonPodRefused, "256Mi"},
		"a smaller total":     {lodgev1.Resources{DefaultLimits: memory("128Mi"), Total: corev1.ResourceList{"limits.memory": resource.MustParse("900Mi")}}, lodgev1.ReasonQuotaExceeded, "limits.memory"},
	} {
		t.Run(name, func(t *testing.T) {
			c, tenant := start(t)
			big := c.Deploy(t, tenant, "big", "echo big", framework.Scaled(fissionv1.ExecutorDeployment, 2, 2), func(fn *fissionv1.Function) {
				fn.Spec.Resources.Limits = memory("1Gi")
			})
			c.Deploy(t, tenant, "small", "echo small")
			c.AwaitBody(t, tenant, "/big", "big")
			awaitPods(t, c, tenant, of("big"), 2)

			plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", tenant), Spec: lodgev1.TenantPlanSpec{Resources: tt.resources}}
			c.Create(t, plan)
			framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
				ns.Annotations = map[string]string{lodgev1.AnnotationPlan: plan.Name}
			})
			wantContains(t, c.AwaitNotReady(t, big, tt.reason), tt.mention)
			awaitPods(t, c, tenant, of("big"), 0)
			awaitReason(t, c, tenant, "/big", tt.reason)
			c.AwaitStatus(t, tenant, "/small", http.StatusOK)
		})
	}
}
