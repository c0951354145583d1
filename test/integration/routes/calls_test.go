package routes_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func onePod(fn *fissionv1.Function) { fn.Spec.Concurrency = 1 }

func TestStreamsEvents(t *testing.T) {
	needNode(t)
	c := begin(t)
	tenant := c.Tenant(t)
	// The stream never ends, so a chunk that waited for its end would never come.
	c.DeployOn(t, "node", tenant, "fn", `module.exports = async ({response}) => {
		response.writeHead(200, {"Content-Type": "text/event-stream"});
		response.write("data: first\n\n");
		setTimeout(() => response.write("data: second\n\n"), 50);
	}`, onePod)
	awaitRoute(t, c, tenant, "/fn")
	for router := range c.RouterURLs {
		request, err := c.NewRequest(t.Context(), framework.Request{Tenant: tenant, Path: "/fn", Router: router})
		framework.Must(t, err)
		response, err := c.HTTP.Do(request)
		framework.Must(t, err)
		lines := bufio.NewScanner(response.Body)
		for _, want := range []string{"data: first", "", "data: second"} {
			if !lines.Scan() || lines.Text() != want {
				t.Fatalf("read %q, %v; want %q", lines.Text(), lines.Err(), want)
			}
		}
		response.Body.Close()
	}
}

func TestStreamsWebSocket(t *testing.T) {
	needNode(t)
	c := begin(t)
	tenant := c.Tenant(t)
	idle := func(fn *fissionv1.Function) { fn.Spec.IdleTimeout = new(1) }
	c.DeployOn(t, "node", tenant, "fn", `module.exports = (ws) => ws.on("message", (data) => ws.send(data.toString()))`, idle)
	c.Deploy(t, tenant, "clock", "echo tick", idle)
	awaitRoute(t, c, tenant, "/fn")

	conn, response, err := (&websocket.Dialer{}).DialContext(t.Context(), strings.Replace(c.RouterURLs[0], "http", "ws", 1)+"/fn", http.Header{"Host": {tenant + "." + c.Domain}})
	framework.Must(t, err)
	defer response.Body.Close()
	defer conn.Close()
	echo := func() {
		t.Helper()
		framework.Must(t, conn.SetReadDeadline(time.Now().Add(framework.Timeout)))
		framework.Must(t, conn.WriteMessage(websocket.TextMessage, []byte("ping")))
		if _, message, err := conn.ReadMessage(); string(message) != "ping" {
			t.Fatalf("read %q, %v", message, err)
		}
	}
	awaitPods := func(function string, want int) {
		t.Helper()
		framework.Eventually(t, func() error {
			var pods corev1.PodList
			framework.Must(t, c.Client.List(t.Context(), &pods, client.InNamespace(tenant), client.MatchingLabels{"functionName": function}))
			leaving := len(pods.Items) > 0 && pods.Items[0].DeletionTimestamp != nil
			if len(pods.Items) != want || leaving {
				return fmt.Errorf("%s has %d pods, want %d that stay", function, len(pods.Items), want)
			}
			return nil
		})
	}
	echo()

	// Once a pod that was used later has been reaped, the socket has outlived the idle timeout.
	c.AwaitBody(t, tenant, "/clock", "tick")
	awaitPods("clock", 0)
	awaitPods("fn", 1)
	echo()
	conn.Close()
	awaitPods("fn", 0)
}

func TestTimeout(t *testing.T) {
	c := begin(t)
	tenant := c.Tenant(t)
	const limit = 2 * time.Second
	fn := c.Deploy(t, tenant, "fn", `[ "$REQUEST_METHOD" = POST ] && exec sleep 60; echo quick`, onePod)
	c.AwaitBody(t, tenant, "/fn", "quick")
	framework.Update(t, c, fn, func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = int(limit.Seconds()) })
	c.AwaitReady(t, fn)
	awaitRoute(t, c, tenant, "/fn")

	slow := framework.Request{Tenant: tenant, Method: http.MethodPost, Path: "/fn"}
	if got := await(t, c, slow, lodgev1.ReasonFunctionTimeout); got.Status != http.StatusGatewayTimeout {
		t.Errorf("answer = %s", got)
	}

	// The second call waits half a limit for the only slot, and still gets a whole limit in the pod.
	framework.Eventually(t, func() error {
		c.AwaitBody(t, tenant, "/fn", "quick") // a third timeout in a row would make the pod stuck
		began := time.Now()
		var first sync.WaitGroup
		first.Go(func() { _, _ = c.Do(t.Context(), slow) })
		time.Sleep(limit / 2)
		got := c.Call(t, slow)
		if first.Wait(); got.Status != http.StatusGatewayTimeout || time.Since(began) < 2*limit {
			return fmt.Errorf("after %s the second call has %s", time.Since(began), got)
		}
		return nil
	})
}

func TestSlowFlood(t *testing.T) {
	c := begin(t)
	const allowed, flood = 50, 300
	_, plan := onPlan(t, c, lodgev1.Limits{CallsInFlight: new(int32(allowed))})
	a, b, held, path := c.Tenant(t, plan), tenantServing(t, c), newLatch(t), uniquePath()
	c.Deploy(t, a, "fn", held.script(), onePod)
	routeTo(t, c, a, path)
	c.AwaitBody(t, b, "/fn", b)
	awaitRoute(t, c, a, path)
	finish := start(t, c, framework.Request{Tenant: a, Path: path}, "done")
	held.awaitEntered(t)

	// What the router keeps for A is bounded by the plan, and goes as soon as the callers do.
	for round := 1; round <= 2; round++ {
		ctx, hangUp := context.WithCancel(t.Context())
		var callers sync.WaitGroup
		for range flood {
			callers.Go(func() {
				_, _ = c.Do(ctx, framework.Request{Tenant: a, Method: http.MethodPost, Path: path, Body: strings.Repeat("x", 1000)})
			})
		}
		awaitMetric(t, c, float64(round*(flood-allowed+1)), "fission_function_calls_total", a, `code="429"`)
		awaitMetric(t, c, allowed, "http_requests_in_flight", path)
		expect(t, c, framework.Request{Tenant: b, Path: "/fn"}, b)
		hangUp()
		callers.Wait()
		awaitMetric(t, c, 1, "http_requests_in_flight", path)
	}
	held.open(t)
	finish()
}

// It stops a router, so it does not run beside other tests.
func TestDrain(t *testing.T) {
	c := framework.Shared(t)
	tenant, held, stopping := c.Tenant(t), newLatch(t), c.Lodge.Routers[0]
	c.Deploy(t, tenant, "fn", held.script(), onePod)
	awaitRoute(t, c, tenant, "/fn")
	finish := start(t, c, framework.Request{Tenant: tenant, Path: "/fn"}, "done")
	held.awaitEntered(t)
	finishPassed := start(t, c, framework.Request{Tenant: tenant, Path: "/fn", Router: 1}, "done")

	var stop sync.WaitGroup
	stop.Go(stopping.Stop)
	defer func() {
		stop.Wait()
		c.HTTP.CloseIdleConnections()
		c.Lodge.Restart(t, stopping)
	}()
	framework.Eventually(t, func() error {
		if err := stopping.Ready(t.Context()); err == nil || err.Error() != "draining" {
			return fmt.Errorf("readiness is not yet draining: %w", err)
		}
		return nil
	})
	held.open(t)
	finish()
	finishPassed()
	stop.Wait()
	if got := c.Call(t, framework.Request{Tenant: tenant, Path: "/fn", Router: 1}); got.Text() != "done" {
		t.Errorf("the other router answers %s", got)
	}
}
