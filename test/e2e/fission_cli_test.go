//go:build e2e

package e2e_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/test/fissioncli"
	"lodge.dev/lodge/test/framework"
)

// TestFissionCLI gives the CLI nothing but a kubeconfig, so it makes its own port-forwards.
func TestFissionCLI(t *testing.T) {
	t.Parallel()
	fissioncli.Program(t)
	c := framework.Shared(t)
	target := fissioncli.Target{Cluster: c, Env: []string{"KUBECONFIG=" + c.Kubeconfig}}

	router := framework.Await(t, c, &appsv1.Deployment{ObjectMeta: framework.Meta(framework.LodgeNamespace, "router")}, nil)
	for _, variable := range router.Spec.Template.Spec.Containers[0].Env {
		if variable.Name == "AUTH_PASSWORD" && variable.ValueFrom != nil {
			login := framework.Await(t, c, &corev1.Secret{ObjectMeta: framework.Meta(router.Namespace, variable.ValueFrom.SecretKeyRef.Name)}, nil)
			target.Username, target.Password = string(login.Data["username"]), string(login.Data["password"])
		}
	}
	fissioncli.Run(t, target)
}
