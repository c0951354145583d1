//go:build e2e

package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

const crasher = `module.exports = async ({ request }) => {
	if (request.query.end) console.log("last words");
	if (request.query.end === "exit") process.exit(3);
	if (request.query.end === "memory") Buffer.alloc(512 << 20, 1);
	return { status: 200, body: "alive" };
}`

func memory(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount)}
}

func TestCrashTrace(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		executor fissionv1.ExecutorType
		end      string
		want     []string
	}{
		"exit in a pool":       {fissionv1.ExecutorPool, "exit", []string{"code 3", "last words"}},
		"exit in a Deployment": {fissionv1.ExecutorDeployment, "exit", []string{"code 3", "last words"}},
		"out of memory":        {fissionv1.ExecutorPool, "memory", []string{"code 137", "OOMKilled", "last words"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			tenant := c.Tenant(t)
			env := c.Environment(tenant, "node", func(env *fissionv1.Environment) { env.Spec.Resources.Limits = memory("128Mi") })
			fn := framework.Function(tenant, "crasher", "node", framework.Scaled(tt.executor, 0, 1))
			path := deploy(t, c, fn, env, framework.Package(tenant, fn.Name, "node", crasher))
			c.AwaitBody(t, tenant, path, "alive")

			got := c.Get(t, tenant, path+"?end="+tt.end)
			if tt.end == "memory" && got.Text() == "alive" {
				t.Skip("needs a node that enforces memory limits")
			}
			if got.Status != http.StatusBadGateway {
				t.Errorf("the call that crashed got %s, want 502", got)
			}
			incident, event := c.AwaitIncident(t, fn, lodgev1.ReasonCrashed)

			// The trace outlasts the recovery.
			c.AwaitBody(t, tenant, path, "alive")
			c.AwaitReady(t, fn)
			if fn.Status.LastIncident == nil {
				t.Error("the incident went with the next answer")
			}
			logs := lodge(t, framework.WriteKubeconfig(t, c.Editor(t, tenant), tenant), "logs", fn.Name)
			for where, text := range map[string]string{"status": incident.Message, "the Event": event.Message, "lodge logs": logs} {
				for _, want := range tt.want {
					if !strings.Contains(text, want) {
						t.Errorf("%s lacks %q:\n%s", where, want, text)
					}
				}
			}
		})
	}
}
