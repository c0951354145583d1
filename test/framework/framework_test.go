package framework_test

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.MainWithLodge(m, framework.Options{}) }

func TestEditorIsConfined(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	own, other := c.Tenant(t), c.Namespace(t)
	editor := framework.NewClient(t, c.Editor(t, own))

	framework.Must(t, editor.Create(t.Context(), framework.Function(own, "hello", "binary")))
	if err := editor.Create(t.Context(), framework.Function(other, "hello", "binary")); !apierrors.IsForbidden(err) {
		t.Errorf("create in another namespace: got %v, want Forbidden", err)
	}
}

func TestServersRestart(t *testing.T) {
	c := framework.Shared(t)
	for _, server := range c.Lodge.Servers() {
		server.Stop()
		if server.Ready(t.Context()) == nil {
			t.Errorf("%s is ready though it was stopped", server.Name)
		}
		c.Lodge.Restart(t, server)
	}
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
}
