package console_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/console"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// TestOperatorThroughOutages has a cluster of its own, since it stops each server in turn.
func TestOperatorThroughOutages(t *testing.T) {
	var forbidden atomic.Bool
	c := framework.NewCluster(t)
	lodge := c.StartLodge(t, framework.Options{Console: true, Installed: []string{}, Tuning: stack.Tuning{
		Console: func(config *console.Config) { config.CreateTenants = !forbidden.Load() },
	}})
	operator, executor := c.API(t, "", manage.Operator), lodge.Executors[0]
	awaitHealth := func(t *testing.T, want map[string]manage.Health) {
		t.Helper()
		framework.Eventually(t, func() error {
			platform, err := manage.Call(t.Context(), operator, &manage.GetPlatform{})
			amiss := map[string]manage.Health{}
			for _, component := range platform.Components {
				if component.State.Health != manage.Ready {
					amiss[component.Name] = component.State.Health
				}
			}
			if err == nil && !maps.Equal(amiss, want) {
				return fmt.Errorf("the parts are %+v, want all ready but %v", platform.Components, want)
			}
			return err
		})
	}

	t.Run("without tenants", func(t *testing.T) {
		awaitHealth(t, nil)
		if fleet := operatorCall(t, operator, &manage.GetPlatform{}).Fleet; fleet != (manage.Fleet{}) {
			t.Errorf("the fleet is %+v", fleet)
		}
		runtimes := operatorCall(t, operator, &manage.ListRuntimes{}).Items
		if len(runtimes) != len(stack.Runtimes()) || runtimes[0].Image != stack.Runtimes()[runtimes[0].Name].Image {
			t.Errorf("the runtimes are %+v", runtimes)
		}
		plans := operatorCall(t, operator, &manage.ListPlans{}).Items
		if !slices.ContainsFunc(plans, func(plan manage.Plan) bool { return plan.Default && plan.Tenants == 0 && len(plan.Limits) > 0 }) {
			t.Errorf("the plans are %+v", plans)
		}
	})

	request, in := manage.CreateTenant{IdempotencyKey: "order 1", Body: manage.TenantSpec{Name: "acme"}}, manage.InTenant{Tenant: "acme"}
	t.Run("a sign-up is cut off while the executor is down", func(t *testing.T) {
		executor.Stop()
		awaitHealth(t, map[string]manage.Health{"executor": manage.Broken, "routers": manage.Pending})
		ctx, hangUp := context.WithCancel(t.Context())
		answered := make(chan error, 1)
		go func() {
			_, err := manage.Call(ctx, operator, &request)
			answered <- err
		}()
		framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", "acme")}, nil)
		hangUp()
		if err := <-answered; !errors.Is(err, context.Canceled) {
			t.Fatalf("with no executor, the sign-up gave %v", err)
		}
		lodge.Restart(t, lodge.Console)
		if state := operatorCall(t, operator, &manage.GetTenant{InTenant: in}).State; state.Health != manage.Pending {
			t.Errorf("with no executor, the tenant is %+v", state)
		}
		lodge.Restart(t, executor)
		token := operatorCall(t, operator, &request).Token
		lodge.Restart(t, lodge.Console)
		lodge.Restart(t, lodge.Storage)
		if operatorCall(t, operator, &request).Token != token {
			t.Error("other processes gave another token")
		}
		if audit := operatorAudit(t, manage.Client{URL: c.ConsoleURL(), Token: token}, "acme"); !slices.Equal(audit, []string{"createTenant 201"}) {
			t.Errorf("the audit log has %v", audit)
		}
		awaitHealth(t, nil)
	})

	t.Run("neither a pod nor a restart writes a summary", func(t *testing.T) {
		counts := func(functions int32) func(*lodgev1.Tenant) error {
			return func(report *lodgev1.Tenant) error {
				if report.Status.Summary != (lodgev1.TenantSummary{Functions: functions, Routes: functions}) {
					return fmt.Errorf("the summary is %+v", report.Status.Summary)
				}
				return nil
			}
		}
		c.Deploy(t, "acme", "hello", "#!/bin/sh\nprintf hello\n")
		before := framework.Await(t, c, framework.TenantOf("acme"), counts(1)).ResourceVersion
		c.AwaitBody(t, "acme", "/hello", "hello")
		lodge.Restart(t, executor)
		// A later tenant's summary shows that the new leader has been through the earlier one's.
		later := c.Tenant(t)
		c.Deploy(t, later, "hello", "#!/bin/sh\n")
		framework.Await(t, c, framework.TenantOf(later), counts(1))
		if after := framework.Await(t, c, framework.TenantOf("acme"), nil); after.ResourceVersion != before {
			t.Errorf("the Tenant was written: %+v", after.Status)
		}
	})

	t.Run("routers are down", func(t *testing.T) {
		lodge.Routers[1].Stop()
		awaitHealth(t, map[string]manage.Health{"routers": manage.Broken})
		lodge.Routers[0].Stop()
		awaitHealth(t, map[string]manage.Health{"routers": manage.Broken, "executor": manage.Pending})
		used := operatorUse(t, operator, "acme")
		if _, known := used["queuedCalls"]; known || used["functions"] != 1 {
			t.Errorf("with no way to its queue, the tenant uses %v", used)
		}
		lodge.Restart(t, lodge.Routers[0])
		lodge.Restart(t, lodge.Routers[1])
		awaitHealth(t, nil)
	})

	t.Run("storage is down", func(t *testing.T) {
		lodge.Storage.Stop()
		// While the token is remembered, the answer names storage. After that, no token can be checked.
		framework.Eventually(t, func() error {
			platform, err := manage.Call(t.Context(), operator, &manage.GetPlatform{})
			for _, component := range platform.Components {
				stored := component.Name == "storage" || component.Name == "database"
				if stored && component.State.Health == manage.Ready {
					t.Errorf("%+v", component)
				}
			}
			return operatorRefusal(err, http.StatusServiceUnavailable, "storage")
		})
		lodge.Restart(t, lodge.Storage)
		awaitHealth(t, nil)
	})

	t.Run("the install does not allow new tenants", func(t *testing.T) {
		forbidden.Store(true)
		lodge.Restart(t, lodge.Console)
		operatorRefused(t, operator, &manage.CreateTenant{Body: manage.TenantSpec{Name: "other"}}, http.StatusForbidden, "console.createTenants")
		operatorRefused(t, operator, &manage.RemoveTenant{InTenant: in, Purge: true}, http.StatusForbidden, "console.createTenants")
	})
}
