package tenancy

import (
	"net/http"
	"path"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/test/framework"
)

// It runs alone, since an API server that lags for seconds would rightly cause a report.
func TestOnboardingTakesSixWrites(t *testing.T) {
	tenant := framework.Shared(t).Tenant(t)
	want := []string{"networkpolicies", "rolebindings", "rolebindings", "serviceaccounts", "status", "tenants"}
	framework.Eventually(t, func() error {
		var writes []string
		for _, r := range traffic.in(tenant) {
			if kind := path.Base(r.path); r.method != http.MethodGet && r.status < 300 && kind != "localsubjectaccessreviews" {
				writes = append(writes, kind)
			}
		}
		slices.Sort(writes)
		return unless(slices.Equal(writes, want), "wrote %v, want %v", writes, want)
	})
}

func TestAnUnchangedTenantCostsNoRequest(t *testing.T) {
	c := framework.Shared(t)
	_, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{Egress: lodgev1.EgressExternal, Resources: lodgev1.Resources{
		Max:   corev1.ResourceList{"cpu": resource.MustParse("1.0001"), "memory": resource.MustParse("1024Mi")},
		Total: corev1.ResourceList{"limits.memory": resource.MustParse("0.5Ti")},
	}})
	suspended := c.Tenant(t)
	framework.Update(t, c, namespace(suspended), annotated(lodgev1.Suspended, "true"))
	c.AwaitNotReady(t, framework.TenantOf(suspended), lodgev1.ReasonSuspended)
	awaitEvent(t, c, suspended, lodgev1.ReasonSuspended, "")
	planned := c.Tenant(t, onPlan)
	c.AwaitCondition(t, framework.TenantOf(planned), lodgev1.ConditionPlanApplied, "True", "")
	tenants := []string{c.Tenant(t), planned, suspended}

	c.Lodge.Executors[0].Stop()
	before := map[string]int{}
	for _, tenant := range tenants {
		before[tenant] = len(traffic.in(tenant))
	}
	c.Lodge.Restart(t, c.Lodge.Executors[0])
	for _, tenant := range tenants {
		framework.Update(t, c, namespace(tenant), annotated("example.com/note", "seen again"))
	}
	// Tenants are served in turn, so the old ones have had theirs by the time that these are Ready.
	c.Tenant(t)
	c.Tenant(t)
	for _, tenant := range tenants {
		if again := traffic.in(tenant)[before[tenant]:]; len(again) > 0 {
			t.Errorf("a restart caused %v", again)
		}
	}
}

func TestADeletedNamespaceGetsNoReports(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "hello", "echo hello")
	// A finalizer keeps the trigger there to be reported on.
	trigger := framework.HTTPTrigger(tenant, "hello", "")
	framework.Update(t, c, trigger, func(trigger *fissionv1.HTTPTrigger) { trigger.Finalizers = []string{"example.com/hold"} })
	c.AwaitReady(t, trigger)

	c.Delete(t, namespace(tenant))
	c.AwaitGone(t, framework.Function(tenant, "hello", ""))
	other := c.Tenant(t)
	c.Deploy(t, other, "hello", "echo hello")
	c.AwaitReady(t, framework.HTTPTrigger(other, "hello", ""))
	framework.Update(t, c, trigger, func(trigger *fissionv1.HTTPTrigger) {
		if ready := status.Ready(trigger); ready.Reason == lodgev1.ReasonNotATenant {
			t.Errorf("its status was written: %s", ready.Message)
		}
		trigger.Finalizers = nil
	})
}

func TestWatchesDoNotDependOnTenants(t *testing.T) {
	c := framework.Shared(t)
	first := c.Tenant(t)
	c.Deploy(t, first, "hello", "echo hello")
	c.AwaitBody(t, first, "/hello", "hello")
	before := traffic.watches.Load()

	var tenants []string
	for range 10 {
		tenant := c.Namespace(t, framework.Managed)
		c.Deploy(t, tenant, "hello", "echo hello")
		tenants = append(tenants, tenant)
	}
	for _, tenant := range tenants {
		c.AwaitReady(t, framework.TenantOf(tenant), framework.HTTPTrigger(tenant, "hello", ""))
	}
	c.AwaitBody(t, tenants[0], "/hello", "hello")
	framework.Eventually(t, func() error {
		after := traffic.watches.Load()
		return unless(before > 0 && after == before, "%d watches became %d", before, after)
	})
}
