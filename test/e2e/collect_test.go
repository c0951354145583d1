//go:build e2e

package e2e_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/test/framework"
)

func TestContainersOutputOutlivesItsPod(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	const server = `console.log("starting");
		require("http").createServer((_, response) => response.end("ok")).listen(3000, () => console.log("x".repeat(20000)));
		process.on("SIGTERM", () => process.stdout.write("last words\n", () => process.exit()));`
	fn := framework.Function(tenant, "talker", "node", framework.Scaled(fissionv1.ExecutorContainer, 0, 1))
	fn.Spec.Environment, fn.Spec.Package = fissionv1.Reference{}, fissionv1.FunctionPackage{}
	fn.Spec.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{
		Name: "talker", Image: c.Images["node"].Image, Command: []string{"node", "--eval", server}, Ports: []corev1.ContainerPort{{ContainerPort: 3000}},
	}}}
	c.AwaitBody(t, tenant, deploy(t, c, fn), "ok")
	pods := c.Pods(t, tenant, map[string]string{fissionv1.LabelFunctionName: fn.Name})
	if len(pods) != 1 {
		t.Fatalf("%d pods, want 1", len(pods))
	}
	c.Delete(t, fn)
	c.AwaitGone(t, &pods[0])

	want := []string{"starting", strings.Repeat("x", journal.MaxTextBytes), strings.Repeat("x", 20000-journal.MaxTextBytes), "last words"}
	kubeconfig := framework.WriteKubeconfig(t, c.Editor(t, tenant), tenant)
	framework.Eventually(t, func() error {
		var texts []string
		for printed := range strings.Lines(lodge(t, kubeconfig, "logs", "--all", "-o", "json")) {
			var line journal.Line
			if json.Unmarshal([]byte(printed), &line) == nil && line.Kind == journal.Output && line.Pod == pods[0].Name && line.Function == fn.Name {
				texts = append(texts, line.Text)
			}
		}
		if !slices.Equal(texts, want) {
			return fmt.Errorf("the lines are %.40q", texts)
		}
		return nil
	})
}
