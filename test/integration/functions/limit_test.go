package functions

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// limitPods fails the test if the namespace ever has more pods than limit.
func limitPods(t *testing.T, c *framework.Cluster, namespace string, limit int) {
	t.Helper()
	watcher, err := c.Client.Watch(t.Context(), &corev1.PodList{}, client.InNamespace(namespace))
	framework.Must(t, err)
	var watching sync.WaitGroup
	watching.Go(func() {
		present := 0
		for event := range watcher.ResultChan() {
			switch event.Type {
			case watch.Added:
				present++
			case watch.Deleted:
				present--
			}
			if present > limit {
				t.Errorf("%d pods exist at once, with a limit of %d", present, limit)
				return
			}
		}
	})
	t.Cleanup(func() { watcher.Stop(); watching.Wait() })
}

// hold is a script that answers once the file that the request body names exists.
const hold = `read -r file; until [ -e "$file" ]; do /bin/sleep 0.05; done; echo released`

func TestQuotaFull(t *testing.T) {
	c, tenant := start(t)
	quota := &corev1.ResourceQuota{
		ObjectMeta: framework.Meta(tenant, "tight"),
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}},
	}
	c.Create(t, quota)
	busy := c.Deploy(t, tenant, "busy", hold)
	other := c.Deploy(t, tenant, "other", "echo other")
	c.AwaitReady(t, framework.HTTPTrigger(tenant, "other", ""))

	release := holdCalls(t, c, tenant, "/busy", 4)
	wantContains(t, c.AwaitCondition(t, busy, lodgev1.ConditionScalable, metav1.ConditionFalse, lodgev1.ReasonQuotaExceeded).Message, "tight")
	refused := awaitReason(t, c, tenant, "/other", lodgev1.ReasonQuotaExceeded)
	if refused.Status != http.StatusTooManyRequests || refused.Header.Get("Retry-After") == "" {
		t.Errorf("a function without a pod got %s and %v, want 429 with Retry-After", refused, refused.Header)
	}
	wantContains(t, c.AwaitNotReady(t, other, lodgev1.ReasonQuotaExceeded), "tight")
	release()
	c.AwaitBody(t, tenant, "/other", "other")
}

// holdCalls starts calls to the hold script. The result lets them end, and checks that all were answered.
func holdCalls(t *testing.T, c *framework.Cluster, tenant, path string, calls int) (release func()) {
	t.Helper()
	c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: path, Method: http.MethodPost, Body: "/"}, isOK)
	c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: path, Method: http.MethodPost, Body: "/", Router: 1}, isOK)
	file := filepath.Join(t.TempDir(), "release")
	var callers sync.WaitGroup
	for router := range calls {
		callers.Go(func() {
			response, err := c.Do(t.Context(), framework.Request{Tenant: tenant, Path: path, Method: http.MethodPost, Body: file, Router: router})
			if response.Text() != "released" {
				t.Errorf("a held call got %s, %v", response, err)
			}
		})
	}
	t.Cleanup(callers.Wait)
	return func() {
		framework.Must(t, os.WriteFile(file, nil, 0o600))
		callers.Wait()
	}
}

func isOK(r framework.Response) error {
	if r.Status != http.StatusOK {
		return errors.New("want 200")
	}
	return nil
}

func TestNoTenantCap(t *testing.T) {
	const limit, functions = 3, 100
	c, flooder := startOnPlan(t, lodgev1.Limits{Pods: new(int32(limit))})
	bystander := c.Tenant(t)
	limitPods(t, c, flooder, limit)
	c.Deploy(t, bystander, "hello", "echo hello")
	// The flood holds its pods until the bystander has been answered.
	gate := filepath.Join(t.TempDir(), "closed")
	for i := range functions {
		c.Deploy(t, flooder, fmt.Sprint("f", i), fmt.Sprintf("while [ -e '%s' ]; do /bin/sleep 0.1; done", gate))
	}
	c.AwaitStatus(t, flooder, fmt.Sprint("/f", functions-1), http.StatusOK)
	framework.Must(t, os.WriteFile(gate, nil, 0o600))

	var callers sync.WaitGroup
	for i := range functions {
		callers.Go(func() {
			r, err := c.Do(t.Context(), framework.Request{Tenant: flooder, Path: fmt.Sprint("/f", i), Router: i})
			capped := r.Status == http.StatusTooManyRequests && r.Header.Get("Retry-After") != "" && strings.Contains(r.Body, `"limit":"pods"`)
			if r.Status != http.StatusOK && !capped {
				t.Errorf("function %d answers %s, %v; want 200, or 429 that names the limit", i, r, err)
			}
		})
	}
	awaitPods(t, c, flooder, nil, limit)
	if r := c.Get(t, bystander, "/hello"); r.Text() != "hello" {
		t.Errorf("the bystander's first call got %s", r)
	}
	framework.Must(t, os.Remove(gate))
	callers.Wait()
}

func TestATenantAtItsCapGivesUpIdlePods(t *testing.T) {
	c, tenant := startOnPlan(t, lodgev1.Limits{Pods: new(int32(1))})
	limitPods(t, c, tenant, 1)
	unused := c.Environment(tenant, "unused", poolsize(3))
	c.Create(t, unused)
	awaitSpares(t, c, unused, 1)
	c.Deploy(t, tenant, "a", "echo a")
	b := c.Deploy(t, tenant, "b", "echo b", framework.Scaled(fissionv1.ExecutorDeployment, 0, 1))
	c.AwaitReady(t, b, framework.HTTPTrigger(tenant, "b", ""))

	for _, name := range []string{"a", "b", "a"} {
		// The pod that is in the way would idle out only after two minutes, which is longer than this waits.
		c.AwaitBody(t, tenant, "/"+name, name)
	}
	// An update needs the room of the pod that it replaces.
	setCode(t, c, framework.Function(tenant, "a", "binary"), "echo new")
	c.AwaitBody(t, tenant, "/a", "new")
}

func TestALowerLimitOnPodsAppliesToWarmOnes(t *testing.T) {
	c, tenant := start(t)
	for _, name := range []string{"a", "b", "c"} {
		c.Deploy(t, tenant, name, "echo hello")
		c.AwaitBody(t, tenant, "/"+name, "hello")
	}
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", tenant), Spec: lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Pods: new(int32(1))}}}
	c.Create(t, plan)
	framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
		ns.Annotations = map[string]string{lodgev1.AnnotationPlan: plan.Name}
	})
	awaitPods(t, c, tenant, nil, 1)
}

func TestFunctionsBeyondThePlanGetACondition(t *testing.T) {
	c, tenant := startOnPlan(t, lodgev1.Limits{Functions: new(int32(1))})
	first, second := c.Deploy(t, tenant, "a", "echo a"), c.Deploy(t, tenant, "b", "echo b")
	wantContains(t, c.AwaitNotReady(t, second, lodgev1.ReasonLimitExceeded), "functions")
	c.AwaitBody(t, tenant, "/a", "a")
	c.Delete(t, first)
	c.AwaitReady(t, second)
	c.AwaitBody(t, tenant, "/b", "b")
}

func TestADeploymentAtTheCapStillUpdates(t *testing.T) {
	c, tenant := startOnPlan(t, lodgev1.Limits{Pods: new(int32(2))})
	limitPods(t, c, tenant, 2)
	fn := c.Deploy(t, tenant, "hello", "echo old", framework.Scaled(fissionv1.ExecutorDeployment, 2, 2))
	awaitLive(t, c, fn, "echo old")
	awaitPods(t, c, tenant, nil, 2)
	setCode(t, c, fn, "echo new")
	awaitLive(t, c, fn, "echo new")
}

func TestEnvironmentsAtTheCapTakeTurns(t *testing.T) {
	c, tenant := startOnPlan(t, lodgev1.Limits{Pods: new(int32(1))})
	limitPods(t, c, tenant, 1)
	for _, name := range []string{"a", "b"} {
		c.DeployOn(t, name, tenant, name, "echo hello")
		c.AwaitReady(t, framework.HTTPTrigger(tenant, name, ""))
	}
	statuses := make(chan int)
	for _, name := range []string{"a", "b"} {
		go func() {
			r, _ := c.Do(t.Context(), framework.Request{Tenant: tenant, Path: "/" + name})
			statuses <- r.Status
		}()
	}
	if first, second := <-statuses, <-statuses; first != http.StatusOK && second != http.StatusOK {
		t.Errorf("the calls got %d and %d, although there is room for one", first, second)
	}
	for _, name := range []string{"a", "b"} {
		c.AwaitBody(t, tenant, "/"+name, "hello")
	}
}
