package tenancy

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/test/framework"
)

// holdCall starts a call and returns once the function runs it. Finish lets the function answer.
func holdCall(t *testing.T, c *framework.Cluster, tenant string) (finish func()) {
	t.Helper()
	// On the local node, functions see the test's files.
	dir := t.TempDir()
	started, release := filepath.Join(dir, "started"), filepath.Join(dir, "release")
	fn := c.Deploy(t, tenant, "long", fmt.Sprintf(
		`touch %q; i=0; while [ -e %[1]q ] && [ ! -e %q ] && [ $i -lt 900 ]; do sleep 0.1; i=$((i+1)); done; echo finished`, started, release),
		func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = 120 })
	c.AwaitReady(t, fn)
	answered := make(chan error, 1)
	framework.Eventually(t, func() error {
		// A method that the route lacks shows that it is there, without a call.
		answer := c.Call(t, framework.Request{Tenant: tenant, Path: "/long", Method: http.MethodDelete})
		return unless(answer.Status == http.StatusMethodNotAllowed, "the route answers %s", answer)
	})
	go func() {
		answer, err := c.Do(t.Context(), framework.Request{Tenant: tenant, Path: "/long"})
		answered <- unless(answer.Status == http.StatusOK && answer.Text() == "finished", "the long call got %s, %v", answer, err)
	}()
	framework.Eventually(t, func() error {
		if len(answered) > 0 {
			t.Fatal(<-answered)
		}
		_, err := os.Stat(started)
		return err
	})
	return func() {
		t.Helper()
		framework.Must(t, os.WriteFile(release, nil, 0o600))
		framework.Must(t, <-answered)
	}
}

func TestBystander(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	a := c.Tenant(t)
	c.Deploy(t, a, "steady", "sleep 0.02; echo a")
	c.AwaitBody(t, a, "/steady", "a")
	finish := holdCall(t, c, a)
	pods := podUIDs(t, c, a)
	stop := keepCalling(t, c, a, "/steady")

	b := c.Tenant(t)
	c.Deploy(t, b, "steady", "echo b")
	c.AwaitBody(t, b, "/steady", "b")

	finish()
	if failures := stop(); len(failures) > 0 {
		t.Errorf("the bystander's calls failed: %v", failures)
	}
	after := podUIDs(t, c, a)
	for _, uid := range pods {
		if !slices.Contains(after, uid) {
			t.Errorf("the bystander lost pod %s", uid)
		}
	}
	if ended := c.Lodge.Logs("server ended"); ended != "" {
		t.Errorf("a server restarted: %s", ended)
	}
}

func TestObjectsFirst(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Namespace(t)
	pooled := c.Deploy(t, tenant, "pooled", "echo pooled")
	deployed := c.Deploy(t, tenant, "deployed", "echo deployed", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	objects := []status.Object{
		pooled, deployed, c.Environment(tenant, "binary"), framework.Package(tenant, "pooled", "", ""), framework.HTTPTrigger(tenant, "pooled", ""),
	}
	for _, obj := range objects {
		wantText(t, c.AwaitNotReady(t, obj, lodgev1.ReasonNotATenant), "fission.io/managed=true")
	}
	if answer, pods := c.Get(t, tenant, "/pooled"), podUIDs(t, c, tenant); answer.Status != http.StatusNotFound || len(pods) > 0 {
		t.Errorf("before the label: %s, and %d pods", answer, len(pods))
	}

	c.Onboard(t, tenant)
	c.AwaitBody(t, tenant, "/pooled", "pooled")
	c.AwaitBody(t, tenant, "/deployed", "deployed")
	c.AwaitReady(t, objects...)
}

func TestLateTenant(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	for i := range 50 {
		if answer := c.Call(t, framework.Request{Tenant: tenant, Path: "/hello", Router: i}); answer.Text() != "hello" {
			t.Fatalf("call %d: %s", i, answer)
		}
	}
	if pods := podUIDs(t, c, tenant); len(pods) != 1 {
		t.Errorf("50 calls in a row took %d pods", len(pods))
	}
}

func TestUnlabel(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	pooled := c.Deploy(t, tenant, "pooled", "echo pooled")
	c.Deploy(t, tenant, "deployed", "echo deployed", framework.Scaled(fissionv1.ExecutorDeployment, 1, 2))
	c.AwaitBody(t, tenant, "/pooled", "pooled")
	c.AwaitBody(t, tenant, "/deployed", "deployed")
	finish := holdCall(t, c, tenant)

	c.Unlabel(t, tenant)
	c.AwaitStatus(t, tenant, "/pooled", http.StatusNotFound)
	wantText(t, c.AwaitNotReady(t, framework.TenantOf(tenant), lodgev1.ReasonNotATenant), "drained")
	framework.Await(t, c, policy(tenant), nil)
	finish()
	awaitNoPods(t, c, tenant)
	for _, obj := range provisioned(tenant) {
		c.AwaitGone(t, obj)
	}
	c.AwaitNotReady(t, pooled, lodgev1.ReasonNotATenant)

	c.Onboard(t, tenant)
	c.AwaitBody(t, tenant, "/pooled", "pooled")
	c.AwaitBody(t, tenant, "/deployed", "deployed")
}

func TestLabelFlaps(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	kept, left := c.Namespace(t), c.Namespace(t)
	for range 5 {
		for _, tenant := range []string{kept, left} {
			framework.Update(t, c, namespace(tenant), framework.Managed)
			c.Unlabel(t, tenant)
		}
	}
	c.Onboard(t, kept)
	c.Deploy(t, kept, "hello", "echo hello")
	c.AwaitBody(t, kept, "/hello", "hello")
	for _, obj := range provisioned(left) {
		c.AwaitGone(t, obj)
	}
}

func TestNamespaceDelete(t *testing.T) {
	c := framework.Shared(t)
	busy := func() string {
		tenant := c.Tenant(t)
		c.Deploy(t, tenant, "hello", "sleep 0.02; echo hello")
		c.AwaitBody(t, tenant, "/hello", "hello")
		keepCalling(t, c, tenant, "/hello")
		return tenant
	}
	up, down, unlabelled := busy(), busy(), busy()

	c.Delete(t, namespace(up))
	c.AwaitGone(t, namespace(up))
	c.AwaitStatus(t, up, "/hello", http.StatusNotFound)

	t.Cleanup(func() { framework.Must(t, c.Lodge.Start()) })
	for _, server := range slices.Concat(c.Lodge.Routers, c.Lodge.Executors) {
		server.Stop()
	}
	c.Delete(t, namespace(down))
	c.Unlabel(t, unlabelled)
	c.AwaitGone(t, namespace(down))

	// What happened meanwhile is made up for, and a namespace of an old name is a new tenant.
	framework.Must(t, c.Lodge.Start())
	framework.Must(t, c.Lodge.AwaitReady(t.Context()))
	c.AwaitGone(t, framework.TenantOf(unlabelled))
	awaitNoPods(t, c, unlabelled)
	c.Tenant(t, func(ns *corev1.Namespace) { ns.Name = up })
	c.Deploy(t, up, "hello", "echo again")
	c.AwaitBody(t, up, "/hello", "again")
}

func TestSuspension(t *testing.T) {
	t.Parallel()
	for _, executor := range []fissionv1.ExecutorType{fissionv1.ExecutorPool, fissionv1.ExecutorDeployment, fissionv1.ExecutorContainer} {
		t.Run(string(executor), func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			tenant := c.Tenant(t)
			fn := deployHello(t, c, tenant, executor)
			c.AwaitBody(t, tenant, "/hello", "hello")

			framework.Update(t, c, namespace(tenant), func(ns *corev1.Namespace) { ns.Labels[lodgev1.Suspended] = "true" })
			if answer := c.AwaitStatus(t, tenant, "/hello", http.StatusForbidden); answer.Reason() != lodgev1.ReasonSuspended {
				t.Errorf("a suspended tenant answers %s", answer)
			}
			c.AwaitNotReady(t, framework.TenantOf(tenant), lodgev1.ReasonSuspended)
			c.AwaitNotReady(t, fn, lodgev1.ReasonSuspended)
			awaitNoPods(t, c, tenant)
			for _, obj := range provisioned(tenant) {
				framework.Await(t, c, obj, nil)
			}

			framework.Update(t, c, namespace(tenant), func(ns *corev1.Namespace) { delete(ns.Labels, lodgev1.Suspended) })
			c.AwaitReady(t, framework.TenantOf(tenant))
			c.AwaitBody(t, tenant, "/hello", "hello")
		})
	}
}

func TestSuspensionEndsAPodThatLingers(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	env := c.Environment(tenant, "binary", func(env *fissionv1.Environment) {
		env.Spec.Poolsize, env.Spec.TerminationGracePeriod = 1, 1e6
		env.Spec.Runtime.Container = &corev1.Container{Name: "binary", Lifecycle: &corev1.Lifecycle{
			PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 3000}},
		}}
	})
	c.Create(t, env)
	framework.Await(t, c, env, func(env *fissionv1.Environment) error { return unless(env.Status.Spares == 1, "has no spare") })
	pod := c.Pods(t, tenant, nil)[0]
	if grace := *pod.Spec.TerminationGracePeriodSeconds; grace != 3600 {
		t.Errorf("the grace period is %d s", grace)
	}
	c.Delete(t, &pod)
	framework.Update(t, c, namespace(tenant), annotated(lodgev1.Suspended, "true"))
	c.AwaitGone(t, &pod)
}

// deployHello makes /hello answer "hello" from a function of this type.
func deployHello(t *testing.T, c *framework.Cluster, tenant string, executor fissionv1.ExecutorType) *fissionv1.Function {
	t.Helper()
	if executor != fissionv1.ExecutorContainer {
		return c.Deploy(t, tenant, "hello", "echo hello", framework.Scaled(executor, 1, 1))
	}
	framework.NeedsProgram(t, "node")
	fn := framework.Function(tenant, "hello", "", framework.Scaled(executor, 1, 1))
	fn.Spec.Package = fissionv1.FunctionPackage{}
	fn.Spec.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{
		Name: "hello", Image: c.Images["node"].Image, Ports: []corev1.ContainerPort{{ContainerPort: 8000}},
		Command: []string{"node", "-e", `require("http").createServer((_, res) => res.end("hello")).listen(process.env.PORT, "127.0.0.1")`},
	}}}
	c.Create(t, fn, framework.HTTPTrigger(tenant, "hello", "/hello"))
	return fn
}
