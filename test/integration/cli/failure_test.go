package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// serving describes all that decides how the function "app" answers, but for its code.
func serving(t *testing.T, c *framework.Cluster, tenant string) []any {
	fn := framework.Await(t, c, &fissionv1.Function{ObjectMeta: framework.Meta(tenant, "app")}, nil)
	state := []any{fn.Spec, fn.Annotations[lodgev1.AnnotationCommand], fn.Annotations[lodgev1.AnnotationAwaitsCode]}
	var (
		routes fissionv1.HTTPTriggerList
		timers fissionv1.TimeTriggerList
	)
	framework.Must(t, c.Client.List(t.Context(), &routes, client.InNamespace(tenant)))
	framework.Must(t, c.Client.List(t.Context(), &timers, client.InNamespace(tenant)))
	for _, route := range routes.Items {
		state = append(state, route.Spec)
	}
	for _, timer := range timers.Items {
		state = append(state, timer.Spec)
	}
	return state
}

// callThroughout fails the test for any other answer until stop is called.
func callThroughout(t *testing.T, c *framework.Cluster, tenant, path, want string) (stop func()) {
	var calling sync.WaitGroup
	done := make(chan struct{})
	calling.Go(func() {
		for tick := time.Tick(50 * time.Millisecond); ; {
			if got := c.Call(t, framework.Request{Tenant: tenant, Path: path}); got.Text() != want {
				t.Errorf("a call got %s, want %q", got, want)
				return
			}
			select {
			case <-done:
				return
			case <-tick:
			}
		}
	})
	stop = sync.OnceFunc(func() { close(done); calling.Wait() })
	t.Cleanup(stop)
	return stop
}

func TestFailedDeploy(t *testing.T) {
	t.Parallel()
	const script = `echo "$(cat "$(dirname "$0")/made") $WORD"`
	others := []string{"--route", "/new", "--var", "WORD=new", "--schedule", "@daily", "--call-timeout", "7s"}
	for name, fail := range map[string]func(t *testing.T, me user, dir string, deploy []string){
		"build": func(t *testing.T, me user, dir string, deploy []string) {
			save(t, dir, "build.sh", "exit 1")
			me.fails(deploy...).says("BuildFailed", "put back")
		},
		"load after a build, twice": func(t *testing.T, me user, dir string, deploy []string) {
			for _, broken := range []string{"if", "case"} {
				save(t, dir, "main.sh", broken)
				me.fails(deploy...).says("LoadFailed", "put back")
			}
		},
		"load": func(t *testing.T, me user, dir string, deploy []string) {
			framework.Must(t, os.Remove(filepath.Join(dir, "build.sh")))
			save(t, dir, "main.sh", "if")
			me.fails(deploy...).says("LoadFailed", "put back")
		},
		"timeout": func(t *testing.T, me user, dir string, deploy []string) {
			save(t, dir, "build.sh", "sleep 600")
			me.fails(append(deploy, "--timeout", "5s")...).says("timed out")
		},
		"interrupt": func(t *testing.T, me user, dir string, deploy []string) {
			save(t, dir, "build.sh", "sleep 600")
			cmd := me.start(deploy...)
			cmd.awaits("building")
			cmd.stop()
			cmd.exits(130).says("put back")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, tenant, me := newCustomer(t)
			dir := t.TempDir()
			save(t, dir, "main.sh", script)
			// A second build of the same source would give another answer.
			save(t, dir, "build.sh", "date +%N > made")
			deploy := []string{"deploy", dir, "--name", "app"}
			me.ok(append(deploy, "--var", "WORD=old", "--schedule", "@yearly")...).says("as version app-v1")
			before, answer := serving(t, c, tenant), c.Call(t, framework.Request{Tenant: tenant, Path: "/app"}).Text()

			stop := callThroughout(t, c, tenant, "/app", answer)
			fail(t, me, dir, slices.Concat(deploy, others))
			stop()
			if diff := cmp.Diff(before, serving(t, c, tenant)); diff != "" {
				t.Errorf("the failed deploy has changed:\n%s", diff)
			}
			if pkg := appPackage(t, c, tenant); pkg.Status.BuildStatus != fissionv1.BuildSucceeded {
				t.Errorf("the Package that was put back is %s", pkg.Status.BuildStatus)
			}
			fn := &fissionv1.Function{ObjectMeta: framework.Meta(tenant, "app")}
			framework.Update(t, c, fn, func(fn *fissionv1.Function) { fn.Spec.IdleTimeout = new(0) })
			framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
				if fn.Status.Pods > 0 {
					return fmt.Errorf("it has %d pods", fn.Status.Pods)
				}
				return nil
			})
			me.ok("invoke", "app").prints(answer)
			me.ok("list").says("app True", "v1 @yearly")
		})
	}
}

func TestFailedFirstDeployLeavesItsCauseAndNoRoute(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	me.fails(append(app(t, "if", ""), "--schedule", "@daily")...).says("LoadFailed").omits("trigger/")
	me.ok("logs", "app").says("LoadFailed")
	me.ok(app(t, "echo mended", "")...).says("httptrigger/app created", "app-v1")
	c.AwaitBody(t, tenant, "/app", "mended")
}

func TestFailedDeployOfAFunctionWithoutVersions(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	c.Create(t, c.Environment(tenant, "own"), framework.Package(tenant, "app", "own", "echo old"),
		framework.Function(tenant, "app", "own"), framework.HTTPTrigger(tenant, "app", "/app"))
	c.AwaitBody(t, tenant, "/app", "old")
	stop := callThroughout(t, c, tenant, "/app", "old")
	me.fails(app(t, "if", "")...).says("first version", "LoadFailed")
	stop()
	me.ok(app(t, "echo new", "")...).says("app-v2")
}

func TestFailedDeployLeavesANewerOneAlone(t *testing.T) {
	t.Parallel()
	_, _, me := newCustomer(t)
	me.ok(app(t, "echo old", "")...)
	slow := app(t, "echo slow", "")
	save(t, slow[1], "build.sh", "sleep 600")
	a := me.start(slow...)
	a.awaits("building")
	me.ok(app(t, "echo newer", "")...)
	a.exits(1).says("another deploy").omits("put back")
	me.ok("invoke", "app").prints("newer")
}

func TestRefusedRoutePutsTheCodeBack(t *testing.T) {
	t.Parallel()
	plan := createPlan(t, framework.Shared(t), func(plan *lodgev1.TenantPlanSpec) { plan.Limits.Routes = new(int32(2)) })
	c, tenant, me := newCustomer(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan })
	me.ok(app(t, "echo old", "")...)
	before := serving(t, c, tenant)
	me.fails(append(app(t, "echo new", ""), "--route", "/a", "--route", "/b", "--route", "/c")...)
	if diff := cmp.Diff(before, serving(t, c, tenant)); diff != "" {
		t.Errorf("the failed deploy has changed:\n%s", diff)
	}
	c.AwaitBody(t, tenant, "/app", "old")
}
