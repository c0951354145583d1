//go:build e2e

package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestStuckCreating(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	env := c.Environment(tenant, "node", func(env *fissionv1.Environment) {
		env.Spec.Runtime.PodSpec = &corev1.PodSpec{Volumes: []corev1.Volume{
			{Name: "late", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "late"}}},
		}}
		// A kubelet sets up only the volumes that a container mounts.
		env.Spec.Runtime.Container = &corev1.Container{VolumeMounts: []corev1.VolumeMount{{Name: "late", MountPath: "/late"}}}
	})
	fn := framework.Function(tenant, "hello", "node")
	path := deploy(t, c, fn, env, framework.Package(tenant, "hello", "node", `module.exports = async () => ({ status: 200, body: "hello" });`))

	c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: path}, func(r framework.Response) error {
		if r.Reason() != lodgev1.ReasonSecretNotFound {
			return fmt.Errorf("want reason %s", lodgev1.ReasonSecretNotFound)
		}
		return nil
	})
	for _, message := range []string{c.AwaitNotReady(t, env, lodgev1.ReasonSecretNotFound), c.AwaitNotReady(t, fn, lodgev1.ReasonSecretNotFound)} {
		if !strings.Contains(message, `secret "late" not found`) {
			t.Errorf("%q does not name the Secret", message)
		}
	}

	c.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "late")})
	c.AwaitBody(t, tenant, path, "hello")
	c.AwaitReady(t, env, fn)
}
