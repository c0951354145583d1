package functions

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

const notAZip = "PK\x03\x04 is all that this has of a zip"

// deployVersioned returns a function that answers "good", once that is its first version.
func deployVersioned(t *testing.T, c *framework.Cluster, tenant string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
	t.Helper()
	fn := c.Deploy(t, tenant, "hello", "echo good", append(edits, func(fn *fissionv1.Function) {
		fn.Spec.Versioning, fn.Spec.IdleTimeout = &fissionv1.Versioning{}, new(0)
	})...)
	c.AwaitBody(t, tenant, "/hello", "good")
	awaitVersion(t, c, fn, "hello-v1")
	return fn
}

func awaitVersion(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, want string) {
	t.Helper()
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		if fn.Status.Version != want {
			return fmt.Errorf("status.version is %q, want %q", fn.Status.Version, want)
		}
		return nil
	})
}

// wantColdAnswer makes one call, once no pod is left that could serve it.
func wantColdAnswer(t *testing.T, c *framework.Cluster, tenant, want string) {
	t.Helper()
	awaitPods(t, c, tenant, of("hello"), 0)
	if got := c.Get(t, tenant, "/hello"); got.Text() != want {
		t.Fatalf("a cold call got %s, want %q", got, want)
	}
}

func TestTheLastVersionServesAfterABadApply(t *testing.T) {
	t.Parallel()
	for name, executor := range map[string]func(*fissionv1.Function){
		"poolmgr": func(*fissionv1.Function) {}, "newdeploy": framework.Scaled(fissionv1.ExecutorDeployment, 0, 1),
	} {
		t.Run(name, func(t *testing.T) {
			c, tenant := start(t)
			fn := deployVersioned(t, c, tenant, executor)

			framework.Update(t, c, fn, func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "absent"}} })
			wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonSecretNotFound), "absent", "hello-v1 still serves")
			wantColdAnswer(t, c, tenant, "good")

			setCode(t, c, fn, notAZip)
			framework.Update(t, c, fn, func(fn *fissionv1.Function) { fn.Spec.Secrets = nil })
			load := startTraffic(t, c, tenant, "/hello")
			wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonBadArchive), "hello-v1 still serves")
			load.next(t, 2)
			load.stop()
			wantColdAnswer(t, c, tenant, "good")

			setCode(t, c, fn, "echo mended")
			c.AwaitBody(t, tenant, "/hello", "mended")
			c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
		})
	}
}

func TestTheLastVersionServesAfterARestart(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	fn := deployVersioned(t, c, tenant)
	setCode(t, c, fn, notAZip)
	load := startTraffic(t, c, tenant, "/hello")
	c.AwaitNotReady(t, fn, lodgev1.ReasonBadArchive)
	load.stop()
	awaitPods(t, c, tenant, of("hello"), 0)

	c.Lodge.Restart(t, c.Lodge.Executors[0])
	wantColdAnswer(t, c, tenant, "good")
	wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonBadArchive), "hello-v1 still serves")
}

func TestAVersionHasPodsOfItsOwn(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		fn := deployVersioned(t, c, tenant, executor, func(fn *fissionv1.Function) { fn.Spec.RequestsPerPod = 10 })
		setCode(t, c, fn, "echo newer")
		c.AwaitBody(t, tenant, "/hello", "newer")
		awaitVersion(t, c, fn, "hello-v2")
		version := &fissionv1.FunctionVersion{ObjectMeta: framework.Meta(tenant, "hello-v1")}
		c.AwaitCondition(t, version, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonNotLoadedYet)
		own := client.MatchingLabels{fissionv1.LabelFunctionVersion: version.Name}
		awaitPods(t, c, tenant, own, 0)

		c.Create(t, framework.HTTPTrigger(tenant, "pinned", "/pinned", func(trigger *fissionv1.HTTPTrigger) {
			trigger.Spec.FunctionReference.Name, trigger.Spec.FunctionReference.Version = "hello", version.Name
		}))
		c.AwaitBody(t, tenant, "/pinned", "good")
		load := startTraffic(t, c, tenant, "/pinned")
		awaitPods(t, c, tenant, own, 1)
		c.AwaitCondition(t, version, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
		load.stop()
		awaitPods(t, c, tenant, own, 0)
	})
}
