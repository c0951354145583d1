package domains_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/domain"
	"lodge.dev/lodge/test/framework"
)

const (
	issued = `{"notAfter":"2999-01-01T00:00:00Z","conditions":[{"type":"Ready","status":"True","reason":"Ready"}]}`
	failed = `{"conditions":[{"type":"Ready","status":"False","reason":"DoesNotExist"},{"type":"Issuing","status":"False","reason":"Failed","message":"CAA forbids it"}]}`
)

// only waits until a tenant has one object of a kind, and returns its name.
func (p *platform) only(t *testing.T, tenant, apiVersion, kind string) string {
	t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(foreign(apiVersion, kind+"List", "").GroupVersionKind())
	framework.Eventually(t, func() error {
		if err := p.Client.List(t.Context(), list, client.MatchingLabels{lodgev1.LabelTenant: tenant}); err != nil || len(list.Items) != 1 {
			return fmt.Errorf("the tenant has %d of kind %s: %w", len(list.Items), kind, err)
		}
		return nil
	})
	return list.Items[0].GetName()
}

func (p *platform) ingressOf(t *testing.T, tenant string) *networkingv1.Ingress {
	t.Helper()
	name := p.only(t, tenant, "networking.k8s.io/v1", "Ingress")
	return framework.Await(t, p.Cluster, &networkingv1.Ingress{ObjectMeta: framework.Meta(framework.LodgeNamespace, name)}, nil)
}

func TestThroughTraefik(t *testing.T) {
	framework.NeedsProgram(t, "traefik")
	const host, issuer = "www.shop.example", "cert-manager.io/cluster-issuer"
	p := start(t, withKinds(t), domain.Policy{Expose: domain.Ingress, Class: traefikClass, Annotations: map[string]string{issuer: "acme"}})
	// On the shared host, the older tenant would get the calls.
	p.serving(t, "a")
	tenant := p.serving(t, "b")
	framework.Update(t, p.Cluster, framework.HTTPTrigger(tenant, "fn", ""), func(trigger *fissionv1.HTTPTrigger) { trigger.Spec.Host = host })
	proof := p.claim(t, tenant, host)
	p.publish(t, proof)
	p.await(t, tenant, host, lodgev1.ReasonAwaitingIngress, "address")
	ingress := p.ingressOf(t, tenant)
	if ingress.Annotations[issuer] != "acme" || !cmp.Equal(ingress.Spec.TLS[0].Hosts, []string{host}) {
		t.Fatalf("cert-manager would not act on %+v", ingress)
	}
	secret := ingress.Spec.TLS[0].SecretName

	edge := startTraefik(t, p.Cluster)
	state := p.await(t, tenant, host, lodgev1.ReasonAwaitingDNS, "no such record")
	p.dns.Set(t, "A", host, "192.0.2.7")
	p.await(t, tenant, host, lodgev1.ReasonAwaitingDNS, "it leads to 192.0.2.7")
	p.publish(t, state.Records[1])
	p.await(t, tenant, host, lodgev1.ReasonAwaitingCertificate, "no certificate has been requested")
	p.AwaitResponse(t, framework.Request{BaseURL: "http://" + edge.plain, Host: host, Path: "/fn"}, answers(tenant))

	requested := p.request(t, secret, host)
	p.setStatus(t, requested, failed)
	p.await(t, tenant, host, lodgev1.ReasonAwaitingCertificate, "CAA forbids it")
	wantText(t, p.lodge(t, 1, "domain", "wait", host, "-n", tenant, "--timeout", "2s"), "timed out", "CAA forbids it")
	wantText(t, p.lodge(t, 0, "doctor", tenant), "AwaitingCertificate", "CAA forbids it")
	trusting := issue(t, p.Cluster, secret, host)
	p.setStatus(t, requested, issued)
	wantText(t, p.lodge(t, 0, "domain", "wait", host, "-n", tenant), "is ready at https://"+host)
	overTLS := framework.Request{BaseURL: "https://" + edge.secure, Host: host, Path: "/fn"}
	trusting.AwaitResponse(t, overTLS, answers(tenant))

	t.Run("a trigger's Ingress stands beside it", func(t *testing.T) {
		trigger := framework.HTTPTrigger(tenant, "side", "/side", func(trigger *fissionv1.HTTPTrigger) {
			trigger.Spec.FunctionReference.Name, trigger.Spec.CreateIngress, trigger.Spec.Host = "fn", true, host
		})
		p.Create(t, trigger)
		p.AwaitCondition(t, trigger, lodgev1.ConditionIngress, "True", "")
		trusting.AwaitResponse(t, framework.Request{BaseURL: overTLS.BaseURL, Host: host, Path: "/side"}, answers(tenant))
		framework.Update(t, p.Cluster, trigger, func(trigger *fissionv1.HTTPTrigger) { trigger.Spec.IngressConfig.TLS = secret })
		p.AwaitCondition(t, trigger, lodgev1.ConditionIngress, "False", lodgev1.ReasonIngressNotAllowed)
		if now := p.ingressOf(t, tenant); now.UID != ingress.UID {
			t.Error("the host's Ingress was replaced")
		}
	})

	t.Run("a restart asks and writes nothing", func(t *testing.T) {
		asked, before := p.dns.Asked(host)+p.dns.Asked(proof.Name), p.ingressOf(t, tenant)
		p.Lodge.Restart(t, p.Lodge.Executors[0])
		p.claim(t, tenant, "other.example")
		p.await(t, tenant, "other.example", lodgev1.ReasonAwaitingProof, "no such record")
		p.await(t, tenant, host, lodgev1.ReasonHostReady, "")
		if more := p.dns.Asked(host) + p.dns.Asked(proof.Name) - asked; more > 0 || p.ingressOf(t, tenant).ResourceVersion != before.ResourceVersion {
			t.Errorf("a host that is ready cost %d lookups, or a write", more)
		}
	})

	t.Run("it is repaired", func(t *testing.T) {
		want := ingress.Spec.DeepCopy()
		same := func(got *networkingv1.Ingress) error {
			if diff := cmp.Diff(*want, got.Spec); diff != "" {
				return fmt.Errorf("the Ingress differs:\n%s", diff)
			}
			return nil
		}
		framework.Update(t, p.Cluster, ingress, func(ingress *networkingv1.Ingress) {
			ingress.Spec.Rules = append(ingress.Spec.Rules, networkingv1.IngressRule{Host: "more.example"})
		})
		framework.Await(t, p.Cluster, ingress, same)
		p.Delete(t, ingress)
		framework.Await(t, p.Cluster, ingress, same)
		trusting.AwaitResponse(t, overTLS, answers(tenant))
		p.await(t, tenant, host, lodgev1.ReasonHostReady, "")
	})

	p.setStatus(t, requested, `{"notAfter":"2020-01-01T00:00:00Z"}`)
	p.await(t, tenant, host, lodgev1.ReasonAwaitingCertificate, "expired")
	p.lodge(t, 0, "domain", "remove", host, "-n", tenant)
	p.AwaitGone(t, ingress)
	p.AwaitResponse(t, framework.Request{BaseURL: "http://" + edge.plain, Host: host, Path: "/fn"}, answers("404 page not found"))
}

func TestHTTPRoute(t *testing.T) {
	const host, target = "api.shop.example", "edge.platform.example"
	p := start(t, withKinds(t), domain.Policy{
		Expose: domain.HTTPRoute, Targets: []string{target}, Annotations: map[string]string{"old": "x"},
		ParentRefs: []map[string]any{{"name": "edge", "namespace": "gateways", "port": 443.0}},
	})
	tenant := p.Tenant(t)
	wantText(t, p.lodge(t, 1, "domain", "add", target, "-n", tenant), "belongs to the platform")
	p.grant(t, tenant, host)
	state := p.await(t, tenant, host, lodgev1.ReasonAwaitingIngress, "has not accepted")
	route := framework.Await(t, p.Cluster, httpRoute(p.only(t, tenant, "gateway.networking.k8s.io/v1", "HTTPRoute")), nil)
	const want = "map[hostnames:[api.shop.example] parentRefs:[map[name:edge namespace:gateways port:443]] rules:[map[backendRefs:[map[name:router port:80]]]]]"
	if got := fmt.Sprint(route.Object["spec"]); got != want {
		t.Errorf("the route is %s, want %s", got, want)
	}

	p.setStatus(t, route, `{"parents":[{"conditions":[{"type":"Accepted","status":"False","reason":"NoMatchingListenerHostname"}]}]}`)
	p.await(t, tenant, host, lodgev1.ReasonAwaitingIngress, "NoMatchingListenerHostname")
	p.setStatus(t, route, `{"parents":[{"conditions":[{"type":"Accepted","status":"True","reason":"Accepted"}]}]}`)
	p.dns.Set(t, "A", target, "192.0.2.1")
	p.publish(t, state.Records[0])
	p.await(t, tenant, host, lodgev1.ReasonAwaitingCertificate, "")
	p.setStatus(t, p.request(t, route.GetAnnotations()[lodgev1.AnnotationTLSSecret], host), issued)
	p.await(t, tenant, host, lodgev1.ReasonHostReady, "")

	p.policy.Annotations = nil
	p.Lodge.Restart(t, p.Lodge.Executors[0])
	framework.Await(t, p.Cluster, route, func(route *unstructured.Unstructured) error {
		if _, has := route.GetAnnotations()["old"]; has {
			return fmt.Errorf("it still has %v", route.GetAnnotations())
		}
		return nil
	})

	p.policy = domain.Policy{Expose: domain.Ingress, NoTLS: true}
	p.Lodge.Restart(t, p.Lodge.Executors[0])
	p.AwaitGone(t, route)
	ingress := p.ingressOf(t, tenant)
	p.setStatus(t, ingress, `{"loadBalancer":{"ingress":[{"hostname":"`+target+`"}]}}`)
	if state := p.await(t, tenant, host, lodgev1.ReasonHostReady, ""); len(ingress.Spec.TLS) > 0 {
		t.Errorf("without TLS, %+v has %+v", state, ingress.Spec.TLS)
	}
	p.Unlabel(t, tenant)
	p.AwaitGone(t, ingress)
}

func TestKindsThatAreNotInstalled(t *testing.T) {
	const host = "early.example"
	p := start(t, framework.NewCluster(t), domain.Policy{Expose: domain.Ingress})
	tenant := p.Tenant(t)
	p.grant(t, tenant, host)
	ingress := p.ingressOf(t, tenant)
	p.setStatus(t, ingress, `{"loadBalancer":{"ingress":[{"ip":"192.0.2.1"}]}}`)
	p.dns.Set(t, "A", host, "192.0.2.1")
	p.await(t, tenant, host, lodgev1.ReasonAwaitingCertificate, "")
	wantText(t, p.Lodge.Logs("is it installed?"), "certificates.cert-manager.io")
	p.Delete(t, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)})
	p.AwaitGone(t, ingress)

	p.policy = domain.Policy{Expose: domain.HTTPRoute, Targets: []string{"192.0.2.1"}, ParentRefs: []map[string]any{{"name": "edge"}}}
	p.Lodge.Restart(t, p.Lodge.Executors[0])
	tenant = p.Tenant(t)
	p.grant(t, tenant, host)
	p.await(t, tenant, host, lodgev1.ReasonIngressRefused, "operator")
}
