package triggers_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/test/framework"
)

func TestTriggersStopWithTheirTenant(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	for reason, set := range map[string]func(t *testing.T, tenant string, active bool){
		lodgev1.ReasonSuspended: func(t *testing.T, tenant string, active bool) {
			annotate(t, c, tenant, lodgev1.Suspended, strconv.FormatBool(!active))
		},
		lodgev1.ReasonNotATenant: func(t *testing.T, tenant string, active bool) {
			if active {
				c.Onboard(t, tenant)
			} else {
				c.Unlabel(t, tenant)
			}
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			tenant := c.Tenant(t)
			ticks, changes := deployJournal(t, c, tenant, "tick", occurrenceOnly), deployJournal(t, c, tenant, "note", changeLine)
			tick, watch := timer(tenant, "tick", everySecond, "tick"), watchOf(tenant, "services", "service", "note")
			canary, route := rollout(t, c, tenant, "echo two"), exposed(tenant, "web", fissionv1.IngressConfig{})
			c.Create(t, tick, watch, canary, route)
			c.AwaitReady(t, tick, watch, canary)
			awaitIngress(t, c, route, tenant+".localhost/web")
			ticks.await(t, 1)

			set(t, tenant, false)
			for _, obj := range []status.Object{tick, watch, canary} {
				c.AwaitNotReady(t, obj, reason)
			}
			c.AwaitCondition(t, route, lodgev1.ConditionIngress, metav1.ConditionFalse, reason)
			c.AwaitGone(t, ingressOf(route))
			c.Create(t, service(tenant, "meanwhile", "shop"))
			missed := time.Now().UTC().Truncate(time.Second).Add(time.Second)
			time.Sleep(time.Until(missed))

			set(t, tenant, true)
			c.AwaitReady(t, tick, watch, canary)
			awaitIngress(t, c, route, tenant+".localhost/web")
			c.Create(t, service(tenant, "after", "shop"))
			changes.want(t, "ADDED Service after")
			if occurrences := ticks.await(t, len(ticks.lines())+1); slices.Contains(occurrences, missed.Format(time.RFC3339)) {
				t.Errorf("the timer fired for %v, when the tenant was stopped", missed)
			}
			callUntil(t, c, canary, fissionv1.CanarySucceeded)
		})
	}
}

func TestPlanLimitsTriggers(t *testing.T) {
	t.Parallel()
	c, one := framework.Shared(t), new(int32(1))
	tenant := c.Tenant(t, withPlan(t, c, lodgev1.Limits{Timers: one, Watches: one, Routes: one}))
	c.Deploy(t, tenant, "note", "true")
	for limit, pair := range map[string][2]status.Object{
		"timers":  {timer(tenant, "a", "@daily", "note"), timer(tenant, "b", "@daily", "note")},
		"watches": {watchOf(tenant, "a", "job", "note"), watchOf(tenant, "b", "job", "note")},
	} {
		c.Create(t, pair[0], pair[1])
		c.AwaitReady(t, pair[0])
		wantIn(t, c.AwaitNotReady(t, pair[1], lodgev1.ReasonLimitExceeded), limit)
		c.Delete(t, pair[0])
		c.AwaitReady(t, pair[1])
	}

	route := exposed(tenant, "web", fissionv1.IngressConfig{})
	c.Create(t, route)
	c.AwaitCondition(t, route, lodgev1.ConditionIngress, metav1.ConditionFalse, lodgev1.ReasonLimitExceeded)
	c.Delete(t, framework.HTTPTrigger(tenant, "note", ""))
	awaitIngress(t, c, route, tenant+".localhost/web")
}

// TestLeaderChange stops the executors, so it runs alone.
func TestLeaderChange(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	ticks, changes := deployJournal(t, c, tenant, "tick", occurrenceOnly), deployJournal(t, c, tenant, "note", changeLine)
	watch, restored := watchOf(tenant, "services", "service", "note"), watchOf(tenant, "restored", "job", "note")
	canary := rollout(t, c, tenant, "echo two")
	c.Create(t, timer(tenant, "tick", everySecond, "tick"), watch, restored, canary)
	c.AwaitReady(t, watch, restored)
	c.Create(t, service(tenant, "delivered", "shop"))
	framework.Await(t, c, watch, func(got *fissionv1.KubernetesWatchTrigger) error {
		return wantResult(got.Status.LastResult, lodgev1.ReasonSucceeded, http.StatusOK)
	})
	awaitWeight(t, c, canary, 40)

	for round := range 3 {
		ticks.await(t, len(ticks.lines())+1)
		c.Lodge.Restart(t, c.Lodge.Executors[round%2])
	}

	for _, server := range c.Lodge.Executors {
		server.Stop()
	}
	c.Create(t, service(tenant, "meanwhile", "shop"))
	// As if the trigger had come from a backup of another cluster.
	framework.Must(t, c.Client.Status().Patch(t.Context(), restored, client.RawPatch(types.MergePatchType, []byte(`{"status":{"resourceVersion":"999999999"}}`))))
	wantWeights(t, c, tenant, 60, 40)
	for _, server := range c.Lodge.Executors {
		c.Lodge.Restart(t, server)
	}

	changes.want(t, "ADDED Service delivered", "ADDED Service meanwhile")
	framework.Await(t, c, restored, func(got *fissionv1.KubernetesWatchTrigger) error {
		if got.Status.LastGap == nil || got.Status.ResourceVersion == "999999999" {
			return fmt.Errorf("status is %+v, want a gap and a new position", got.Status)
		}
		return nil
	})
	callUntil(t, c, canary, fissionv1.CanarySucceeded)
	if occurrences := ticks.await(t, len(ticks.lines())+1); sets.New(occurrences...).Len() != len(occurrences) {
		t.Errorf("an occurrence has fired twice: %s", strings.Join(occurrences, " "))
	}
}
