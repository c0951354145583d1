package tenancy

import (
	"slices"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/test/framework"
)

func allowed(t *testing.T, c *framework.Cluster, home string, right rights.Right, namespace string) bool {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: right.Component.User(home), Groups: rights.Groups(home), ResourceAttributes: right.Attributes(namespace),
	}}
	c.Create(t, review)
	return review.Status.Allowed
}

func TestOnboarding(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	for _, obj := range provisioned(tenant) {
		framework.Must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
		if len(obj.GetFinalizers()) > 0 {
			t.Errorf("%T has a finalizer", obj)
		}
	}
	for _, right := range rights.Of(rights.Fetcher, rights.Tenant) {
		if !allowed(t, c, tenant, right, tenant) || allowed(t, c, tenant, right, "default") {
			t.Errorf("the fetcher should %s in its own namespace alone", right)
		}
	}
	got := framework.Await(t, c, framework.TenantOf(tenant), nil).Status
	if got.Source != lodgev1.SourceLabel || !slices.Equal(got.Hosts, []string{tenant + ".localhost"}) ||
		got.Runtimes["node"] != c.Images["node"] || got.GatewayURL == "" {
		t.Errorf("status = %+v", got)
	}
	wantText(t, got.URL, "http://"+tenant+".localhost")
}

func TestSourcesOfMembership(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	framework.Must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), namespace(installed))))
	enabled := c.Namespace(t, func(ns *corev1.Namespace) { ns.Labels[fissionv1.LabelNamespaceEnabled] = "true" })
	for name, want := range map[string]lodgev1.Source{"default": lodgev1.SourceInstall, installed: lodgev1.SourceInstall, enabled: lodgev1.SourceLabel} {
		tenant := framework.TenantOf(name)
		c.AwaitReady(t, tenant)
		if tenant.Status.Source != want {
			t.Errorf("source of %s = %s, want %s", name, tenant.Status.Source, want)
		}
	}
}

func TestGrantDrift(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "hello", "echo hello")

	for _, obj := range provisioned(tenant) {
		uid := framework.Await(t, c, obj, nil).GetUID()
		c.Delete(t, obj)
		framework.Await(t, c, obj, func(obj client.Object) error { return unless(obj.GetUID() != uid, "not made anew") })
	}
	c.AwaitReady(t, framework.TenantOf(tenant))
	c.AwaitBody(t, tenant, "/hello", "hello")
}

func TestEditsAreUndone(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)

	framework.Update(t, c, binding(tenant, "lodge-executor"), func(b *rbacv1.RoleBinding) { b.Subjects[0].Name = "someone" })
	framework.Await(t, c, binding(tenant, "lodge-executor"), func(b *rbacv1.RoleBinding) error {
		return unless(b.Subjects[0].Name == framework.ExecutorAccount, "subjects are %v", b.Subjects)
	})

	want := framework.Await(t, c, policy(tenant), nil).Spec
	framework.Update(t, c, policy(tenant), func(p *networkingv1.NetworkPolicy) {
		p.Labels, p.Spec.Ingress, p.Spec.PodSelector.MatchLabels = nil, []networkingv1.NetworkPolicyIngressRule{{}}, map[string]string{"a": "b"}
	})
	framework.Await(t, c, policy(tenant), func(p *networkingv1.NetworkPolicy) error {
		return unless(equality.Semantic.DeepEqual(p.Spec, want) && p.Labels[lodgev1.LabelRole] != "", "it is %v", p)
	})
}

func TestExistingObjectsAreTakenOver(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Namespace(t)
	fetcher, old := account(tenant), binding(tenant, "fission-fetcher")
	fetcher.ImagePullSecrets = []corev1.LocalObjectReference{{Name: "registry"}}
	old.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: "fission-fetcher"}
	c.Create(t, fetcher, old)

	c.Onboard(t, tenant)
	if got := framework.Await(t, c, account(tenant), nil); got.UID != fetcher.UID || len(got.ImagePullSecrets) != 1 {
		t.Errorf("the account became %v", got)
	}
	if got := framework.Await(t, c, old, nil).RoleRef.Name; got != rights.FetcherRole {
		t.Errorf("the binding is to %s", got)
	}
}

func TestOneTenantsFailureIsItsOwn(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	stuck := c.Namespace(t)
	full := &corev1.ResourceQuota{ObjectMeta: framework.Meta(stuck, "full")}
	full.Spec.Hard = corev1.ResourceList{"count/serviceaccounts": resource.MustParse("1")}
	c.Create(t, full)
	framework.Await(t, c, full, func(q *corev1.ResourceQuota) error { return unless(len(q.Status.Used) > 0, "not counted yet") })

	framework.Update(t, c, namespace(stuck), framework.Managed)
	message := c.AwaitNotReady(t, framework.TenantOf(stuck), lodgev1.ReasonProvisioningFailed)
	wantText(t, message, "create serviceaccounts")
	wantText(t, message, "exceeded quota: full")
	c.Tenant(t)

	c.Delete(t, full)
	c.AwaitReady(t, framework.TenantOf(stuck))
}

func TestContestedHost(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	host := framework.Unique("shop") + ".example"
	// Names settle a tie in age, so "a" is the older one either way.
	named := func(prefix string) func(*corev1.Namespace) {
		return func(ns *corev1.Namespace) { ns.Name = prefix + ns.Name }
	}
	older := c.Tenant(t, named("a"), annotated(lodgev1.AnnotationHosts, host))
	newer := c.Tenant(t, named("b"), annotated(lodgev1.AnnotationHosts, host+","+older+".localhost"))
	awaitHosts := func(tenant string, want ...string) {
		t.Helper()
		framework.Await(t, c, framework.TenantOf(tenant), func(got *lodgev1.Tenant) error {
			return unless(slices.Equal(got.Status.Hosts, want), "hosts are %v, want %v", got.Status.Hosts, want)
		})
	}
	awaitHosts(older, older+".localhost", host)
	awaitHosts(newer, newer+".localhost")

	framework.Update(t, c, namespace(older), annotated(lodgev1.AnnotationHosts, ""))
	awaitHosts(newer, newer+".localhost", host)

	// A name below the domain is a custom host only until a tenant has it.
	later := c.Namespace(t)
	framework.Update(t, c, namespace(newer), annotated(lodgev1.AnnotationHosts, later+".localhost"))
	awaitHosts(newer, newer+".localhost", later+".localhost")
	c.Onboard(t, later)
	awaitHosts(newer, newer+".localhost")
}

func TestWorkflowsAreStoredWholeAndNotServed(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	const spec = `{"startAt":"a","states":{"a":{"end":true,"function":{"name":"hello"},"type":"Task"}}}`
	workflow := &fissionv1.Workflow{ObjectMeta: framework.Meta(c.Tenant(t), "orders")}
	workflow.Spec.Raw = []byte(spec)
	c.Create(t, workflow)
	wantText(t, c.AwaitNotReady(t, workflow, lodgev1.ReasonNotServed), "Workflows")
	wantText(t, string(workflow.Spec.Raw), spec)
}

func TestMessageQueueTriggerWithoutATypeSaysSo(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Namespace(t)
	trigger := &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(tenant, "orders")}
	trigger.Spec.Topic = "orders"
	c.Create(t, trigger)
	c.AwaitNotReady(t, trigger, lodgev1.ReasonNotATenant)
	c.Onboard(t, tenant)
	wantText(t, c.AwaitNotReady(t, trigger, lodgev1.ReasonBadQueueSettings), "messageQueueType")
}
