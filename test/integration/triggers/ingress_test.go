package triggers_test

import (
	"fmt"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func exposed(tenant, name string, config fissionv1.IngressConfig) *fissionv1.HTTPTrigger {
	return framework.HTTPTrigger(tenant, name, "/"+name, func(route *fissionv1.HTTPTrigger) {
		route.Spec.CreateIngress, route.Spec.IngressConfig = true, config
	})
}

func ingressOf(route *fissionv1.HTTPTrigger) *networkingv1.Ingress {
	return &networkingv1.Ingress{ObjectMeta: framework.Meta(framework.LodgeNamespace, "trigger."+route.Namespace+"."+route.Name)}
}

func awaitIngress(t *testing.T, c *framework.Cluster, route *fissionv1.HTTPTrigger, hostAndPath string) *networkingv1.Ingress {
	t.Helper()
	c.AwaitCondition(t, route, lodgev1.ConditionIngress, metav1.ConditionTrue, lodgev1.ReasonIngressCreated)
	return framework.Await(t, c, ingressOf(route), func(got *networkingv1.Ingress) error {
		rule := got.Spec.Rules[0]
		path := rule.HTTP.Paths[0]
		if rule.Host+path.Path != hostAndPath || path.Backend.Service.Name != "router" || *got.Spec.IngressClassName != "public" {
			return fmt.Errorf("spec is %v, want %s", &got.Spec, hostAndPath)
		}
		return nil
	})
}

func TestIngressFollowsItsTrigger(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, neighbour := c.Tenant(t), c.Tenant(t)
	route := exposed(tenant, "web", fissionv1.IngressConfig{Host: "*", Path: "/web", Annotations: map[string]string{allowedAnnotation: "8m"}})
	namesake := exposed(neighbour, "web", fissionv1.IngressConfig{})
	c.Create(t, route, namesake)
	awaitIngress(t, c, namesake, neighbour+".localhost/web")
	ingress := awaitIngress(t, c, route, tenant+".localhost/web")
	if ingress.Annotations[allowedAnnotation] != "8m" || ingress.Labels["triggerNamespace"] != tenant {
		t.Errorf("metadata is %v, %v", ingress.Annotations, ingress.Labels)
	}

	framework.Update(t, c, ingress, func(got *networkingv1.Ingress) { got.Spec.Rules[0].Host = "drift.example" })
	awaitIngress(t, c, route, tenant+".localhost/web")
	c.Delete(t, ingress)
	awaitIngress(t, c, route, tenant+".localhost/web")

	framework.Update(t, c, route, func(got *fissionv1.HTTPTrigger) {
		got.Spec.IngressConfig = fissionv1.IngressConfig{Host: "*", Path: "/", TLS: tenant + ".site"}
	})
	if ingress = awaitIngress(t, c, route, tenant+".localhost/"); len(ingress.Annotations) > 0 || ingress.Spec.TLS[0].SecretName != tenant+".site" {
		t.Errorf("annotations are %v and TLS %v", ingress.Annotations, ingress.Spec.TLS)
	}

	framework.Update(t, c, route, func(got *fissionv1.HTTPTrigger) { got.Spec.CreateIngress = false })
	c.AwaitGone(t, ingressOf(route))
	framework.Await(t, c, route, func(got *fissionv1.HTTPTrigger) error {
		if left := meta.FindStatusCondition(got.Status.Conditions, lodgev1.ConditionIngress); left != nil {
			return fmt.Errorf("the condition is still %v", left)
		}
		return nil
	})
	c.Delete(t, namesake)
	c.AwaitGone(t, ingressOf(namesake))
}

func TestIngressNeedsTheOperatorsLeave(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	host := tenant + ".example"
	route := exposed(tenant, "web", fissionv1.IngressConfig{Host: host, Path: "/"})
	refused := func(reason string) {
		t.Helper()
		c.AwaitCondition(t, route, lodgev1.ConditionIngress, metav1.ConditionFalse, reason)
		c.AwaitGone(t, ingressOf(route))
	}
	c.Create(t, route)
	refused(lodgev1.ReasonHostNotAllowed)
	annotate(t, c, tenant, lodgev1.AnnotationHosts, host)
	awaitIngress(t, c, route, host+"/")
	annotate(t, c, tenant, lodgev1.AnnotationHosts, "")
	refused(lodgev1.ReasonHostNotAllowed)

	framework.Update(t, c, route, func(got *fissionv1.HTTPTrigger) {
		got.Spec.IngressConfig = fissionv1.IngressConfig{Annotations: map[string]string{"nginx.ingress.kubernetes.io/server-snippet": "x"}}
	})
	refused(lodgev1.ReasonIngressNotAllowed)
	framework.Update(t, c, route, func(got *fissionv1.HTTPTrigger) {
		got.Spec.IngressConfig = fissionv1.IngressConfig{TLS: tenant + ".Not A Name"}
	})
	refused(lodgev1.ReasonIngressRefused)
}
