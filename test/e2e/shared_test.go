//go:build e2e

package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/test/framework"
)

// explorer tries what its body names: a file, a URL, or a host:port.
const explorer = `const fs = require("fs"), net = require("net");
module.exports = async ({ request: { body } }) => ({ status: 200, body:
	body.startsWith("/") ? (fs.existsSync(body) ? fs.readFileSync(body, "utf8") : "missing") :
	body.startsWith("http:") ? await fetch(body).then((r) => String(r.status)) :
	await new Promise((resolve) => {
		const { hostname, port } = new URL("tcp://" + body);
		const socket = net.connect({ host: hostname.replace(/[[\]]/g, ""), port: Number(port), timeout: 2000 });
		const answer = (state) => () => { socket.destroy(); resolve(state); };
		socket.on("connect", answer("open")).on("timeout", answer("closed")).on("error", answer("closed"));
	}) })`

// Egress is at first Open, the most that a plan allows. The test dials only Lodge, the cluster's API server and its own pods.
func TestSharedSpares(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	sharing := c.Share(t, lodgev1.TenantPlanSpec{PodSecurity: "restricted"})
	paths := map[string]string{}
	newTenant := func() string {
		name := sharing.Tenant(t, "node")
		fn := framework.Function(name, "explorer", "node", func(fn *fissionv1.Function) {
			fn.Spec.Secrets, fn.Spec.RequestsPerPod = []fissionv1.Reference{{Namespace: name, Name: "key"}}, 10
		})
		secret := &corev1.Secret{ObjectMeta: framework.Meta(name, "key"), StringData: map[string]string{"value": name}}
		paths[name] = deploy(t, c, fn, secret, framework.Package(name, "explorer", "node", explorer))
		return name
	}
	tenant, neighbour := newTenant(), newTenant()
	want := func(from, target, outcome string) {
		t.Helper()
		request := framework.Request{Tenant: from, Method: http.MethodPost, Path: paths[from], Body: target, Header: http.Header{"Content-Type": {"text/plain"}}}
		c.AwaitResponse(t, request, func(r framework.Response) error {
			if r.Text() != outcome {
				return fmt.Errorf("want %s from %s", outcome, target)
			}
			return nil
		})
	}
	want(tenant, "/secrets/"+tenant+"/key/value", tenant)
	want(neighbour, "/secrets/"+neighbour+"/key/value", neighbour)
	own, other := c.AwaitBorrowed(t, tenant, 1)[0], c.AwaitBorrowed(t, neighbour, 1)[0]
	if own.UID == other.UID || len(c.Pods(t, tenant, nil)) > 0 {
		t.Fatalf("the tenants have the pods %s and %s, and one has %d of its own", own.Name, other.Name, len(c.Pods(t, tenant, nil)))
	}
	want(tenant, "/var/run/secrets/kubernetes.io/serviceaccount/token", "missing")

	const router = "router-internal." + framework.LodgeNamespace
	target := deploy(t, c, framework.Function(tenant, "target", "node"), framework.Package(tenant, "target", "node", `module.exports = () => ({ status: 204 })`))
	c.AwaitStatus(t, tenant, target, http.StatusNoContent)
	want(tenant, "http://"+router+":8889/fission-function/"+tenant+"/target", "204")
	want(neighbour, "http://"+router+":8889/fission-function/"+tenant+"/target", "403")

	if os.Getenv("E2E_NETWORK_POLICY") == "" {
		t.Skip("the rest needs a cluster that enforces NetworkPolicies")
	}
	framework.Await(t, c, &other, func(pod *corev1.Pod) error {
		if pod.Status.PodIP == "" {
			return fmt.Errorf("no address yet")
		}
		return nil
	})
	want(tenant, router+":8889", "open")
	want(tenant, router+":8080", "closed")
	want(tenant, net.JoinHostPort(other.Status.PodIP, "8888"), "closed")
	want(tenant, net.JoinHostPort(other.Status.PodIP, "8000"), "closed")

	// A pod is not used again under other terms, and its successor has the new ones from its start.
	const apiServer = "kubernetes.default:443"
	want(tenant, apiServer, "open")
	framework.Update(t, c, sharing.Plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Egress = lodgev1.EgressClosed })
	c.AwaitGone(t, &own)
	c.AwaitGone(t, &other)
	// The plan's status is written late, and may still count the spares of the old terms.
	framework.Await(t, c, sharing.Plan, func(plan *lodgev1.TenantPlan) error {
		var ready int32
		for _, pod := range c.Pods(t, framework.SharedNamespace, map[string]string{lodgev1.LabelEgress: string(lodgev1.EgressClosed)}) {
			if pod.Annotations["lodge.dev/shared-plan"] == plan.Name && cluster.PodReady(&pod) {
				ready++
			}
		}
		if pools := plan.Status.SharedPools; len(pools) == 0 || ready < pools[0].Target {
			return fmt.Errorf("%d spares are ready under the new terms, and the pools are %+v", ready, pools)
		}
		return nil
	})
	// A function that was busy at the change has not waited for those spares, so only a newcomer is sure to take one.
	newcomer := newTenant()
	want(neighbour, router+":8889", "open")
	want(newcomer, router+":8889", "open")
	c.AwaitBorrowed(t, newcomer, 1)
	want(newcomer, apiServer, "closed")
}
