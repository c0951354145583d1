package functions

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func awaitReason(t *testing.T, c *framework.Cluster, tenant, path, reason string) framework.Response {
	t.Helper()
	return c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: path}, func(r framework.Response) error {
		if r.Reason() == lodgev1.ReasonNoPodAvailable {
			t.Fatalf("the call was left to wait instead of being told %s", reason)
		}
		if r.Reason() != reason {
			return fmt.Errorf("want reason %s", reason)
		}
		return nil
	})
}

func TestBrokenFunction(t *testing.T) {
	type objects struct {
		env *fissionv1.Environment
		pkg *fissionv1.Package
		fn  *fissionv1.Function
	}
	for name, tt := range map[string]struct {
		plant           func(objects)
		reason, mention string
	}{
		"code that does not load": {func(o objects) {
			o.pkg.Spec.Deployment, o.fn.Spec.Package.FunctionName = framework.Literal(zipOf("run.sh", "echo hello")), "absent.sh"
		}, lodgev1.ReasonLoadFailed, "absent.sh"},
		"a missing Secret": {func(o objects) {
			o.fn.Spec.Secrets = []fissionv1.Reference{{Name: "absent"}}
		}, lodgev1.ReasonSecretNotFound, "absent"},
		"a wrong image": {func(o objects) {
			o.env.Spec.Runtime.Image = "example.com/absent:1"
		}, lodgev1.ReasonImagePullFailed, "example.com/absent:1"},
		"source without a builder": {func(o objects) {
			o.env.Spec.Builder, o.pkg.Spec.Source, o.pkg.Spec.Deployment = fissionv1.Builder{}, o.pkg.Spec.Deployment, fissionv1.Archive{}
		}, lodgev1.ReasonPackageNotReady, "builder"},
		"a missing Environment": {func(o objects) { o.fn.Spec.Environment.Name = "absent" }, lodgev1.ReasonEnvironmentNotFound, "absent"},
		"a missing Package":     {func(o objects) { o.fn.Spec.Package.PackageRef.Name = "absent" }, lodgev1.ReasonPackageNotFound, "absent"},
		"a foreign Secret": {func(o objects) {
			o.fn.Spec.Secrets = []fissionv1.Reference{{Name: "db", Namespace: "default"}}
		}, lodgev1.ReasonForeignReference, "spec.secrets"},
		"a host namespace": {func(o objects) {
			o.env.Spec.Runtime.PodSpec = &corev1.PodSpec{HostNetwork: true}
		}, lodgev1.ReasonInvalidPodSpec, "hostNetwork"},
	} {
		t.Run(name, func(t *testing.T) {
			eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
				c, tenant := start(t)
				o := objects{c.Environment(tenant, "binary"), framework.Package(tenant, "hello", "binary", "echo hello"), framework.Function(tenant, "hello", "binary", executor)}
				tt.plant(o)
				c.Create(t, o.env, o.pkg, o.fn, framework.HTTPTrigger(tenant, "hello", "/hello"))

				awaitReason(t, c, tenant, "/hello", tt.reason)
				framework.Eventually(t, func() error {
					if message := c.AwaitNotReady(t, o.fn, tt.reason); !strings.Contains(message, tt.mention) {
						return fmt.Errorf("%q does not mention %q", message, tt.mention)
					}
					return nil
				})
			})
		})
	}
}

func TestCodeThatDoesNotLoadGetsNoPodForEachCall(t *testing.T) {
	c, tenant := start(t)
	watcher, err := c.Client.Watch(t.Context(), &corev1.PodList{}, client.InNamespace(tenant))
	framework.Must(t, err)
	c.Deploy(t, tenant, "hello", "PK\x03\x04")
	const calls = 100
	for range calls {
		awaitReason(t, c, tenant, "/hello", lodgev1.ReasonBadArchive)
	}
	c.Create(t, &corev1.Pod{ObjectMeta: framework.Meta(tenant, "end"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "end", Image: "end"}}}})
	seen := map[string]bool{}
	for event := range watcher.ResultChan() {
		if seen[event.Object.(*corev1.Pod).Name] = true; seen["end"] {
			break
		}
	}
	// Back-off allows six pods in the two minutes that no run of this test reaches.
	if started := len(seen) - 1; started > 6 {
		t.Errorf("%d calls started %d pods", calls, started)
	}
}

func TestAMissingSecretIsNoticedWhenItComes(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "echo hello", func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "late"}} })
	c.AwaitNotReady(t, fn, lodgev1.ReasonSecretNotFound)
	c.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "late")})
	c.AwaitReady(t, fn)
	c.AwaitBody(t, tenant, "/hello", "hello")
}

func TestRuntimeCrash(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		victim := filepath.Join(t.TempDir(), "pid")
		c.Deploy(t, tenant, "hello", fmt.Sprintf(`[ "$REQUEST_METHOD" = GET ] || { echo $PPID >'%s'; kill -KILL $PPID; }; echo hello`, victim), executor)
		c.AwaitBody(t, tenant, "/hello", "hello")
		for router := range 2 {
			if crash := c.Call(t, framework.Request{Tenant: tenant, Path: "/hello", Method: http.MethodPost}); crash.Status != http.StatusBadGateway {
				t.Fatalf("the call in flight got %s, want 502", crash)
			}
			awaitExit(t, victim)
			if next := c.Call(t, framework.Request{Tenant: tenant, Path: "/hello", Router: router}); next.Text() != "hello" {
				t.Fatalf("the next call got %s", next)
			}
		}
	})
}

// awaitExit waits for the end of the process whose id is in a file. A dying process closes
// its sockets one by one, so it can still take a call just after it has reset another.
func awaitExit(t *testing.T, file string) {
	t.Helper()
	text, err := os.ReadFile(file)
	framework.Must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	framework.Must(t, err)
	framework.Eventually(t, func() error {
		if syscall.Kill(pid, 0) == nil {
			return fmt.Errorf("process %d is still there", pid)
		}
		return nil
	})
}

func TestDeadAddress(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		c.Deploy(t, tenant, "hello", "/bin/sleep 0.2; echo $PPID", executor, func(fn *fissionv1.Function) { fn.Spec.RequestsPerPod = 10 })
		process := c.AwaitStatus(t, tenant, "/hello", http.StatusOK).Text()
		load := startTraffic(t, c, tenant, "/hello")
		load.next(t, 2)

		pod := awaitPods(t, c, tenant, of("hello"), 1)[0]
		c.Delete(t, &pod)
		c.AwaitGone(t, &pod)
		if answers := load.next(t, 4); answers[len(answers)-1] == process {
			t.Errorf("the deleted pod's process still answers")
		}
	})
}

func TestPodLeak(t *testing.T) {
	c, tenant := start(t)
	env := c.Environment(tenant, "binary", poolsize(1))
	c.Create(t, env)
	fn := c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	c.Delete(t, env)
	awaitPods(t, c, tenant, nil, 0)
	c.AwaitNotReady(t, fn, lodgev1.ReasonEnvironmentNotFound)
}
