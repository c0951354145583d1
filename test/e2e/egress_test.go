//go:build e2e

package e2e_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// dialer is a function that says whether it can connect to the host:port in its body.
const dialer = `module.exports = ({ request }) => new Promise((resolve) => {
	const { hostname, port } = new URL("tcp://" + request.body);
	const socket = require("net").connect({ host: hostname.replace(/[[\]]/g, ""), port: Number(port), timeout: 3000 });
	const answer = (body) => () => { socket.destroy(); resolve({ status: 200, body }); };
	socket.on("connect", answer("open")).on("timeout", answer("closed")).on("error", answer("closed"));
})`

// The tenant is under Pod Security's baseline level throughout. It dials only Lodge and a pod of this test's.
func TestEgress(t *testing.T) {
	t.Parallel()
	if os.Getenv("E2E_NETWORK_POLICY") == "" {
		t.Skip("needs a cluster that enforces NetworkPolicies")
	}
	c := framework.Shared(t)
	unguarded := &corev1.Pod{ObjectMeta: framework.Meta(c.Namespace(t), "unguarded"), Spec: corev1.PodSpec{
		Containers: []corev1.Container{{Name: "server", Image: c.Images["binary"].Image}},
	}}
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("egress"))}
	c.Create(t, unguarded, plan)
	defer c.Delete(t, plan)
	tenant := c.Tenant(t, func(ns *corev1.Namespace) {
		ns.Labels["pod-security.kubernetes.io/enforce"] = "baseline"
		ns.Annotations[lodgev1.AnnotationPlan] = plan.Name
	})
	path := deploy(t, c, framework.Function(tenant, "dialer", "node"), c.Environment(tenant, "node"), framework.Package(tenant, "dialer", "node", dialer))
	want := func(address, state string) {
		t.Helper()
		request := framework.Request{Tenant: tenant, Method: http.MethodPost, Path: path, Body: address, Header: http.Header{"Content-Type": {"text/plain"}}}
		c.AwaitResponse(t, request, func(r framework.Response) error {
			if r.Text() != state {
				return fmt.Errorf("want %s %s under egress %q", address, state, plan.Spec.Egress)
			}
			return nil
		})
	}
	framework.Await(t, c, unguarded, func(pod *corev1.Pod) error {
		if pod.Status.PodIP == "" {
			return errors.New("no address yet")
		}
		return nil
	})
	elsewhere := net.JoinHostPort(unguarded.Status.PodIP, "8888")
	const router = "router-internal." + framework.LodgeNamespace

	want(elsewhere, "open")
	want(router+":8889", "open")
	want(router+":8080", "closed")

	for _, egress := range []lodgev1.Egress{lodgev1.EgressExternal, lodgev1.EgressClosed} {
		policy := framework.Await(t, c, &networkingv1.NetworkPolicy{ObjectMeta: framework.Meta(tenant, "lodge")}, nil)
		before := policy.Generation
		framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Egress = egress })
		framework.Await(t, c, policy, func(policy *networkingv1.NetworkPolicy) error {
			if policy.Generation == before {
				return errors.New("unchanged")
			}
			return nil
		})
		want(elsewhere, "closed")
		want(router+":8889", "open")
	}

	// Even when closed in, a new pod's fetcher reaches the API server.
	secret := &corev1.Secret{ObjectMeta: framework.Meta(tenant, "key"), StringData: map[string]string{"value": "fetched"}}
	reader := framework.Function(tenant, "reader", "binary", func(fn *fissionv1.Function) {
		fn.Spec.Secrets = []fissionv1.Reference{{Namespace: tenant, Name: secret.Name}}
	})
	code := framework.Package(tenant, "reader", "binary", "cat /secrets/"+tenant+"/key/value")
	c.AwaitBody(t, tenant, deploy(t, c, reader, secret, c.Environment(tenant, "binary"), code), "fetched")
}
