package routes_test

import (
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func expectLimit(t *testing.T, r framework.Response, limit string) {
	t.Helper()
	if p := problemOf(t, r); r.Status != http.StatusTooManyRequests || p.Limit != limit || r.Header.Get("Retry-After") == "" {
		t.Errorf("answer = %s, want 429 for %s with Retry-After", r, limit)
	}
}

func TestRateAcrossRouters(t *testing.T) {
	c := begin(t)
	const burst = 100
	_, plan := onPlan(t, c, lodgev1.Limits{CallsPerSecond: new(int32(1)), Burst: new(int32(burst))})
	tenant, name := c.Tenant(t, plan), framework.Unique("fn")
	// On the shared host, other tests' calls to a common path would spend the burst.
	c.Deploy(t, tenant, name, "echo")
	awaitRouteTo(t, c, tenant, name, "/"+name)

	spend := func(router int, pause time.Duration) (admitted int) {
		for ; admitted <= 3*burst; admitted++ {
			time.Sleep(pause)
			if got := c.Call(t, framework.Request{Tenant: tenant, Path: "/" + name, Router: router}); got.Status != http.StatusOK {
				expectLimit(t, got, "callsPerSecond")
				break
			}
		}
		return admitted
	}
	began := time.Now()
	first := spend(0, 0)
	second := spend(1, 200*time.Millisecond)
	if allowed := burst + time.Since(began).Seconds(); first < burst || float64(first+second) > 1.1*allowed {
		t.Errorf("the routers admitted %d and %d; want all %d at the first, and %.0f together", first, second, burst, allowed)
	}
}

func TestCallsInFlightAcrossRouters(t *testing.T) {
	c := begin(t)
	_, plan := onPlan(t, c, lodgev1.Limits{CallsInFlight: new(int32(1))})
	tenant, held := tenantServing(t, c, plan), newLatch(t)
	c.Deploy(t, tenant, "slow", held.script())
	c.AwaitBody(t, tenant, "/fn", tenant)
	await(t, c, framework.Request{Internal: true, Path: "/fission-function/" + tenant + "/slow/specialize"}, lodgev1.ReasonReservedPath)

	finish := start(t, c, framework.Request{Internal: true, Router: 1, Path: "/fission-function/" + tenant + "/slow"}, "done")
	held.awaitEntered(t)
	expectLimit(t, await(t, c, framework.Request{Tenant: tenant, Path: "/fn"}, lodgev1.ReasonLimitExceeded), "callsInFlight")
	held.open(t)
	finish()
	c.AwaitBody(t, tenant, "/fn", tenant)
}

func TestPlanChangesApplyLive(t *testing.T) {
	c := begin(t)
	plan, onIt := onPlan(t, c, lodgev1.Limits{Routes: new(int32(1)), Functions: new(int32(1)), RequestBytes: new(resource.MustParse("4"))})
	tenant := tenantServing(t, c, onIt)
	c.Deploy(t, tenant, "more", "cat")
	more, request := framework.HTTPTrigger(tenant, "more", ""), framework.Request{Tenant: tenant, Method: http.MethodPost, Path: "/more", Body: "12345"}
	raise := func(edit func(*lodgev1.Limits)) {
		framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { edit(&plan.Spec.Limits) })
	}

	c.AwaitNotReady(t, more, lodgev1.ReasonLimitExceeded)
	c.AwaitBody(t, tenant, "/fn", tenant)
	await(t, c, request, lodgev1.ReasonRouteNotFound)

	raise(func(limits *lodgev1.Limits) { limits.Routes = nil })
	expectLimit(t, await(t, c, request, lodgev1.ReasonLimitExceeded), "functions")

	raise(func(limits *lodgev1.Limits) { limits.Functions = nil })
	c.AwaitReady(t, more)
	c.AwaitStatus(t, tenant, "/more", http.StatusOK)
	if got := c.Call(t, request); got.Status != http.StatusRequestEntityTooLarge || problemOf(t, got).Limit != "requestBytes" {
		t.Errorf("a large body gives %s", got)
	}

	raise(func(limits *lodgev1.Limits) { limits.RequestBytes = nil })
	await(t, c, request, "12345")
}

func TestSuspension(t *testing.T) {
	c := begin(t)
	a, b, path := tenantServing(t, c), tenantServing(t, c), uniquePath()
	trigger := routeTo(t, c, a, path)
	routeTo(t, c, b, path)
	c.AwaitBody(t, a, path, a)
	suspend := func(value string) {
		framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", a)}, func(ns *corev1.Namespace) { ns.Labels[lodgev1.Suspended] = value })
	}

	suspend("true")
	for _, request := range []framework.Request{{Tenant: a, Path: path}, {Path: path}, {Internal: true, Path: "/fission-function/" + a + "/fn"}} {
		if got := await(t, c, request, lodgev1.ReasonSuspended); got.Status != http.StatusForbidden {
			t.Errorf("answer = %s", got)
		}
	}
	c.AwaitNotReady(t, trigger, lodgev1.ReasonSuspended)
	c.AwaitBody(t, b, path, b)

	suspend("false")
	c.AwaitReady(t, trigger)
	await(t, c, framework.Request{Path: path}, a)
}
