package framework

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

// ConsoleURL returns the origin of the management API. It needs [Options.Console].
func (c *Cluster) ConsoleURL() string { return c.Lodge.Console.URL(stack.Public) }

// PagesURL returns the origin of the console's pages. Only a browser resolves its host, which stands for that of [Cluster.ConsoleURL].
func (c *Cluster) PagesURL() string { return c.Lodge.PagesURL() }

// Token returns the secret of a new token. An operator's has no tenant.
func (c *Cluster) Token(t testing.TB, tenant string, role manage.Role) string {
	t.Helper()
	owner := account.Owner{Tenant: tenant}
	if tenant != "" {
		owner.UID = string(Await(t, c, &corev1.Namespace{ObjectMeta: Meta("", tenant)}, nil).UID)
	}
	// Storage takes a call from the loopback address for the operator's.
	accounts := account.Client{URL: c.StorageURL, HTTP: c.HTTP}
	issued, err := accounts.Issue(t.Context(), owner, account.Order{TokenSpec: manage.TokenSpec{Name: Unique(string(role)), Role: role}})
	Must(t, err)
	return issued.Secret
}

// API returns a client of the management API with a new token.
func (c *Cluster) API(t testing.TB, tenant string, role manage.Role) manage.Client {
	t.Helper()
	return manage.Client{URL: c.ConsoleURL(), Token: c.Token(t, tenant, role)}
}
