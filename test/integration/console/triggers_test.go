package console_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func TestTriggersRoutesAndKeys(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.Deploy(t, u.tenant, "shop", "echo shop")
	u.Deploy(t, u.tenant, "other", "echo other")
	u.AwaitBody(t, u.tenant, "/shop", "shop")
	add := func(spec manage.RouteSpec) manage.CreateRoute {
		return manage.CreateRoute{InFunction: u.in("shop"), Body: spec}
	}

	u.same("key list shop", "No key is needed for /shop")
	stdout, stderr, exit := runLodge(t, u.token, "", "key", "create", "shop", "web")
	if exit != 0 || !strings.Contains(stderr, "key/web created for /shop") {
		t.Fatalf("key create: %d, %s", exit, stderr)
	}
	route := functionsCall(u, add(manage.RouteSpec{Path: "/items/:id", Methods: []string{"get"}, CORS: []string{"https://shop.example"}}))
	if route.Path != "/items/{id}" || route.State.Health != manage.Ready || !slices.Equal(route.Keys, []string{"web"}) || len(route.CORS) != 1 {
		t.Errorf("the route is %+v", route)
	}
	u.AwaitStatus(t, u.tenant, "/items/7", http.StatusUnauthorized)
	if got := u.Call(t, framework.Request{Tenant: u.tenant, Path: "/items/7", Header: http.Header{"X-Api-Key": {strings.TrimSpace(stdout)}}}); got.Text() != "shop" {
		t.Errorf("with the key, the route answers %v", got)
	}
	u.same("key list shop -o json", "/items/{id}")
	u.same("key create shop web", `already has a key named "web"`)
	u.same("key revoke shop web", "it is the last key, and a route without keys is open to everyone; create another first, or give --open")
	u.lodge(0, "", "key revoke shop web --open --route /shop", "key/web revoked for /shop")
	u.AwaitBody(t, u.tenant, "/shop", "shop")

	functionsRefused(u, add(manage.RouteSpec{}), 422, "needs a path")
	functionsRefused(u, add(manage.RouteSpec{Path: "/*.png"}), 422, "letter for letter")
	functionsRefused(u, add(manage.RouteSpec{Path: "/a", Methods: []string{"FETCH"}}), 422, "FETCH")
	functionsRefused(u, add(manage.RouteSpec{Path: "/a", CORS: []string{"shop"}}), 422, "shop")
	functionsRefused(u, add(manage.RouteSpec{Path: "/other"}), 409, `go to function "other"`)
	functionsRefused(u, add(manage.RouteSpec{Path: "/shop"}), 409, lodgev1.ReasonDuplicateRoute)
	functionsRefused(u, add(manage.RouteSpec{Path: "/a", Host: "not-mine.example"}), 422, lodgev1.ReasonHostNotAllowed)
	functionsRefused(u, manage.CreateRoute{InFunction: u.in("nobody"), Body: manage.RouteSpec{Path: "/a"}}, 404, lodgev1.ReasonFunctionNotFound)
	functionsRefused(u, manage.DeleteRoute{InFunction: u.in("shop"), Name: "other"}, 404, "has no route")
	// Only the executor can refuse this one, once it has been written.
	developer, err := cluster.New(u.User(t, u.tenant, "lodge-developer"))
	framework.Must(t, err)
	_, err = deploy.Deployer{Cluster: developer, Timeout: framework.Timeout}.AddRoute(t.Context(),
		client.ObjectKey{Namespace: u.tenant, Name: "shop"}, deploy.Route{Path: "/a", Host: u.Tenant(t) + "." + u.Domain})
	if err == nil || !strings.Contains(err.Error(), "nothing was added") {
		t.Errorf("a route on a neighbour's host gave %v", err)
	}
	if routes := functionsCall(u, manage.ListRoutes{InFunction: u.in("shop")}); len(routes.Items) != 2 {
		t.Errorf("the routes are %+v", routes)
	}

	functionsCall(u, manage.DeleteRoute{InFunction: u.in("shop"), Name: route.Name})
	u.AwaitStatus(t, u.tenant, "/items/7", http.StatusNotFound)
	functionsCall(u, add(manage.RouteSpec{Path: "/own", Host: u.tenant + "." + u.Domain}))
	u.AwaitBody(t, u.tenant, "/own", "shop")
}

func TestTriggersMadeAtOnceKeepWithinThePlan(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("few")), Spec: lodgev1.TenantPlanSpec{
		Limits: lodgev1.Limits{Routes: new(int32(3)), Timers: new(int32(1))},
	}}
	c.Create(t, plan)
	u := newFunctionsUser(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name })
	u.Deploy(t, u.tenant, "job", "echo ticked")
	u.AwaitBody(t, u.tenant, "/job", "ticked")
	functionsCall(u, manage.DeleteRoute{InFunction: u.in("job"), Name: "job"})

	// Both want the function's name for their own.
	var adding sync.WaitGroup
	for i := range 2 {
		adding.Go(func() {
			if _, err := manage.Call(t.Context(), u.api, manage.CreateRoute{InFunction: u.in("job"), Body: manage.RouteSpec{Path: fmt.Sprint("/", i)}}); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	u.AwaitBody(t, u.tenant, "/0", "ticked")
	u.AwaitBody(t, u.tenant, "/1", "ticked")
	framework.Eventually(t, func() error {
		_, err := manage.Call(t.Context(), u.api, manage.CreateRoute{InFunction: u.in("job"), Body: manage.RouteSpec{Path: "/2"}})
		return err
	})
	functionsRefused(u, manage.CreateRoute{InFunction: u.in("job"), Body: manage.RouteSpec{Path: "/3"}}, 422, "plan")

	add := func(spec manage.ScheduleSpec) manage.CreateSchedule {
		return manage.CreateSchedule{InFunction: u.in("job"), Body: spec}
	}
	functionsRefused(u, add(manage.ScheduleSpec{Cron: "every day"}), 422, lodgev1.ReasonInvalidSchedule)
	schedule := functionsCall(u, add(manage.ScheduleSpec{Cron: "@every 1s", Path: "/tick"}))
	u.await("logs job --calls", "/job/tick")
	functionsRefused(u, add(manage.ScheduleSpec{Cron: "@every 1s", Path: "/tick"}), 409, "makes the same calls")
	functionsRefused(u, add(manage.ScheduleSpec{Cron: "@daily"}), 422, "plan")
	if listed := functionsCall(u, manage.ListSchedules{InFunction: u.in("job")}).Items; len(listed) != 1 || listed[0].Method != http.MethodPost {
		t.Errorf("the schedules are %+v", listed)
	}
	functionsCall(u, manage.DeleteSchedule{InFunction: u.in("job"), Name: schedule.Name})
	functionsRefused(u, manage.DeleteSchedule{InFunction: u.in("job"), Name: schedule.Name}, 404, "has no schedule")
}
