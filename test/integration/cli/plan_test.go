package cli_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestDryRunForetellsAChangeOfPlan(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	large := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("large"))}
	small := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("small"))}
	small.Spec.Limits.Functions, small.Spec.Egress = new(int32(1)), lodgev1.EgressClosed
	c.Create(t, large, small)
	defer c.Delete(t, large)
	onLarge := func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = large.Name }
	op, tenant, empty := operator(t, c), c.Tenant(t, onLarge), c.Tenant(t, onLarge)
	first, second := c.Deploy(t, tenant, "first", "echo"), c.Deploy(t, tenant, "second", "echo")
	c.AwaitReady(t, first, second)

	op.fails("tenant", "add", tenant, "--plan", small.Name, "--dry-run").
		says("STOPS Function second: LimitExceeded", "egress becomes Closed", "1 of the above would stop").omits("Function first")
	op.ok("tenant", "add", empty, "--plan", small.Name, "--dry-run").says("would still be served")
	op.fails("tenant", "add", tenant, "--plan", "gold", "--dry-run").says("there is no TenantPlan")
	op.fails("tenant", "add", tenant, "--dry-run").says("needs --plan")
	op.fails("tenant", "add", framework.Unique("nobody"), "--plan", small.Name, "--dry-run").says("is not a tenant")

	file := func(spec string) string {
		return save(t, t.TempDir(), "plan.yaml", "{apiVersion: lodge.dev/v1, kind: TenantPlan, metadata: {name: "+large.Name+"}, spec: "+spec+"}")
	}
	op.fails("plan", "check", file("{limits: {routes: 1}}")).
		says("STOPS "+tenant+": HTTPTrigger second", "all tenants: routes falls from 2000 to 1", "1 of its 2 tenants")
	op.ok("plan", "check", file("{limits: {routes: 2}}"), "-o", "json").says(empty)
	op.fails("plan", "check", file("{egress: closed}")).says("spec.egress")
	if ns := framework.Await(t, c, namespaceOf(tenant), nil); ns.Annotations[lodgev1.AnnotationPlan] != large.Name || framework.Await(t, c, large, nil).Generation != 1 {
		t.Fatal("a dry run changed something")
	}

	op.ok("tenant", "add", tenant, "--plan", small.Name)
	c.AwaitNotReady(t, second, lodgev1.ReasonLimitExceeded)
	c.AwaitReady(t, first)

	c.Delete(t, small)
	c.AwaitCondition(t, framework.TenantOf(tenant), lodgev1.ConditionPlanApplied, "False", lodgev1.ReasonPlanDeleted)
	op.run("doctor", tenant).says("WARNING plan " + tenant + ": PlanDeleted")
	op.ok("limits", "-n", tenant).says(small.Name)
	op.ok("tenant", "add", tenant, "--plan", large.Name, "--dry-run")
}
