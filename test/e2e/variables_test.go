//go:build e2e

package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// TestVariables has one spec give the same values by way of an order, and by way of a real kubelet.
func TestVariables(t *testing.T) {
	t.Parallel()
	const (
		variables = `envFrom: [{prefix: DB_, secretRef: {name: db}}], env: [{name: URL, value: "pg://$(DB_PASSWORD)/$$(DB_PASSWORD)"}]`
		files     = `secrets: [{name: db, mountPath: db}]`
		answer    = `[process.env.URL, process.env.LODGE_FUNCTION, require("fs").readFileSync("/secrets/db/PASSWORD")].join(" ")`
	)
	c := framework.Shared(t)
	tenant := c.Namespace(t)
	c.Onboard(t, tenant)
	secret := &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db"), Data: map[string][]byte{"PASSWORD": []byte("hunter2")}}
	c.Create(t, secret, c.Environment(tenant, "node"))
	function := func(name, spec string) *fissionv1.Function {
		fn := framework.Function(tenant, name, "node")
		framework.Must(t, yaml.UnmarshalStrict([]byte("{"+files+", "+spec+"}"), &fn.Spec))
		return fn
	}
	code := func(name string) client.Object {
		return framework.Package(tenant, name, "node", `const body = `+answer+`; module.exports = async () => ({ status: 200, body });`)
	}

	sized := function("sized", variables+", resources: {limits: {memory: 200Mi}}")
	sized.Annotations = map[string]string{lodgev1.AnnotationOwnPod: "true"}
	container := function("container", `env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: PASSWORD}}},
		{name: URL, value: "pg://$(DB_PASSWORD)/$$(DB_PASSWORD)"}]`)
	framework.Scaled(fissionv1.ExecutorContainer, 0, 1)(container)
	container.Spec.Environment, container.Spec.Package = fissionv1.Reference{}, fissionv1.FunctionPackage{}
	container.Spec.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{
		Name: "container", Image: c.Images["node"].Image, Ports: []corev1.ContainerPort{{ContainerPort: 3000}},
		Command: []string{"node", "--eval", `const body = ` + answer + `;
			require("http").createServer((_, response) => response.end(body)).listen(3000); process.on("SIGTERM", () => process.exit());`},
	}}}
	paths := map[string]string{
		"pooled":    deploy(t, c, function("pooled", variables), code("pooled")),
		"sized":     deploy(t, c, sized, code("sized")),
		"container": deploy(t, c, container),
	}
	awaitAll := func(password string) {
		for name, path := range paths {
			c.AwaitBody(t, tenant, path, fmt.Sprintf("pg://%s/$(DB_PASSWORD) %s %[1]s", password, name))
		}
	}

	awaitAll("hunter2")
	pods := corev1.PodList{Items: c.OwnAndBorrowed(t, tenant, nil)}
	if strings.Contains(pods.String(), "hunter2") {
		t.Error("a pod's spec shows the password")
	}
	framework.Update(t, c, secret, func(s *corev1.Secret) { s.Data["PASSWORD"] = []byte("new") })
	awaitAll("new")
}
