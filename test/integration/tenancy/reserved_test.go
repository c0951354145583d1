package tenancy

import (
	"net/http"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/test/framework"
)

func TestOwnNamespace(t *testing.T) {
	c, ctx := framework.Shared(t), t.Context()
	executor := framework.NewClient(t, c.Account(t, framework.ExecutorAccount))
	for _, name := range []string{framework.LodgeNamespace, "kube-system", "kube-public", "kube-node-lease"} {
		t.Run(name, func(t *testing.T) {
			framework.Update(t, c, namespace(name), framework.Managed)
			defer c.Unlabel(t, name)
			// Namespaces are watched in order, so whoever knows this tenant has seen the label.
			later := c.Tenant(t)
			c.Deploy(t, later, "hello", "echo hello")
			c.AwaitBody(t, later, "/hello", "hello")

			fn, route := framework.Function(name, "hello", "binary"), framework.HTTPTrigger(name, "hello", "/hello")
			c.Create(t, fn, route)
			defer c.Delete(t, fn, route)
			wantText(t, c.AwaitNotReady(t, fn, lodgev1.ReasonNotATenant), "can never be a tenant")
			wantText(t, c.AwaitNotReady(t, route, lodgev1.ReasonNotATenant), "can never be a tenant")
			c.AwaitStatus(t, name, "/hello", http.StatusNotFound)
			grants := earlierGrants(name)
			for _, obj := range grants {
				c.AwaitGone(t, obj)
			}
			wantRefusal(t, "bind in "+name, "lodge-executor-bindings", executor.Create(ctx, earlierGrants(name)[0], client.DryRunAll))
		})
	}
}

func TestUpgradeOffboardsOwnNamespace(t *testing.T) {
	c := framework.Shared(t)
	const home = framework.LodgeNamespace
	charts, tenants := policy(home), policy("kube-system")
	framework.Must(t, client.IgnoreNotFound(c.Client.Delete(t.Context(), policy(home))))
	charts.Labels = map[string]string{"app.kubernetes.io/part-of": "lodge", lodgev1.LabelRole: lodgev1.RoleTenant}
	tenants.Labels = map[string]string{lodgev1.LabelRole: lodgev1.RoleTenant}

	c.Lodge.Executors[0].Stop()
	c.Create(t, charts, tenants)
	defer c.Delete(t, charts)
	gone := []client.Object{tenants}
	for _, name := range []string{home, "kube-system"} {
		framework.Update(t, c, namespace(name), framework.Managed)
		defer c.Unlabel(t, name)
		grants := earlierGrants(name)
		c.Create(t, grants...)
		gone = append(gone, grants...)
	}
	c.Lodge.Restart(t, c.Lodge.Executors[0])

	for _, obj := range gone {
		c.AwaitGone(t, obj)
	}
	if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(charts), &networkingv1.NetworkPolicy{}); apierrors.IsNotFound(err) {
		t.Error("offboarding deleted the chart's NetworkPolicy")
	} else {
		framework.Must(t, err)
	}
}

// earlierGrants are what onboarding makes, the executor's binding first.
func earlierGrants(name string) []client.Object {
	grant := func(bindingName, role, accountNamespace string, component rights.Component) *rbacv1.RoleBinding {
		b := binding(name, bindingName)
		b.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role}
		b.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: accountNamespace, Name: string(component)}}
		return b
	}
	grants := []client.Object{
		grant(rights.ExecutorBinding, rights.ExecutorRole, framework.LodgeNamespace, rights.Executor),
		grant(rights.FetcherBinding, rights.FetcherRole, name, rights.Fetcher),
		account(name), framework.TenantOf(name),
	}
	for _, obj := range grants {
		obj.SetLabels(map[string]string{lodgev1.LabelRole: lodgev1.RoleTenant})
	}
	return grants
}
