package console_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func TestPlanDryRun(t *testing.T) {
	c := framework.Shared(t)
	operator, tenant := c.API(t, "", manage.Operator), c.Tenant(t)
	none := operatorPlan(t, c, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Functions: new(int32(0))}})
	c.Deploy(t, tenant, "hello", "echo hello")
	in := manage.InTenant{Tenant: tenant}

	got := operatorCall(t, operator, &manage.SetPlan{InTenant: in, Body: manage.PlanChoice{Plan: none, DryRun: true}})
	if len(got.Effects) == 0 || !got.Effects[0].Stops || got.Effects[0].Name != "hello" || got.Name != tenant || got.Plan == none {
		t.Errorf("the dry run answered %+v", got)
	}
	if ns, err := operatorNamespace(t, c, tenant); err != nil || ns.Annotations[lodgev1.AnnotationPlan] != "" {
		t.Errorf("after a dry run the annotations are %v, %v", ns.Annotations, err)
	}
	operatorRefused(t, operator, &manage.SetPlan{InTenant: in, Body: manage.PlanChoice{Plan: "gold", DryRun: true}}, http.StatusUnprocessableEntity, none)
}

// The plan goes while the executor is down, and then every server starts again.
func TestPlanDeleted(t *testing.T) {
	c := framework.Shared(t)
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("doomed"))}
	plan.Spec.Egress, plan.Spec.Limits = lodgev1.EgressExternal, lodgev1.Limits{Pods: new(int32(3)), Routes: new(int32(1)), QueuedCalls: new(int32(0))}
	c.Create(t, plan)
	tenant := c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name })
	c.AwaitCondition(t, framework.TenantOf(tenant), lodgev1.ConditionPlanApplied, metav1.ConditionTrue, "")
	c.Deploy(t, tenant, "first", "echo first")
	c.Deploy(t, tenant, "second", "echo second")
	c.AwaitNotReady(t, framework.HTTPTrigger(tenant, "second", ""), lodgev1.ReasonLimitExceeded)

	for _, executor := range c.Lodge.Executors {
		executor.Stop()
	}
	c.Delete(t, plan)
	c.AwaitGone(t, plan)
	for _, server := range slices.Concat(c.Lodge.Executors, c.Lodge.Routers, []*stack.Server{c.Lodge.Storage, c.Lodge.Console}) {
		c.Lodge.Restart(t, server)
	}

	report := framework.TenantOf(tenant)
	c.AwaitCondition(t, report, lodgev1.ConditionPlanApplied, metav1.ConditionFalse, lodgev1.ReasonPlanDeleted)
	if pods := framework.Await(t, c, &corev1.ResourceQuota{ObjectMeta: framework.Meta(tenant, "lodge")}, nil).Spec.Hard.Pods(); pods.Value() != 3 {
		t.Errorf("the quota allows %s pods", pods)
	}
	if policy := framework.Await(t, c, &networkingv1.NetworkPolicy{ObjectMeta: framework.Meta(tenant, "lodge")}, nil); len(policy.Spec.Egress) == 0 {
		t.Error("the rules on egress are gone")
	}
	c.AwaitBody(t, tenant, "/first", "first")
	if got := c.Get(t, tenant, "/second"); got.Status == http.StatusOK {
		t.Errorf("a router serves the route that is over the limit: %s", got)
	}
	queued := framework.Request{Tenant: tenant, Path: "/first", Header: http.Header{"X-Fission-Invoke-Mode": {"async"}}}
	c.AwaitResponse(t, queued, func(r framework.Response) error {
		if !strings.Contains(r.Body, "queuedCalls") {
			return fmt.Errorf("want storage to refuse it for the plan %s", plan.Name)
		}
		return nil
	})
	operator, in := c.API(t, "", manage.Operator), manage.InTenant{Tenant: tenant}
	framework.Eventually(t, func() error {
		if got, err := manage.Call(t.Context(), operator, &manage.GetTenant{InTenant: in}); got.Plan != plan.Name || got.State.Reason != lodgev1.ReasonPlanDeleted {
			return fmt.Errorf("the console shows %+v, %v", got, err) //nolint:errorlint // it may be nil
		}
		return nil
	})

	c.Create(t, &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", plan.Name)})
	defer c.Delete(t, plan)
	c.AwaitCondition(t, report, lodgev1.ConditionPlanApplied, metav1.ConditionTrue, "")
	c.AwaitBody(t, tenant, "/second", "second")
}

func TestOwnNamespaceIsNoTenantOfTheConsole(t *testing.T) {
	c := framework.Shared(t)
	operator := c.API(t, "", manage.Operator)
	for _, name := range []string{framework.LodgeNamespace, framework.SharedNamespace, "kube-system"} {
		framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", name)}, framework.Managed)
		defer c.Unlabel(t, name)
		// Namespaces are watched in order, so a console that knows this tenant has seen the label.
		later := manage.InTenant{Tenant: c.Tenant(t)}
		framework.Eventually(t, func() error {
			_, err := manage.Call(t.Context(), operator, &manage.GetTenant{InTenant: later})
			return err
		})
		operatorRefused(t, operator, &manage.GetTenant{InTenant: manage.InTenant{Tenant: name}}, http.StatusNotFound, "no such tenant")
		if _, err := manage.Call(t.Context(), operator, &manage.CreateTenant{Body: manage.TenantSpec{Name: name}}); err == nil {
			t.Errorf("%s was signed up", name)
		}
	}
}
