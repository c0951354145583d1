//go:build e2e

package e2e_test

import (
	"fmt"
	"net"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// Under Pod Security's restricted level, each language builds and runs without root and without a token.
func TestRestrictedTenant(t *testing.T) {
	t.Parallel()
	const token = "/var/run/secrets/kubernetes.io/serviceaccount/token"
	for language, source := range map[string]map[string]string{
		"node": {"index.js": `module.exports = async () => ({ status: 200,
			body: (process.getuid() ? "user" : "root") + (require("fs").existsSync("` + token + `") ? " with a token" : "") })`},
		"python": {"main.py": "import os\ndef main():\n" +
			`    return ("user" if os.getuid() else "root") + (" with a token" if os.path.exists("` + token + `") else "")`},
		"binary": {"build.sh": "set -e; test $(id -u) != 0; test ! -e " + token + "; cp who run.sh", "who": "test $(id -u) != 0 && test ! -e " + token + " && echo user"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("restricted")), Spec: lodgev1.TenantPlanSpec{PodSecurity: "restricted"}}
			c.Create(t, plan)
			defer c.Delete(t, plan)
			tenant := c.Tenant(t, func(ns *corev1.Namespace) {
				ns.Labels["pod-security.kubernetes.io/enforce"] = "restricted"
				ns.Annotations[lodgev1.AnnotationPlan] = plan.Name
			})

			pkg, fn := framework.Package(tenant, "who", language, ""), framework.Function(tenant, "who", language)
			pkg.Spec.Deployment, pkg.Spec.Source = fissionv1.Archive{}, framework.Literal(zipOf(t, source))
			if language == "binary" {
				fn.Spec.Package.FunctionName = "run.sh"
			}
			c.AwaitBody(t, tenant, deploy(t, c, fn, c.Environment(tenant, language), pkg), "user")
		})
	}
}

// fetcher is a function that gets the URL in its body, and answers with the status.
const fetcher = `module.exports = async ({ request }) => ({ status: 200,
	body: await fetch(request.body, { signal: AbortSignal.timeout(3000) }).then((r) => String(r.status), () => "unreachable") })`

func TestTenantsReachOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	caller, neighbour := c.Tenant(t), c.Tenant(t)
	// TestSharedSpares has the same for shared pods.
	ownPod := func(fn *fissionv1.Function) { fn.Annotations = map[string]string{lodgev1.AnnotationOwnPod: "true"} }
	path := deploy(t, c, framework.Function(caller, "fetcher", "node", ownPod), c.Environment(caller, "node"), framework.Package(caller, "fetcher", "node", fetcher))
	pods := map[string]string{}
	for _, tenant := range []string{caller, neighbour} {
		target := deploy(t, c, framework.Function(tenant, "target", "binary", ownPod), c.Environment(tenant, "binary"), framework.Package(tenant, "target", "binary", "echo here"))
		c.AwaitBody(t, tenant, target, "here")
		framework.Eventually(t, func() error {
			for _, pod := range c.Pods(t, tenant, map[string]string{fissionv1.LabelFunctionName: "target"}) {
				if pod.Status.PodIP != "" {
					pods[tenant] = "http://" + net.JoinHostPort(pod.Status.PodIP, "8888")
					return nil
				}
			}
			return fmt.Errorf("no pod in %s has the function's label and an address", tenant)
		})
	}
	want := func(t *testing.T, url, outcome string) {
		t.Helper()
		request := framework.Request{Tenant: caller, Method: "POST", Path: path, Body: url, Header: map[string][]string{"Content-Type": {"text/plain"}}}
		c.AwaitResponse(t, request, func(r framework.Response) error {
			if r.Text() != outcome {
				return fmt.Errorf("want %s from %s", outcome, url)
			}
			return nil
		})
	}

	t.Run("through the router", func(t *testing.T) {
		const internal = "http://router-internal." + framework.LodgeNamespace + ":8889/fission-function/"
		want(t, internal+caller+"/target", "200")
		want(t, internal+neighbour+"/target", "403")
	})
	t.Run("directly", func(t *testing.T) {
		if os.Getenv("E2E_NETWORK_POLICY") == "" {
			t.Skip("needs a cluster that enforces NetworkPolicies")
		}
		want(t, pods[caller], "200")
		want(t, pods[neighbour], "unreachable")
		c.AwaitBody(t, neighbour, "/"+neighbour+"/target", "here")
	})
}
