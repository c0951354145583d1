package functions

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// moody answers with its process id, unless the query asks it to go wrong.
const moody = `module.exports = async ({ request }) => {
  const mood = request.query.mood
  if (mood === "spin") for (;;);
  if (mood === "await") await new Promise(() => {})
  if (mood === "exit") { console.error("last words"); process.exit(7) }
  if (mood === "drop") { request.socket.destroy(); await new Promise(() => {}) }
  return { status: 200, body: String(process.pid) }
}`

// deployMoody returns the function and the process that answers for it.
func deployMoody(t *testing.T, c *framework.Cluster, tenant string, edits ...func(*fissionv1.Function)) (*fissionv1.Function, string) {
	t.Helper()
	framework.NeedsProgram(t, "node")
	fn := c.DeployOn(t, "node", tenant, "moody", moody, edits...)
	process := c.AwaitStatus(t, tenant, "/moody", http.StatusOK).Text()
	c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
	return fn, process
}

func timeout(seconds int) func(*fissionv1.Function) {
	return func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = seconds }
}

func wantStatus(t *testing.T, r framework.Response, want int) {
	t.Helper()
	if r.Status != want {
		t.Fatalf("got %s, want %d", r, want)
	}
}

// awaitIncident waits until both status and an Event tell of an incident, and returns the Event's message.
func awaitIncident(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, reason string) (message string) {
	t.Helper()
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		if fn.Status.LastIncident == nil || fn.Status.LastIncident.Reason != reason {
			return fmt.Errorf("the last incident is %+v, want %s", fn.Status.LastIncident, reason)
		}
		return nil
	})
	framework.Eventually(t, func() error {
		var events corev1.EventList
		framework.Must(t, c.Client.List(t.Context(), &events, client.InNamespace(fn.Namespace)))
		i := slices.IndexFunc(events.Items, func(e corev1.Event) bool {
			return e.InvolvedObject.UID == fn.UID && e.Reason == reason && strings.Contains(e.Message, fn.Status.LastIncident.Pod)
		})
		if i < 0 {
			return fmt.Errorf("no Event says %s", reason)
		}
		message = events.Items[i].Message
		return nil
	})
	return message
}

func TestStuckPod(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		fn, stuck := deployMoody(t, c, tenant, executor, timeout(2))
		wantStatus(t, c.Get(t, tenant, "/moody?mood=spin"), http.StatusGatewayTimeout)

		// While the next pod starts, a call may outwait so short a timeout. None may be sent to the stuck one.
		next := c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: "/moody"}, func(r framework.Response) error {
			if r.Status == http.StatusGatewayTimeout {
				t.Fatalf("a good call got %s", r)
			}
			return isOK(r)
		})
		if next.Text() == stuck {
			t.Errorf("process %s still answers", stuck)
		}
		wantContains(t, awaitIncident(t, c, fn, lodgev1.ReasonPodStuck), "2s")
		c.AwaitGone(t, &corev1.Pod{ObjectMeta: framework.Meta(tenant, fn.Status.LastIncident.Pod)})
		c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
	})
}

func TestAPodWhoseOtherCallsAnswerStays(t *testing.T) {
	c, tenant := start(t)
	_, process := deployMoody(t, c, tenant, timeout(2), func(fn *fissionv1.Function) { fn.Spec.Concurrency = 1 })
	for range 4 {
		wantStatus(t, c.Get(t, tenant, "/moody?mood=await"), http.StatusGatewayTimeout)
		if next := c.Get(t, tenant, "/moody"); next.Text() != process {
			t.Fatalf("got %s, want the answer of process %s", next, process)
		}
	}
}

func TestCrashTrace(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		fn, _ := deployMoody(t, c, tenant, executor)
		wantStatus(t, c.Get(t, tenant, "/moody?mood=exit"), http.StatusBadGateway)
		wantContains(t, awaitIncident(t, c, fn, lodgev1.ReasonCrashed), "code 7", "last words")
		wantContains(t, fn.Status.LastIncident.Message, "code 7", "last words")

		c.AwaitStatus(t, tenant, "/moody", http.StatusOK)
		c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
		if fn.Status.LastIncident == nil {
			t.Error("the next answer wiped out the trace")
		}
	})
}

func TestAFunctionWhoseCallsAllFailIsNotLive(t *testing.T) {
	t.Parallel()
	for mood, reasons := range map[string][]string{
		"exit":  {lodgev1.ReasonCrashed},
		"spin":  {lodgev1.ReasonPodStuck},
		"await": {lodgev1.ReasonCallsUnanswered, lodgev1.ReasonPodStuck},
		"drop":  {lodgev1.ReasonCallsUnanswered},
	} {
		t.Run(mood, func(t *testing.T) {
			c, tenant := start(t)
			fn, _ := deployMoody(t, c, tenant, timeout(2))
			framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
				for _, condition := range fn.Status.Conditions {
					if condition.Type == lodgev1.ConditionReady && condition.Status == metav1.ConditionFalse && slices.Contains(reasons, condition.Reason) {
						return nil
					}
				}
				return fmt.Errorf("calls get %s, and status says %v", c.Get(t, tenant, "/moody?mood="+mood), fn.Status.Conditions)
			})
			c.AwaitStatus(t, tenant, "/moody", http.StatusOK)
			c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
		})
	}
}
