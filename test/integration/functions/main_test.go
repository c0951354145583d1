package functions

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) {
	framework.MainWithLodge(m, framework.Options{Tuning: stack.Tuning{Executor: func(config *executor.Config) {
		meterReads(config)
		offerPatchedRuntimes(config)
	}}})
}

// start gives a parallel test a tenant of its own.
func start(t *testing.T, edits ...func(*corev1.Namespace)) (*framework.Cluster, string) {
	t.Helper()
	t.Parallel()
	c := framework.Shared(t)
	return c, c.Tenant(t, edits...)
}

// startOnPlan is start with a plan of the test's own.
func startOnPlan(t *testing.T, limits lodgev1.Limits) (*framework.Cluster, string) {
	t.Helper()
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan")), Spec: lodgev1.TenantPlanSpec{Limits: limits}}
	framework.Shared(t).Create(t, plan)
	return start(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name })
}

// pods returns a namespace's pods with these labels that are not being deleted.
func pods(t *testing.T, c *framework.Cluster, namespace string, labels client.MatchingLabels) []corev1.Pod {
	t.Helper()
	var list corev1.PodList
	framework.Must(t, c.Client.List(t.Context(), &list, client.InNamespace(namespace), labels))
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

func awaitPods(t *testing.T, c *framework.Cluster, namespace string, labels client.MatchingLabels, want int) (found []corev1.Pod) {
	t.Helper()
	framework.Eventually(t, func() error {
		if found = pods(t, c, namespace, labels); len(found) != want {
			return fmt.Errorf("%d pods have labels %v, want %d", len(found), labels, want)
		}
		return nil
	})
	return found
}

func of(function string) client.MatchingLabels {
	return client.MatchingLabels{fissionv1.LabelFunctionName: function}
}

func spare() client.MatchingLabels { return client.MatchingLabels{fissionv1.LabelManaged: "true"} }

func poolsize(n int) func(*fissionv1.Environment) {
	return func(env *fissionv1.Environment) { env.Spec.Poolsize = n }
}

func awaitSpares(t *testing.T, c *framework.Cluster, env *fissionv1.Environment, want int32) {
	t.Helper()
	framework.Await(t, c, env, func(env *fissionv1.Environment) error {
		if env.Status.Spares != want || env.Status.ObservedGeneration != env.Generation {
			return fmt.Errorf("has %d spares, want %d", env.Status.Spares, want)
		}
		return nil
	})
}

// setCode replaces the code of the Package that is named after fn.
func setCode(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, source string) {
	t.Helper()
	framework.Update(t, c, &fissionv1.Package{ObjectMeta: framework.Meta(fn.Namespace, fn.Name)}, func(pkg *fissionv1.Package) {
		pkg.Spec.Deployment = framework.Literal(source)
	})
}

// awaitLive waits until status says that source is what answers.
func awaitLive(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, source string) {
	t.Helper()
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		if fn.Status.Code != code.Digest(framework.Literal(source)) {
			return fmt.Errorf("status is about other code")
		}
		return nil
	})
	c.AwaitCondition(t, fn, lodgev1.ConditionLoaded, metav1.ConditionTrue, lodgev1.ReasonLive)
}

// traffic calls a path through both routers until it is stopped, and fails the test on any answer but 200.
type traffic struct {
	stop func()

	mu      sync.Mutex
	answers []string
}

func startTraffic(t *testing.T, c *framework.Cluster, tenant, path string) *traffic {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	tr := &traffic{}
	var callers sync.WaitGroup
	for router := range 2 {
		callers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
				response, err := c.Do(context.WithoutCancel(ctx), framework.Request{Tenant: tenant, Path: path, Router: router})
				if err != nil || response.Status != http.StatusOK {
					t.Errorf("a call on router %d failed: %v %v", router, response, err)
					return
				}
				tr.mu.Lock()
				tr.answers = append(tr.answers, response.Text())
				tr.mu.Unlock()
			}
		})
	}
	tr.stop = func() { cancel(); callers.Wait() }
	t.Cleanup(tr.stop)
	return tr
}

// next waits for n more answers, and returns them.
func (tr *traffic) next(t *testing.T, n int) (answers []string) {
	t.Helper()
	tr.mu.Lock()
	from := len(tr.answers)
	tr.mu.Unlock()
	framework.Eventually(t, func() error {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		if answers = slices.Clone(tr.answers[from:]); len(answers) < n && !t.Failed() {
			return fmt.Errorf("%d of %d answers so far", len(answers), n)
		}
		return nil
	})
	return answers
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not mention %q", text, part)
		}
	}
}
