//go:build e2e

package e2e_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// greeter is a function that answers with its version and the word in its Secret.
type greeter struct {
	c      *framework.Cluster
	tenant string
	path   string
	fn     *fissionv1.Function
	secret *corev1.Secret
}

func newGreeter(t *testing.T, executor fissionv1.ExecutorType) *greeter {
	c := framework.Shared(t)
	g := &greeter{c: c, tenant: c.Namespace(t, func(ns *corev1.Namespace) {
		if forStrangers(t, c) {
			ns.Annotations[lodgev1.AnnotationPlan] = paidPlan // the free one refuses calls at this test's rate
		}
	})}
	c.Onboard(t, g.tenant)

	g.secret = &corev1.Secret{ObjectMeta: framework.Meta(g.tenant, "word"), Data: map[string][]byte{"WORD": []byte("old")}}
	g.fn = framework.Function(g.tenant, "greeter", "node", framework.Scaled(executor, 0, 1))
	g.fn.Spec.Secrets = []fissionv1.Reference{{Namespace: g.tenant, Name: g.secret.Name}}
	if executor == fissionv1.ExecutorContainer {
		g.fn.Spec.Environment, g.fn.Spec.Package, g.fn.Spec.PodSpec = fissionv1.Reference{}, fissionv1.FunctionPackage{}, g.podSpec("v1")
		g.path = deploy(t, c, g.fn, g.secret)
	} else {
		g.path = deploy(t, c, g.fn, g.secret, c.Environment(g.tenant, "node"), framework.Package(g.tenant, "greeter", "node", g.code("v1")))
	}
	return g
}

// code reads the Secret once, so a new word shows only if the code is loaded again.
func (g *greeter) code(version string) string {
	return fmt.Sprintf(`const word = require("fs").readFileSync("/secrets/%s/word/WORD");
		module.exports = async () => ({ status: 200, body: "%s " + word });`, g.tenant, version)
}

func (g *greeter) podSpec(version string) *corev1.PodSpec {
	server := fmt.Sprintf(`require("http").createServer((_, response) => response.end("%s " + process.env.WORD)).listen(3000);
		process.on("SIGTERM", () => process.exit());`, version)
	return &corev1.PodSpec{Containers: []corev1.Container{{
		Name:    "greeter",
		Image:   g.c.Images["node"].Image,
		Command: []string{"node", "--eval", server},
		Ports:   []corev1.ContainerPort{{ContainerPort: 3000}},
	}}}
}

func (g *greeter) setVersion(t *testing.T, version string) {
	if g.fn.Spec.Executor() == fissionv1.ExecutorContainer {
		framework.Update(t, g.c, g.fn, func(fn *fissionv1.Function) { fn.Spec.PodSpec = g.podSpec(version) })
		return
	}
	pkg := &fissionv1.Package{ObjectMeta: framework.Meta(g.tenant, g.fn.Name)}
	framework.Update(t, g.c, pkg, func(pkg *fissionv1.Package) { pkg.Spec.Deployment = framework.Literal(g.code(version)) })
}

func (g *greeter) setIdle(t *testing.T, seconds int) {
	framework.Update(t, g.c, g.fn, func(fn *fissionv1.Function) { fn.Spec.IdleTimeout = &seconds })
}

// change waits until the answer has gone from before to after, and fails if any call meanwhile gets another.
func (g *greeter) change(t *testing.T, before, after string, do func()) {
	stop := make(chan struct{})
	var caller sync.WaitGroup
	defer caller.Wait()
	defer close(stop)
	caller.Go(func() {
		for {
			// A POST, since the client would repeat a GET whose connection broke.
			got, err := g.c.Do(t.Context(), framework.Request{Tenant: g.tenant, Method: http.MethodPost, Path: g.path})
			known := got.Text() == before || got.Text() == after
			if err != nil || got.Status != http.StatusOK || !known {
				t.Errorf("a call during the change got %s, %v", got, err)
				return
			}
			select {
			case <-stop:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	old := g.c.OwnAndBorrowed(t, g.tenant, map[string]string{fissionv1.LabelFunctionName: g.fn.Name})
	do()
	g.c.AwaitBody(t, g.tenant, g.path, after)
	for _, pod := range old {
		g.c.AwaitGone(t, &pod)
	}
	g.wantAtOnce(t, after)
}

func (g *greeter) wantAtOnce(t *testing.T, want string) {
	t.Helper()
	if got := g.c.Get(t, g.tenant, g.path); got.Status != http.StatusOK || got.Text() != want {
		t.Errorf("got %s, want 200 %q", got, want)
	}
}

// awaitNone waits until the tenant has no shared pod, and nothing of Lodge's in any of the lists.
func (g *greeter) awaitNone(t *testing.T, lists ...client.ObjectList) {
	t.Helper()
	g.c.AwaitBorrowed(t, g.tenant, 0)
	framework.Eventually(t, func() (err error) {
		for _, list := range lists {
			err = errors.Join(err, g.c.Client.List(t.Context(), list, client.InNamespace(g.tenant), client.HasLabels{lodgev1.LabelRole}))
			if n := meta.LenList(list); n > 0 {
				err = errors.Join(err, fmt.Errorf("%T still has %d items", list, n))
			}
		}
		return err
	})
}

func TestExecutorTypes(t *testing.T) {
	t.Parallel()
	// Each step starts from what the one before it left.
	steps := []struct {
		name string
		run  func(*testing.T, *greeter)
	}{
		{"call", func(t *testing.T, g *greeter) {
			g.c.AwaitBody(t, g.tenant, g.path, "v1 old")
			g.c.AwaitCondition(t, g.fn, lodgev1.ConditionReady, "True", lodgev1.ReasonLive)
			framework.Eventually(t, func() error {
				labels := map[string]string{fissionv1.LabelFunctionUID: string(g.fn.UID), fissionv1.LabelExecutorType: string(g.fn.Spec.Executor())}
				if pods := g.c.OwnAndBorrowed(t, g.tenant, labels); len(pods) != 1 {
					return fmt.Errorf("%d pods have the labels %v, want 1", len(pods), labels)
				}
				return nil
			})
		}},
		{"update", func(t *testing.T, g *greeter) {
			g.change(t, "v1 old", "v2 old", func() { g.setVersion(t, "v2") })
		}},
		{"secret change", func(t *testing.T, g *greeter) {
			g.change(t, "v2 old", "v2 new", func() {
				framework.Update(t, g.c, g.secret, func(secret *corev1.Secret) { secret.Data["WORD"] = []byte("new") })
			})
		}},
		{"idle", func(t *testing.T, g *greeter) {
			g.setIdle(t, 1)
			g.awaitNone(t, &corev1.PodList{})
		}},
		{"wake", func(t *testing.T, g *greeter) {
			g.setIdle(t, 3600)
			g.c.AwaitReady(t, g.fn)
			g.wantAtOnce(t, "v2 new")
		}},
		{"offboard", func(t *testing.T, g *greeter) {
			g.c.Unlabel(t, g.tenant)
			g.c.AwaitStatus(t, g.tenant, g.path, http.StatusNotFound)
			g.c.AwaitGone(t, framework.TenantOf(g.tenant))
			g.awaitNone(t, &corev1.PodList{}, &appsv1.DeploymentList{}, &rbacv1.RoleBindingList{}, &corev1.ServiceAccountList{})
			g.c.AwaitNotReady(t, g.fn, lodgev1.ReasonNotATenant)
		}},
		{"return", func(t *testing.T, g *greeter) {
			g.c.Onboard(t, g.tenant)
			g.c.AwaitBody(t, g.tenant, g.path, "v2 new")
		}},
	}
	for _, executor := range []fissionv1.ExecutorType{fissionv1.ExecutorPool, fissionv1.ExecutorDeployment, fissionv1.ExecutorContainer} {
		t.Run(string(executor), func(t *testing.T) {
			t.Parallel()
			g := newGreeter(t, executor)
			for _, step := range steps {
				if !t.Run(step.name, func(t *testing.T) { step.run(t, g) }) {
					return
				}
			}
		})
	}
}
