package tenancy

import (
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func memory(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount)}
}

func TestPlanResources(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	plan, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{
		DefaultLimits: memory("200Mi"), Max: memory("300Mi"),
		Total: corev1.ResourceList{"limits.memory": resource.MustParse("2Gi"), "pods": resource.MustParse("9")},
	}})
	tenant := c.Tenant(t, onPlan)
	c.AwaitCondition(t, framework.TenantOf(tenant), lodgev1.ConditionPlanApplied, metav1.ConditionTrue, "")
	c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	if got := c.Pods(t, tenant, nil)[0].Spec.Containers[0].Resources.Limits.Memory(); got.String() != "200Mi" {
		t.Errorf("the runtime's limit is %s, want the plan's default", got)
	}

	framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) {
		plan.Spec.Limits.Pods = new(int32(5))
		plan.Spec.Resources = lodgev1.Resources{Total: corev1.ResourceList{"pods": resource.MustParse("9")}}
	})
	c.AwaitGone(t, limitRange(tenant))
	framework.Await(t, c, quota(tenant), func(q *corev1.ResourceQuota) error {
		return unless(len(q.Spec.Hard) == 1 && q.Spec.Hard.Pods().Value() == 5, "hard is %v", q.Spec.Hard)
	})

	c.Unlabel(t, tenant)
	c.AwaitGone(t, quota(tenant))
}

// Kubernetes leaves a kind out of a quota's count while it has not noticed its CRD, and then refuses every object of it.
func TestUncountedQuota(t *testing.T) {
	t.Parallel()
	const packages = "count/packages.fission.io"
	c := framework.Shared(t)
	_, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{
		Total: corev1.ResourceList{packages: resource.MustParse("5"), "count/unknown.example.com": resource.MustParse("5")},
	}})
	tenant := c.Tenant(t, onPlan)
	first := quota(tenant)
	framework.Must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(first), first))
	if _, counted := first.Status.Used[packages]; !counted {
		t.Fatalf("the tenant is Ready while its quota has counted only %v", first.Status.Used)
	}

	framework.Must(t, c.Client.Status().Patch(t.Context(), first, client.RawPatch(types.MergePatchType, []byte(`{"status":{"used":null}}`))))
	framework.Await(t, c, quota(tenant), func(q *corev1.ResourceQuota) error {
		_, counted := q.Status.Used[packages]
		return unless(counted, "it has counted %v", q.Status.Used)
	})
	c.AwaitCondition(t, framework.TenantOf(tenant), lodgev1.ConditionPlanApplied, metav1.ConditionTrue, "")
	c.Deploy(t, tenant, "hello", "echo hello")
}

func TestMistakeInAPlan(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	plan, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{Max: memory("1Gi")}})
	working := c.Tenant(t, onPlan)
	framework.Await(t, c, limitRange(working), nil)

	framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Resources.DefaultLimits = memory("2Gi") })
	report := framework.TenantOf(working)
	wantText(t, c.AwaitCondition(t, report, lodgev1.ConditionPlanApplied, metav1.ConditionFalse, lodgev1.ReasonPlanInvalid).Message, "2Gi")
	c.AwaitReady(t, report)
	newcomer := c.Namespace(t, framework.Managed, onPlan)
	c.AwaitNotReady(t, framework.TenantOf(newcomer), lodgev1.ReasonPlanInvalid)
	wantText(t, c.AwaitNotReady(t, plan, lodgev1.ReasonPlanInvalid), "2Gi")

	framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Resources.DefaultLimits = nil })
	c.AwaitReady(t, framework.TenantOf(newcomer))
	c.AwaitCondition(t, report, lodgev1.ConditionPlanApplied, metav1.ConditionTrue, "")
	c.AwaitReady(t, plan)
}

func TestUnknownPlanGivesTheDefault(t *testing.T) {
	c := framework.Shared(t)
	fallback := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", "default")}
	fallback.Spec.Resources.Max = memory("1Gi")
	c.Create(t, fallback)
	defer c.Delete(t, fallback)
	name := framework.Unique("gold")
	tenant := c.Tenant(t, annotated(lodgev1.AnnotationPlan, name))
	awaitPlan := func(want string) {
		t.Helper()
		framework.Await(t, c, framework.TenantOf(tenant), func(got *lodgev1.Tenant) error {
			return unless(got.Status.Plan == want, "the plan is %q, want %q", got.Status.Plan, want)
		})
	}
	awaitPlan("default")
	c.AwaitCondition(t, framework.TenantOf(tenant), lodgev1.ConditionPlanApplied, metav1.ConditionFalse, lodgev1.ReasonPlanNotFound)
	awaitEvent(t, c, tenant, lodgev1.ReasonPlanNotFound, name)
	framework.Await(t, c, limitRange(tenant), nil)

	c.Create(t, &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", name)})
	awaitPlan(name)
	c.AwaitGone(t, limitRange(tenant))
}

func TestClosedEgressFollowsTheAPIServer(t *testing.T) {
	c := framework.Shared(t)
	// The local API server publishes no address. These are only ever written into a policy.
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: framework.Meta("default", "kubernetes"), AddressType: discoveryv1.AddressTypeIPv4,
		Endpoints: []discoveryv1.Endpoint{{Addresses: []string{"192.0.2.1"}}}, Ports: []discoveryv1.EndpointPort{{Port: new(int32(6443))}},
	}
	c.Create(t, slice)
	defer c.Delete(t, slice)
	plan, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{Egress: lodgev1.EgressClosed})
	tenant := c.Tenant(t, onPlan)
	awaitRule := func(cidr string) {
		t.Helper()
		framework.Await(t, c, policy(tenant), func(p *networkingv1.NetworkPolicy) error {
			return unless(slices.ContainsFunc(p.Spec.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool {
				return rule.To[0].IPBlock != nil && rule.To[0].IPBlock.CIDR == cidr
			}), "no rule for %s in %v", cidr, p.Spec.Egress)
		})
	}
	awaitRule("192.0.2.1/32")
	framework.Update(t, c, slice, func(s *discoveryv1.EndpointSlice) { s.Endpoints[0].Addresses[0] = "192.0.2.2" })
	awaitRule("192.0.2.2/32")

	framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Egress = lodgev1.EgressOpen })
	framework.Await(t, c, policy(tenant), func(p *networkingv1.NetworkPolicy) error {
		return unless(len(p.Spec.PolicyTypes) == 1 && len(p.Spec.Egress) == 0, "it is %v", p.Spec)
	})
}

func TestTheManualsPlansWork(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	manual, err := os.ReadFile("../../../docs/host/plans.md")
	framework.Must(t, err)
	_, example, _ := strings.Cut(string(manual), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	for document := range strings.SplitSeq(example, "---\n") {
		var written lodgev1.TenantPlan
		framework.Must(t, yaml.UnmarshalStrict([]byte(document), &written))
		t.Run(written.Name, func(t *testing.T) {
			_, onPlan := newPlan(t, c, written.Spec)
			tenant := c.Tenant(t, onPlan)
			c.AwaitCondition(t, framework.TenantOf(tenant), lodgev1.ConditionPlanApplied, metav1.ConditionTrue, "")
			env := c.Environment(tenant, "binary")
			env.Spec.Runtime.Image = "registry.example.com/lodge/lodge-binary-env:1"
			c.Create(t, env)
			c.Deploy(t, tenant, "hello", "echo hello")
			c.AwaitBody(t, tenant, "/hello", "hello")
		})
	}
}
