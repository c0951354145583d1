package tenancy

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/test/framework"
)

// withhold takes one right out of the shipped ClusterRole, until giveBack or the end of the test.
func withhold(t *testing.T, c *framework.Cluster, component rights.Component, name string) (giveBack func()) {
	t.Helper()
	all := rights.All()
	i := slices.IndexFunc(all, func(r rights.Right) bool {
		return r.Component == component && r.Scope != rights.Shared && r.String() == name
	})
	if i < 0 {
		t.Fatalf("%s is no right of %s", name, component)
	}
	right := all[i]
	home := framework.LodgeNamespace
	if component == rights.Fetcher {
		home = "default"
	}
	c.AwaitReady(t, framework.TenantOf("default"))
	framework.Eventually(t, func() error { return unless(allowed(t, c, home, right, "default"), "%s is not granted", right) })

	role := &rbacv1.ClusterRole{ObjectMeta: framework.Meta("", right.Role)}
	shipped := framework.Await(t, c, role, nil).Rules
	framework.Update(t, c, role, func(role *rbacv1.ClusterRole) {
		role.Rules = nil
		for _, other := range all {
			if other.Role == right.Role && other != right {
				rule := rbacv1.PolicyRule{Verbs: []string{other.Verb}, APIGroups: []string{other.Group}, Resources: []string{other.Resource}}
				if other.Name != "" {
					rule.ResourceNames = []string{other.Name}
				}
				role.Rules = append(role.Rules, rule)
			}
		}
	})
	giveBack = sync.OnceFunc(func() {
		role.Rules, role.ResourceVersion = shipped, ""
		framework.Must(t, c.Client.Update(context.Background(), role))
	})
	t.Cleanup(giveBack)
	framework.Eventually(t, func() error { return unless(!allowed(t, c, home, right, "default"), "%s is still granted", right) })
	return giveBack
}

func TestTenantNamesEachMissingRight(t *testing.T) {
	c := framework.Shared(t)
	for _, link := range []struct {
		component rights.Component
		right     string
	}{
		{rights.Executor, "create rolebindings.rbac.authorization.k8s.io"},
		{rights.Executor, "bind clusterroles.rbac.authorization.k8s.io lodge-tenant-executor"},
		{rights.Executor, "bind clusterroles.rbac.authorization.k8s.io lodge-fetcher"},
		{rights.Executor, "create serviceaccounts"},
		{rights.Executor, "create networkpolicies.networking.k8s.io"},
		{rights.Executor, "create localsubjectaccessreviews.authorization.k8s.io"},
		{rights.Fetcher, "get secrets"},
	} {
		t.Run(link.right, func(t *testing.T) {
			giveBack := withhold(t, c, link.component, link.right)
			if link.right == "bind clusterroles.rbac.authorization.k8s.io lodge-fetcher" {
				// Kubernetes also lets it grant rights that it holds itself.
				withhold(t, c, rights.Executor, "get secrets")
			}
			tenant := c.Namespace(t, framework.Managed)
			want := string(link.component) + " lacks the right to " + link.right
			wantText(t, c.AwaitNotReady(t, framework.TenantOf(tenant), lodgev1.ReasonMissingRight), want)
			awaitEvent(t, c, tenant, lodgev1.ReasonMissingRight, want)

			giveBack()
			c.AwaitReady(t, framework.TenantOf(tenant))
		})
	}
}

func TestEventNamesTheRightToMakeATenant(t *testing.T) {
	c := framework.Shared(t)
	giveBack := withhold(t, c, rights.Executor, "create tenants.lodge.dev")
	tenant := c.Namespace(t, framework.Managed)
	awaitEvent(t, c, tenant, lodgev1.ReasonMissingRight, "create tenants.lodge.dev")
	giveBack()
	c.AwaitReady(t, framework.TenantOf(tenant))
}

func TestServerThatCannotWatchNamespacesSaysSo(t *testing.T) {
	c := framework.Shared(t)
	for component, server := range map[rights.Component]*stack.Server{rights.Executor: c.Lodge.Executors[0], rights.Router: c.Lodge.Routers[0]} {
		for _, right := range []string{"list namespaces", "watch namespaces"} {
			t.Run(server.Name+" "+right, func(t *testing.T) {
				giveBack := withhold(t, c, component, right)
				server.Stop()
				framework.Must(t, server.Start())
				framework.Eventually(t, func() error {
					log := c.Lodge.Logs("component=" + server.Name)
					return unless(strings.Contains(log, "missing right: "+right), "the log does not name the right")
				})
				if server.Ready(t.Context()) == nil {
					t.Error("it is ready")
				}
				giveBack()
				framework.Eventually(t, func() error { return server.Ready(t.Context()) })
			})
		}
	}
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
}
