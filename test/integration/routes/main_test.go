// Package routes_test follows calls from a router's listeners to real function pods.
package routes_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.MainWithLodge(m, framework.Options{}) }

func begin(t *testing.T) *framework.Cluster {
	t.Parallel()
	return framework.Shared(t)
}

// tenantServing returns a tenant whose function fn answers with the tenant's name, on /fn.
func tenantServing(t *testing.T, c *framework.Cluster, edits ...func(*corev1.Namespace)) string {
	t.Helper()
	tenant := c.Tenant(t, edits...)
	c.Deploy(t, tenant, "fn", "echo "+tenant)
	return tenant
}

// routeTo creates a trigger for fn. A final * makes the path a prefix.
func routeTo(t *testing.T, c *framework.Cluster, tenant, path string, edits ...func(*fissionv1.HTTPTrigger)) *fissionv1.HTTPTrigger {
	t.Helper()
	trigger := framework.HTTPTrigger(tenant, framework.Unique("route"), path, edits...)
	if trigger.Spec.FunctionReference.Name == trigger.Name {
		trigger.Spec.FunctionReference.Name = "fn"
	}
	if prefix, ok := strings.CutSuffix(path, "*"); ok {
		trigger.Spec.RelativeURL, trigger.Spec.Prefix = "", prefix
	}
	c.Create(t, trigger)
	return trigger
}

// uniquePath is one that no other test wants on the shared host.
func uniquePath() string { return "/" + framework.Unique("path") }

// onPlan creates a plan and returns what puts a namespace on it.
func onPlan(t *testing.T, c *framework.Cluster, limits lodgev1.Limits) (*lodgev1.TenantPlan, func(*corev1.Namespace)) {
	t.Helper()
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan")), Spec: lodgev1.TenantPlanSpec{Limits: limits}}
	c.Create(t, plan)
	return plan, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name }
}

func needNode(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("this test needs node on the PATH")
	}
}

// await waits until every router answers a request with a text or, for Lodge's own errors, a reason.
func await(t *testing.T, c *framework.Cluster, request framework.Request, want string) (last framework.Response) {
	t.Helper()
	for request.Router = range c.RouterURLs {
		last = c.AwaitResponse(t, request, func(r framework.Response) error { return is(r, want) })
	}
	return last
}

// expect is await without the wait.
func expect(t *testing.T, c *framework.Cluster, request framework.Request, want string) (last framework.Response) {
	t.Helper()
	for request.Router = range c.RouterURLs {
		if last = c.Call(t, request); is(last, want) != nil {
			t.Errorf("%+v answers %s, want %q", request, last, want)
		}
	}
	return last
}

func is(r framework.Response, want string) error {
	served := r.Reason() == "" && r.Status == http.StatusOK && r.Text() == want
	refused := r.Reason() != "" && r.Reason() == want
	if served || refused {
		return nil
	}
	return fmt.Errorf("want %q", want)
}

func problemOf(t *testing.T, r framework.Response) (p problem.Problem) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Body), &p); err != nil || r.Header.Get("Content-Type") != problem.ContentType || p.RequestID == "" {
		t.Fatalf("%s is no problem with a request id: %v", r, err)
	}
	return p
}

// awaitMetric waits until the routers' series that contain all of parts add up to want.
func awaitMetric(t *testing.T, c *framework.Cluster, want float64, parts ...string) {
	t.Helper()
	framework.Eventually(t, func() error {
		var sum float64
		for _, router := range c.Lodge.Routers {
		lines:
			for line := range strings.Lines(c.Call(t, framework.Request{BaseURL: router.URL(stack.Metrics), Path: "/metrics"}).Body) {
				for _, part := range parts {
					if !strings.Contains(line, part) {
						continue lines
					}
				}
				value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
				sum += value
			}
		}
		if sum != want {
			return fmt.Errorf("the series with %q add up to %v, want %v", parts, sum, want)
		}
		return nil
	})
}

// latch holds a function's calls until it is opened. Pods of the local node share the test's files.
type latch struct{ dir string }

func newLatch(t *testing.T) latch { return latch{t.TempDir()} }

// script waits for the latch, but not for ever.
func (g latch) script() string {
	return fmt.Sprintf(`: >%[1]s/entered; i=0; while [ -d %[1]s ] && [ ! -e %[1]s/open ] && [ $i -lt 900 ]; do sleep 0.1; i=$((i+1)); done; echo done`, g.dir)
}

func (g latch) awaitEntered(t *testing.T) {
	t.Helper()
	framework.Eventually(t, func() error {
		_, err := os.Stat(g.dir + "/entered")
		return err
	})
}

func (g latch) open(t *testing.T) {
	t.Helper()
	framework.Must(t, os.WriteFile(g.dir+"/open", nil, 0o600))
}

// start makes a call in the background. The result waits for its end and checks it.
func start(t *testing.T, c *framework.Cluster, request framework.Request, want string) (finish func()) {
	ended := make(chan error, 1)
	go func() {
		response, err := c.Do(t.Context(), request)
		if err == nil && is(response, want) != nil {
			err = fmt.Errorf("%s answers %s, want %q", request.Path, response, want)
		}
		ended <- err
	}()
	return func() {
		t.Helper()
		framework.Must(t, <-ended)
	}
}

// awaitRoute waits until every router has a path of a tenant, without calling its function.
func awaitRoute(t *testing.T, c *framework.Cluster, tenant, path string) {
	t.Helper()
	awaitRouteTo(t, c, tenant, "fn", path)
}

func awaitRouteTo(t *testing.T, c *framework.Cluster, tenant, function, path string) {
	t.Helper()
	await(t, c, framework.Request{Tenant: tenant, Method: http.MethodTrace, Path: path}, lodgev1.ReasonMethodNotAllowed)
	await(t, c, framework.Request{Internal: true, Path: "/fission-function/" + tenant + "/" + function + "/specialize"}, lodgev1.ReasonReservedPath)
}
