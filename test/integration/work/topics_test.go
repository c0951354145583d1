package work_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/test/framework"
)

// topicUser runs lodge topic with the rights of one tenant's developer.
type topicUser struct {
	t          *testing.T
	kubeconfig string
}

func newTopicUser(t *testing.T, c *framework.Cluster, tenant string) topicUser {
	return topicUser{t, framework.WriteKubeconfig(t, c.User(t, tenant, "lodge-developer"), tenant)}
}

// await runs a command until it succeeds and prints all of want, however that is spaced.
func (u topicUser) await(command string, want ...string) {
	u.t.Helper()
	framework.Eventually(u.t, func() error {
		var out bytes.Buffer
		root := cli.New(func(name string) string { return map[string]string{"KUBECONFIG": u.kubeconfig}[name] })
		root.SetArgs(strings.Fields("topic " + command))
		root.SetOut(&out)
		root.SetErr(&out)
		status := cli.Execute(u.t.Context(), root)
		printed := strings.Join(strings.Fields(out.String()), " ")
		for _, text := range want {
			if status != 0 || !strings.Contains(printed, text) {
				return fmt.Errorf("lodge topic %s exits %d and prints %q, want %q in it", command, status, printed, text)
			}
		}
		return nil
	})
}

// topicsDoc returns the first block of a language in the manual.
func topicsDoc(t *testing.T, language string) string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/write/topics.md")
	framework.Must(t, err)
	_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
	block, _, _ := strings.Cut(rest, "```")
	return block
}

// billTrigger is the manual's, from orders to the function bill.
func billTrigger(t *testing.T, tenant string) *fissionv1.MessageQueueTrigger {
	t.Helper()
	var trigger fissionv1.MessageQueueTrigger
	framework.Must(t, yaml.UnmarshalStrict([]byte(topicsDoc(t, "yaml")), &trigger))
	trigger.Namespace = tenant
	return &trigger
}

func TestTopicsAsTheManualHasThem(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	user := newTopicUser(t, c, tenant)
	c.DeployOn(t, "node", tenant, "order", topicsDoc(t, "js"))
	c.DeployOn(t, "node", tenant, "bill", `module.exports = async ({ request: { body, headers } }) =>
		({ status: body.item ? 200 : 422, body: headers["x-fission-mqtrigger-topic"] + "/" + headers["x-lodge-event-seq"] + " " + body.item });`)
	c.Create(t, billTrigger(t, tenant))
	c.AwaitReady(t, billTrigger(t, tenant))

	user.await(`publish orders -d {"item":"tea"}`, "event 1 published")
	user.await(`publish orders -d {"wrong":true}`, "event 2 published")
	order := framework.Request{Tenant: tenant, Method: http.MethodPost, Path: "/order", Body: `{"item":"jam"}`, Header: http.Header{"Content-Type": {"application/json"}}}
	c.AwaitResponse(t, order, func(r framework.Response) error {
		if r.Status != http.StatusAccepted {
			return fmt.Errorf("the function that publishes answers %s", r)
		}
		return nil
	})

	user.await("peek receipts", "orders/1 tea", "orders/3 jam")
	user.await("peek failed-orders", `application/json {"wrong":true}`)
	user.await("list", "bill 0 2 1 event 2: the function answered 422")
	newTopicUser(t, c, c.Tenant(t)).await("list", "No topic")
	user.await("purge failed-orders", "deleted: 1")
}

func TestTopicTriggerKeepsItsPlace(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	user, trigger := newTopicUser(t, c, tenant), billTrigger(t, tenant)
	fn := c.Deploy(t, tenant, "bill", "cat")
	c.Create(t, trigger)
	c.AwaitReady(t, trigger)

	c.Delete(t, fn)
	c.AwaitNotReady(t, trigger, lodgev1.ReasonFunctionNotFound)
	user.await("list", "paused")
	user.await("publish orders -d patient", "event 1 published")
	c.Unlabel(t, tenant)
	c.Onboard(t, tenant)
	c.Create(t, framework.Function(tenant, "bill", "binary"))
	user.await("peek receipts", "patient")
}

func TestTopicIsADestination(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "job", "echo done", func(fn *fissionv1.Function) {
		fn.Spec.Invocation = &fissionv1.Invocation{OnSuccess: &fissionv1.Destination{
			Topic: &fissionv1.TopicDestination{MessageQueueType: fissionv1.QueueBuiltIn, Topic: "orders"},
		}}
	})
	c.Deploy(t, tenant, "bill", `grep -o '"condition":"[A-Za-z]*"'`)
	c.Create(t, billTrigger(t, tenant))
	c.AwaitReady(t, billTrigger(t, tenant))
	c.AwaitBody(t, tenant, "/job", "done")

	if r := c.Call(t, framework.Request{Tenant: tenant, Path: "/job", Header: http.Header{"X-Fission-Invoke-Mode": {"async"}}}); r.Status != http.StatusAccepted {
		t.Fatalf("the call is answered %s", r)
	}
	newTopicUser(t, c, tenant).await("peek receipts", `"condition":"Success"`)
}
