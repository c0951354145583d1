package work_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// natsShop is a NATS server on loopback, with the stream shop for the subjects below that name.
type natsShop struct {
	server *natsserver.Server
	js     jetstream.JetStream
	stream jetstream.Stream
}

func startNATS(t *testing.T) natsShop {
	t.Helper()
	server, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true,
	})
	framework.Must(t, err)
	server.Start()
	t.Cleanup(func() { server.Shutdown(); server.WaitForShutdown() })
	if !server.ReadyForConnections(time.Minute) {
		t.Fatal("NATS does not start")
	}
	conn, err := nats.Connect(server.ClientURL(), nats.Timeout(time.Minute))
	framework.Must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	framework.Must(t, err)
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "shop", Subjects: []string{"shop.>"}})
	framework.Must(t, err)
	return natsShop{server, js, stream}
}

func (n natsShop) order(t *testing.T, body string) {
	t.Helper()
	_, err := n.js.Publish(t.Context(), "shop.orders", []byte(body))
	framework.Must(t, err)
}

func (n natsShop) await(t *testing.T, subject, text string) {
	t.Helper()
	framework.Eventually(t, func() error {
		last, err := n.stream.GetLastMsgForSubject(t.Context(), subject)
		if err == nil && !strings.Contains(string(last.Data), text) {
			return fmt.Errorf("the last message on %s is %q, want %q in it", subject, last.Data, text)
		}
		return err
	})
}

// trigger returns one that sends shop.orders to the function echo, and its answers to shop.receipts.
func (n natsShop) trigger(tenant string) *fissionv1.MessageQueueTrigger {
	return &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(tenant, "orders"), Spec: fissionv1.MessageQueueTriggerSpec{
		MessageQueueType: fissionv1.QueueJetStream, Topic: "shop.orders", ResponseTopic: "shop.receipts",
		Metadata:          map[string]string{"natsServer": n.server.ClientURL(), "stream": "shop", "consumer": "lodge"},
		FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "echo"},
	}}
}

func connectorsOf(t *testing.T, c *framework.Cluster, tenant string) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	framework.Must(t, c.Client.List(t.Context(), &pods, client.InNamespace(tenant), client.MatchingLabels{lodgev1.LabelRole: lodgev1.RoleConnector}))
	return pods.Items
}

// awaitConnector returns the tenant's only connector, once that runs and is none of those named.
func awaitConnector(t *testing.T, c *framework.Cluster, tenant string, not ...string) (pod *corev1.Pod) {
	t.Helper()
	framework.Eventually(t, func() error {
		pods := connectorsOf(t, c, tenant)
		if len(pods) != 1 || pods[0].Status.Phase != corev1.PodRunning || slices.Contains(not, pods[0].Name) {
			return fmt.Errorf("the tenant has %d connectors, and no new one that runs alone", len(pods))
		}
		pod = &pods[0]
		return nil
	})
	if metav1.GetControllerOf(pod) == nil {
		t.Error("the connector has no controller, which drains and EKS's network policies need")
	}
	return pod
}

func awaitNoConnector(t *testing.T, c *framework.Cluster, tenant string) {
	t.Helper()
	framework.Eventually(t, func() error {
		if len(connectorsOf(t, c, tenant)) > 0 {
			return errors.New("the tenant still has a connector")
		}
		return nil
	})
}

func TestBrokerExample(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	c, shop := framework.Shared(t), startNATS(t)
	tenant := c.Tenant(t, func(ns *corev1.Namespace) { ns.Labels["pod-security.kubernetes.io/enforce"] = "baseline" })
	manifests, err := os.ReadFile("../../../examples/broker/manifests.yaml")
	framework.Must(t, err)
	for document := range strings.SplitSeq(strings.ReplaceAll(string(manifests), "nats://nats:4222", shop.server.ClientURL()), "\n---\n") {
		var obj unstructured.Unstructured
		framework.Must(t, yaml.Unmarshal([]byte(document), &obj))
		obj.SetNamespace(tenant)
		framework.Must(t, c.Client.Create(t.Context(), &obj, client.FieldValidation("Strict")))
	}
	source, err := os.ReadFile("../../../examples/broker/receipt.js")
	framework.Must(t, err)
	if pkg := framework.Await(t, c, &fissionv1.Package{ObjectMeta: framework.Meta(tenant, "receipt")}, nil); !bytes.Equal(pkg.Spec.Deployment.Literal, source) {
		t.Error("the literal in manifests.yaml is not the base64 of receipt.js")
	}
	trigger := shop.trigger(tenant)
	c.AwaitReady(t, trigger)

	shop.order(t, `{"id":7,"items":[{"cents":250},{"cents":100}]}`)
	shop.await(t, "shop.receipts", `"total":350`)
	shop.order(t, `{"id":8}`)
	shop.await(t, "shop.rejects", "order 8 has no items")

	shop.server.Shutdown()
	c.AwaitNotReady(t, trigger, lodgev1.ReasonBrokerAway)
	framework.Await(t, c, trigger, func(got *fissionv1.MessageQueueTrigger) error {
		if got.Status.Delivered == 0 || got.Status.Failed == 0 || got.Status.LastFailure == "" {
			return fmt.Errorf("status is %+v, want a delivery and a failure", got.Status)
		}
		return nil
	})
	c.Delete(t, trigger)
	awaitNoConnector(t, c, tenant)
}

func TestConnectorComesAndGoes(t *testing.T) {
	t.Parallel()
	c, shop := framework.Shared(t), startNATS(t)
	tenant := c.Tenant(t)
	trigger := shop.trigger(tenant)
	c.Create(t, trigger)
	c.AwaitNotReady(t, trigger, lodgev1.ReasonFunctionNotFound)
	if len(connectorsOf(t, c, tenant)) > 0 {
		t.Fatal("a trigger that cannot run has a connector")
	}
	c.Deploy(t, tenant, "echo", "cat")
	c.AwaitReady(t, trigger)

	first := awaitConnector(t, c, tenant)
	c.Delete(t, first)
	awaitConnector(t, c, tenant, first.Name)
	shop.order(t, "after a deletion")
	shop.await(t, "shop.receipts", "after a deletion")

	suspend := func(value string) {
		framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) { ns.Labels[lodgev1.Suspended] = value })
	}
	suspend("true")
	c.AwaitNotReady(t, trigger, lodgev1.ReasonSuspended)
	awaitNoConnector(t, c, tenant)
	shop.order(t, "while suspended")
	suspend("false")
	shop.await(t, "shop.receipts", "while suspended")

	c.Unlabel(t, tenant)
	c.AwaitNotReady(t, trigger, lodgev1.ReasonNotATenant)
	c.AwaitGone(t, framework.TenantOf(tenant))
	awaitNoConnector(t, c, tenant)
}

func TestConnectorIsUnderThePlan(t *testing.T) {
	t.Parallel()
	c, shop := framework.Shared(t), startNATS(t)
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("brokers"))}
	plan.Spec.Limits.Pods, plan.Spec.Limits.Spares, plan.Spec.PodSecurity = new(int32(1)), new(int32(0)), "restricted"
	c.Create(t, plan)
	tenant := c.Tenant(t, func(ns *corev1.Namespace) {
		ns.Labels["pod-security.kubernetes.io/enforce"], ns.Annotations[lodgev1.AnnotationPlan] = "restricted", plan.Name
	})
	c.Deploy(t, tenant, "echo", "cat")
	trigger := shop.trigger(tenant)
	c.Create(t, trigger)
	if message := c.AwaitNotReady(t, trigger, lodgev1.ReasonLimitExceeded); !strings.Contains(message, "a broker needs two") {
		t.Errorf("the message is %q", message)
	}
	c.Delete(t, trigger)

	// Two idle pods fill the plan, and give way to the connector and to its function.
	framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Limits.Pods = new(int32(2)) })
	for _, name := range []string{"one", "two"} {
		c.Deploy(t, tenant, name, "echo idle")
		c.AwaitBody(t, tenant, "/"+name, "idle")
	}
	trigger = shop.trigger(tenant)
	c.Create(t, trigger)
	c.AwaitReady(t, trigger)
	shop.order(t, "within two pods")
	shop.await(t, "shop.receipts", "within two pods")

	framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.NodeSelector = map[string]string{"pool": "nowhere"} })
	c.AwaitNotReady(t, trigger, lodgev1.ReasonUnschedulable)
}

func TestBrokerDestinationHasAConnector(t *testing.T) {
	t.Parallel()
	c, shop := framework.Shared(t), startNATS(t)
	tenant := c.Tenant(t)
	fn := c.Deploy(t, tenant, "echo", "cat", func(fn *fissionv1.Function) {
		fn.Spec.Invocation = &fissionv1.Invocation{OnSuccess: &fissionv1.Destination{
			Topic: &fissionv1.TopicDestination{MessageQueueType: fissionv1.QueueJetStream, Topic: "shop.done"},
		}}
	})
	framework.Eventually(t, func() error {
		var events corev1.EventList
		framework.Must(t, c.Client.List(t.Context(), &events, client.InNamespace(tenant), client.MatchingFields{"reason": lodgev1.ReasonNoBroker}))
		if len(events.Items) == 0 {
			return errors.New("no Event says that the destination has no broker")
		}
		return nil
	})
	c.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "nats"), StringData: map[string]string{"natsServer": shop.server.ClientURL()}})
	framework.Update(t, c, fn, func(fn *fissionv1.Function) { fn.Spec.Invocation.OnSuccess.Topic.Secret = "nats" })
	awaitConnector(t, c, tenant)

	call := framework.Request{Tenant: tenant, Method: http.MethodPost, Path: "/echo", Body: "order 7"}
	c.AwaitRouted(t, call)
	call.Header = http.Header{"X-Fission-Invoke-Mode": {"async"}}
	if r := c.Call(t, call); r.Status != http.StatusAccepted {
		t.Fatalf("the call was answered %d: %s", r.Status, r.Body)
	}
	shop.await(t, "shop.done", `"responsePayload":"`+base64.StdEncoding.EncodeToString([]byte(call.Body)))

	framework.Update(t, c, fn, func(fn *fissionv1.Function) { fn.Spec.Invocation = nil })
	awaitNoConnector(t, c, tenant)
}

// It is not parallel, since it stops the executors.
func TestQueueTriggersAcrossExecutors(t *testing.T) {
	c, shop := framework.Shared(t), startNATS(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "echo", "cat")
	running := shop.trigger(tenant)
	c.Create(t, running)
	c.AwaitReady(t, running)
	pod := awaitConnector(t, c, tenant)

	for _, executor := range c.Lodge.Executors {
		executor.Stop()
	}
	named := func(name string) *fissionv1.MessageQueueTrigger {
		obj := shop.trigger(tenant)
		obj.Name, obj.Spec.Topic, obj.Spec.Metadata["consumer"] = name, "shop."+name, name
		c.Create(t, obj)
		return obj
	}
	fresh, old := named("fresh"), named("old")
	// As the release before left it.
	framework.Must(t, c.Client.Status().Patch(t.Context(), old, client.RawPatch("application/merge-patch+json", []byte(`{"status":{"observedGeneration":1,"conditions":[
		{"type":"Ready","status":"False","reason":"Suspended","message":"","observedGeneration":1,"lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`))))
	for _, executor := range c.Lodge.Executors {
		c.Lodge.Restart(t, executor)
	}

	c.AwaitReady(t, fresh)
	c.AwaitNotReady(t, old, lodgev1.ReasonAwaitsConsent)
	if now := awaitConnector(t, c, tenant); now.UID != pod.UID {
		t.Errorf("the next leader has replaced connector %s", pod.Name)
	}
	framework.Update(t, c, old, func(obj *fissionv1.MessageQueueTrigger) { obj.Spec.MaxRetries = 3 })
	c.AwaitNotReady(t, old, lodgev1.ReasonAwaitsConsent)
	framework.Update(t, c, old, func(obj *fissionv1.MessageQueueTrigger) {
		obj.Annotations = map[string]string{lodgev1.AnnotationConsume: "true"}
	})
	c.AwaitReady(t, old)

	c.Delete(t, running, fresh, old)
	awaitNoConnector(t, c, tenant)
}
