//go:build e2e

package e2e_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// The broker's address is that of a Service of this test's, which has no pods. To say that it is away,
// the connector must have started, been reached by the executor, and read the Secret.
func TestConnectorRunsUnderAPlan(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("brokers"))}
	plan.Spec.PodSecurity, plan.Spec.Egress = "restricted", lodgev1.EgressClosed
	plan.Spec.Limits.Pods, plan.Spec.Limits.Spares = new(int32(2)), new(int32(0))
	plan.Spec.Resources.Max = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("128Mi")}
	c.Create(t, plan)
	defer c.Delete(t, plan)
	tenant := c.Tenant(t, func(ns *corev1.Namespace) {
		ns.Labels["pod-security.kubernetes.io/enforce"], ns.Annotations[lodgev1.AnnotationPlan] = "restricted", plan.Name
	})
	service := &corev1.Service{ObjectMeta: framework.Meta(tenant, "nats"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 4222}}}}
	c.Create(t, service, c.Environment(tenant, "binary"), framework.Package(tenant, "echo", "binary", "cat"), framework.Function(tenant, "echo", "binary"))
	secret := &corev1.Secret{ObjectMeta: framework.Meta(tenant, "nats"), StringData: map[string]string{
		"natsServer": "nats://" + net.JoinHostPort(service.Spec.ClusterIP, "4222"),
	}}
	trigger := &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(tenant, "orders"), Spec: fissionv1.MessageQueueTriggerSpec{
		MessageQueueType: fissionv1.QueueJetStream, Topic: "shop.orders", Secret: secret.Name,
		Metadata:          map[string]string{"stream": "shop", "consumer": "lodge"},
		FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "echo"},
	}}
	c.Create(t, secret, trigger)

	if message := c.AwaitNotReady(t, trigger, lodgev1.ReasonBrokerAway); strings.Contains(message, "Secret") {
		t.Errorf("the connector did not get as far as the broker: %s", message)
	}
	connectors := map[string]string{lodgev1.LabelRole: lodgev1.RoleConnector}
	if pods := c.Pods(t, tenant, connectors); len(pods) != 1 {
		t.Errorf("the tenant has %d connectors, want 1", len(pods))
	}
	c.Delete(t, trigger)
	framework.Eventually(t, func() error {
		if pods := c.Pods(t, tenant, connectors); len(pods) > 0 {
			return fmt.Errorf("connector %s outlives the last trigger", pods[0].Name)
		}
		return nil
	})
}
