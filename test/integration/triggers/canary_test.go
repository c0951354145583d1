package triggers_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/test/framework"
)

// rollout deploys two versions behind /shop, and returns a canary that is yet to be created.
func rollout(t *testing.T, c *framework.Cluster, tenant, newScript string) *fissionv1.CanaryConfig {
	c.Deploy(t, tenant, "v1", "echo one")
	c.Deploy(t, tenant, "v2", newScript)
	c.Create(t, framework.HTTPTrigger(tenant, "shop", "/shop", func(route *fissionv1.HTTPTrigger) {
		route.Spec.FunctionReference = fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceWeights, FunctionWeights: map[string]int{"v1": 100, "v2": 0}}
	}))
	c.AwaitBody(t, tenant, "/shop", "one")
	return canaryOf(tenant, "shop")
}

func canaryOf(tenant, name string) *fissionv1.CanaryConfig {
	return &fissionv1.CanaryConfig{ObjectMeta: framework.Meta(tenant, name), Spec: fissionv1.CanaryConfigSpec{
		Trigger: "shop", OldFunction: "v1", NewFunction: "v2", WeightIncrement: 40, Duration: "1s", FailureThreshold: 10,
	}}
}

// callUntil calls through both routers until the rollout ends in a state.
func callUntil(t *testing.T, c *framework.Cluster, canary *fissionv1.CanaryConfig, state string) {
	t.Helper()
	framework.Await(t, c, canary, func(got *fissionv1.CanaryConfig) error {
		if got.Status.Status == state && got.Status.ObservedGeneration == got.Generation {
			return nil
		}
		for router := range 4 {
			c.Call(t, framework.Request{Tenant: canary.Namespace, Path: "/shop", Router: router})
		}
		return fmt.Errorf("status is %+v, want %s", got.Status, state)
	})
}

func awaitWeight(t *testing.T, c *framework.Cluster, canary *fissionv1.CanaryConfig, weight int) {
	t.Helper()
	framework.Await(t, c, canary, func(got *fissionv1.CanaryConfig) error {
		if got.Status.Weight != weight {
			return fmt.Errorf("weight is %d, want %d", got.Status.Weight, weight)
		}
		return nil
	})
}

func wantWeights(t *testing.T, c *framework.Cluster, tenant string, v1, v2 int) {
	t.Helper()
	var route fissionv1.HTTPTrigger
	framework.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: tenant, Name: "shop"}, &route))
	if got, want := route.Spec.FunctionReference.FunctionWeights, map[string]int{"v1": v1, "v2": v2}; !maps.Equal(got, want) {
		t.Errorf("weights are %v, want %v", got, want)
	}
}

func TestCanaryRollsOut(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	canary := rollout(t, c, tenant, "echo two")
	c.Create(t, canary)

	framework.Await(t, c, canary, func(got *fissionv1.CanaryConfig) error {
		if message := status.Ready(got).Message; !strings.Contains(message, "waits for calls") {
			return fmt.Errorf("the message is %q", message)
		}
		return nil
	})
	wantWeights(t, c, tenant, 60, 40)

	callUntil(t, c, canary, fissionv1.CanarySucceeded)
	wantWeights(t, c, tenant, 0, 100)
	c.AwaitBody(t, tenant, "/shop", "two")
}

func TestCanaryRollsBackAndStartsAgain(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, mended := c.Tenant(t), newJournal(t)
	canary := rollout(t, c, tenant, fmt.Sprintf("test -e %s && echo two", mended))
	c.Create(t, canary)
	callUntil(t, c, canary, fissionv1.CanaryFailed)
	wantIn(t, c.AwaitNotReady(t, canary, lodgev1.ReasonRolledBack), `calls to "v2" failed, which is above 10%`)
	wantWeights(t, c, tenant, 100, 0)
	c.AwaitBody(t, tenant, "/shop", "one")

	// The first attempt's failures, which the routers still have, do not count against the second.
	framework.Must(t, os.WriteFile(string(mended), nil, 0o600))
	framework.Update(t, c, canary, func(got *fissionv1.CanaryConfig) { got.Spec.WeightIncrement = 50 })
	callUntil(t, c, canary, fissionv1.CanarySucceeded)
}

func TestPlanLimitsCanaries(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t, withPlan(t, c, lodgev1.Limits{Canaries: new(int32(1))}))
	first, second := canaryOf(tenant, "first"), rollout(t, c, tenant, "echo two")
	first.Spec.Trigger = "none"
	c.Create(t, first, second)
	wantIn(t, c.AwaitNotReady(t, second, lodgev1.ReasonLimitExceeded), "canaries")
	c.Delete(t, first)
	c.AwaitReady(t, second)
}

func TestRefusedCanaries(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	canary := rollout(t, c, tenant, "echo two")
	canary.Spec.Duration = "1h"
	good := canary.Spec
	c.Create(t, canary)
	for _, tt := range []struct {
		edit            func(*fissionv1.CanaryConfigSpec)
		reason, message string
	}{
		{func(s *fissionv1.CanaryConfigSpec) { s.Duration = "soon" }, lodgev1.ReasonInvalidCanary, "soon"},
		{func(s *fissionv1.CanaryConfigSpec) { s.WeightIncrement = 0 }, lodgev1.ReasonInvalidCanary, "weightincrement"},
		{func(s *fissionv1.CanaryConfigSpec) { s.NewFunction = "v3" }, lodgev1.ReasonInvalidCanary, `a weight for "v3"`},
		{func(s *fissionv1.CanaryConfigSpec) { s.Trigger = "v1" }, lodgev1.ReasonInvalidCanary, "function-weights"},
		{func(s *fissionv1.CanaryConfigSpec) { s.Trigger = "none" }, lodgev1.ReasonTriggerNotFound, "none"},
	} {
		framework.Update(t, c, canary, func(got *fissionv1.CanaryConfig) { got.Spec = good; tt.edit(&got.Spec) })
		wantIn(t, c.AwaitNotReady(t, canary, tt.reason), tt.message)
	}
	framework.Update(t, c, canary, func(got *fissionv1.CanaryConfig) { got.Spec = good })
	c.AwaitReady(t, canary)

	rival := canaryOf(tenant, "shop-again")
	c.Create(t, rival)
	c.AwaitNotReady(t, rival, lodgev1.ReasonCanaryConflict)
	wantWeights(t, c, tenant, 100, 0)
	c.Delete(t, canary)
	awaitWeight(t, c, rival, 40)
}
