package console_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/test/framework"
)

// TestKeysRotate follows the manual's procedure. It restarts the shared servers, so it is not parallel.
func TestKeysRotate(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	api := c.API(t, tenant, manage.Deploy)
	c.Deploy(t, tenant, "pooled", "echo pooled")
	c.Deploy(t, tenant, "steady", "echo steady", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	serves := func(names ...string) {
		t.Helper()
		for _, name := range names {
			c.AwaitBody(t, tenant, "/"+name, name)
		}
	}
	empty := func(name string) {
		framework.Update(t, c, &corev1.Secret{ObjectMeta: framework.Meta(framework.LodgeNamespace, name)}, func(secret *corev1.Secret) { secret.Data = nil })
		c.Lodge.Restart(t, c.Lodge.Executors[0])
	}
	serves("pooled", "steady")
	before := c.Pods(t, tenant, nil)

	empty(mesh.SharedSecret)
	for _, router := range c.Lodge.Routers {
		c.Lodge.Restart(t, router)
	}
	c.Lodge.Restart(t, c.Lodge.Storage)
	c.HTTP.CloseIdleConnections()
	c.Deploy(t, tenant, "later", "echo later")
	serves("pooled", "steady", "later")
	for _, pod := range before {
		if pod.Labels[fissionv1.LabelFunctionName] != "" && framework.Await(t, c, &pod, nil).DeletionTimestamp != nil {
			t.Errorf("a new mesh key replaced pod %s", pod.Name)
		}
	}

	empty(mesh.SigningSecret)
	framework.Eventually(t, func() error {
		for _, pod := range c.Pods(t, tenant, nil) {
			for _, old := range before {
				if pod.UID == old.UID && pod.DeletionTimestamp == nil {
					return fmt.Errorf("pod %s, which trusts the old key, stays", pod.Name)
				}
			}
		}
		return nil
	})
	serves("pooled", "steady", "later")
	framework.Eventually(t, func() error {
		_, err := manage.Call(t.Context(), api, &manage.GetTenant{InTenant: manage.InTenant{Tenant: tenant}})
		return err
	})
}
