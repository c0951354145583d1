package triggers_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/test/framework"
)

// rivals are two objects of one second. The newcomer has the name that sorts first.
type rivals struct {
	first, newcomer status.Object
	// reason is why the newcomer is not served.
	reason string
}

// createRivals tries again whenever a second ends between the two.
func createRivals[T status.Object](t *testing.T, c *framework.Cluster, reason string, build func(name string) T) (r rivals) {
	framework.Eventually(t, func() error {
		r = rivals{build("zz"), build("aa"), reason}
		c.Create(t, r.first, r.newcomer)
		if r.first.GetCreationTimestamp().Time.Equal(r.newcomer.GetCreationTimestamp().Time) {
			return nil
		}
		c.Delete(t, r.first, r.newcomer)
		return fmt.Errorf("no two %T were made in one second", r.first)
	})
	return r
}

// It restarts the servers, so it is not parallel.
func TestSameSecond(t *testing.T) {
	c, one := framework.Shared(t), new(int32(1))
	limited := c.Tenant(t, withPlan(t, c, lodgev1.Limits{Functions: one, Routes: one, Timers: one, Watches: one}))
	fewCanaries, open := c.Tenant(t, withPlan(t, c, lodgev1.Limits{Canaries: one})), c.Tenant(t)
	c.Create(t, c.Environment(limited, "binary"), framework.Package(limited, "zz", "binary", "echo zz"), framework.Package(limited, "aa", "binary", "echo aa"))
	for _, tenant := range []string{fewCanaries, open} {
		c.Deploy(t, tenant, "v1", "echo one")
		c.Deploy(t, tenant, "v2", "echo two")
		c.Create(t, framework.HTTPTrigger(tenant, "shop", "/shop", func(route *fissionv1.HTTPTrigger) {
			route.Spec.FunctionReference = fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceWeights, FunctionWeights: map[string]int{"v1": 100, "v2": 0}}
		}))
	}
	routeTo := func(function string) func(*fissionv1.HTTPTrigger) {
		return func(route *fissionv1.HTTPTrigger) { route.Spec.FunctionReference = byName(function) }
	}
	canaryIn := func(tenant string) func(string) *fissionv1.CanaryConfig {
		return func(name string) *fissionv1.CanaryConfig {
			canary := canaryOf(tenant, name)
			canary.Spec.Duration = "1h"
			return canary
		}
	}
	const over = lodgev1.ReasonLimitExceeded
	all := []rivals{
		createRivals(t, c, over, func(name string) *fissionv1.Function { return framework.Function(limited, name, "binary") }),
		createRivals(t, c, over, func(name string) *fissionv1.HTTPTrigger {
			return framework.HTTPTrigger(limited, name, "/"+name, routeTo("zz"))
		}),
		createRivals(t, c, over, func(name string) *fissionv1.TimeTrigger { return timer(limited, name, "0 0 1 1 *", "zz") }),
		createRivals(t, c, over, func(name string) *fissionv1.KubernetesWatchTrigger { return watchOf(limited, name, "service", "zz") }),
		createRivals(t, c, over, canaryIn(fewCanaries)),
		createRivals(t, c, lodgev1.ReasonCanaryConflict, canaryIn(open)),
		createRivals(t, c, lodgev1.ReasonDuplicateRoute, func(name string) *fissionv1.HTTPTrigger {
			return framework.HTTPTrigger(open, name, "/same", routeTo(map[string]string{"zz": "v1", "aa": "v2"}[name]))
		}),
	}
	firstStays := func() {
		t.Helper()
		for _, r := range all {
			c.AwaitNotReady(t, r.newcomer, r.reason)
			c.AwaitReady(t, r.first)
		}
		c.AwaitBody(t, limited, "/zz", "zz")
		c.AwaitStatus(t, limited, "/aa", http.StatusNotFound)
		c.AwaitBody(t, open, "/same", "one")
	}
	firstStays()

	// An edit gives the first the newer resourceVersion, and a suspension takes away its Ready condition.
	tenants := []string{limited, fewCanaries, open}
	for _, tenant := range tenants {
		annotate(t, c, tenant, lodgev1.Suspended, "true")
	}
	for _, r := range all {
		c.AwaitNotReady(t, r.first, lodgev1.ReasonSuspended)
		framework.Update[client.Object](t, c, r.first, func(obj client.Object) { obj.SetLabels(map[string]string{"edited": "true"}) })
	}
	for _, server := range slices.Concat(c.Lodge.Executors, c.Lodge.Routers) {
		c.Lodge.Restart(t, server)
	}
	for _, tenant := range tenants {
		framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) { delete(ns.Annotations, lodgev1.Suspended) })
	}
	firstStays()
}
