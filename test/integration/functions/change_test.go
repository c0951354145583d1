package functions

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// eachType runs a test for both executor types that load a Package.
func eachType(t *testing.T, test func(*testing.T, func(*fissionv1.Function))) {
	t.Parallel()
	t.Run("poolmgr", func(t *testing.T) { test(t, func(*fissionv1.Function) {}) })
	t.Run("newdeploy", func(t *testing.T) { test(t, framework.Scaled(fissionv1.ExecutorDeployment, 1, 1)) })
}

func TestStaleCode(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		updateUnderLoad(t, c, c.Deploy(t, tenant, "hello", "echo 0", executor), 2)
	})
}

func TestSmallPool(t *testing.T) {
	c, tenant := start(t)
	c.Create(t, c.Environment(tenant, "binary", poolsize(1)))
	updateUnderLoad(t, c, c.Deploy(t, tenant, "hello", "echo 0", func(fn *fissionv1.Function) { fn.Spec.Concurrency = 1 }), 5)
}

func updateUnderLoad(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, updates int) {
	c.AwaitBody(t, fn.Namespace, "/hello", "0")
	load := startTraffic(t, c, fn.Namespace, "/hello")
	for version := 1; version <= updates; version++ {
		load.next(t, 2)
		source := fmt.Sprint("echo ", version)
		setCode(t, c, fn, source)
		awaitLive(t, c, fn, source)
		for router := range 6 {
			if got := c.Call(t, framework.Request{Tenant: fn.Namespace, Path: "/hello", Router: router}); got.Text() != fmt.Sprint(version) {
				t.Fatalf("version %d is live, but the answer is %s", version, got)
			}
		}
	}
}

func TestBrokenUpdate(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		fn := c.Deploy(t, tenant, "hello", "echo working", executor)
		c.AwaitBody(t, tenant, "/hello", "working")
		load := startTraffic(t, c, tenant, "/hello")

		setCode(t, c, fn, "PK\x03\x04 is all that this has of a zip")
		wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonBadArchive), "zip", "last working")
		c.AwaitCondition(t, fn, lodgev1.ConditionLoaded, metav1.ConditionFalse, lodgev1.ReasonBadArchive)
		if answers := slices.Compact(load.next(t, 6)); !slices.Equal(answers, []string{"working"}) {
			t.Errorf("answers = %q, want the last working code's", answers)
		}

		setCode(t, c, fn, "echo working")
		awaitLive(t, c, fn, "echo working") // a rollback to the pods that never stopped
		setCode(t, c, fn, "echo mended")
		awaitLive(t, c, fn, "echo mended")
		c.AwaitBody(t, tenant, "/hello", "mended")
	})
}

func TestImageChange(t *testing.T) {
	c, tenant := start(t)
	env := c.Environment(tenant, "binary", poolsize(1))
	c.Create(t, env)
	c.Deploy(t, tenant, "hello", "echo hello", func(fn *fissionv1.Function) { fn.Spec.RequestsPerPod = 10 })
	c.AwaitBody(t, tenant, "/hello", "hello")
	startTraffic(t, c, tenant, "/hello")

	const image = "example.com/other/binary-env:2"
	framework.Update(t, c, env, func(env *fissionv1.Environment) { env.Spec.Runtime.Image = image })
	framework.Eventually(t, func() error {
		for _, pod := range pods(t, c, tenant, nil) {
			if !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == image }) {
				return fmt.Errorf("pod %s still has the old image", pod.Name)
			}
		}
		return nil
	})
	warm := awaitPods(t, c, tenant, of("hello"), 1)[0]
	waiting := awaitPods(t, c, tenant, spare(), 1)[0]

	framework.Update(t, c, env, poolsize(2))
	awaitSpares(t, c, env, 2)
	after := awaitPods(t, c, tenant, nil, 3)
	for _, kept := range []corev1.Pod{warm, waiting} {
		if !slices.ContainsFunc(after, func(pod corev1.Pod) bool { return pod.UID == kept.UID }) {
			t.Errorf("a change of poolsize replaced pod %s", kept.Name)
		}
	}
}

func TestSecretChange(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		secret := &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db"), Data: map[string][]byte{"password": []byte("one")}}
		settings := &corev1.ConfigMap{ObjectMeta: framework.Meta(tenant, "settings"), Data: map[string]string{"mode": "-a"}}
		c.Create(t, secret, settings)
		script := fmt.Sprintf(`read -r a <"$LODGE_ROOT/secrets/%s/db/password"; read -r b <"$LODGE_ROOT/configs/%[1]s/settings/mode"; echo "$a$b"`, tenant)
		c.Deploy(t, tenant, "hello", script, executor, func(fn *fissionv1.Function) {
			fn.Spec.Secrets, fn.Spec.ConfigMaps = []fissionv1.Reference{{Name: "db", Namespace: tenant}}, []fissionv1.Reference{{Name: "settings"}}
		})
		c.AwaitBody(t, tenant, "/hello", "one-a")
		startTraffic(t, c, tenant, "/hello")

		framework.Update(t, c, secret, func(s *corev1.Secret) { s.Data["password"] = []byte("two") })
		c.AwaitBody(t, tenant, "/hello", "two-a")
		framework.Update(t, c, settings, func(s *corev1.ConfigMap) { s.Data["mode"] = "-b" })
		c.AwaitBody(t, tenant, "/hello", "two-b")
	})
}

func TestAFunctionThatIsMadeAgainGetsNewPods(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "echo $PPID")
	first := c.AwaitStatus(t, tenant, "/hello", http.StatusOK).Text()
	c.Delete(t, fn)
	awaitPods(t, c, tenant, nil, 0)
	c.Create(t, framework.Function(tenant, "hello", "binary"))
	if again := c.AwaitStatus(t, tenant, "/hello", http.StatusOK).Text(); again == first {
		t.Errorf("process %s answers for both Functions", first)
	}
}
