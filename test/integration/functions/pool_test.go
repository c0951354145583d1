package functions

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/test/framework"
)

func TestEmptyPool(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonNotLoadedYet)
	awaitPods(t, c, tenant, nil, 0)

	c.AwaitBody(t, tenant, "/hello", "hello")
	awaitLive(t, c, fn, "echo hello")
	awaitPods(t, c, tenant, nil, 1)
}

func TestACallTakesASpareWhichIsReplaced(t *testing.T) {
	c, tenant := start(t)
	env := c.Environment(tenant, "binary", poolsize(2), func(env *fissionv1.Environment) { env.Labels = map[string]string{"team": "blue"} })
	c.Create(t, env)
	fn := c.Deploy(t, tenant, "hello", "echo hello")
	awaitSpares(t, c, env, 2)
	spares := awaitPods(t, c, tenant, spare(), 2)

	c.AwaitBody(t, tenant, "/hello", "hello")
	pod := awaitPods(t, c, tenant, of("hello"), 1)[0]
	if pod.UID != spares[0].UID && pod.UID != spares[1].UID {
		t.Errorf("pod %s answered, which was no spare", pod.Name)
	}
	want := map[string]string{
		"executorType": "poolmgr", "managed": "false", "team": "blue", lodgev1.LabelRole: lodgev1.RolePool,
		"environmentName": "binary", "environmentNamespace": tenant, "environmentUid": string(env.UID),
		"functionName": "hello", "functionNamespace": tenant, "functionUid": string(fn.UID),
	}
	for label, value := range want {
		if pod.Labels[label] != value {
			t.Errorf("label %s = %q, want %q", label, pod.Labels[label], value)
		}
	}
	if !metav1.IsControlledBy(&pod, env) {
		t.Errorf("owners = %v, want the Environment", pod.OwnerReferences)
	}
	awaitPods(t, c, tenant, spare(), 2)
}

func zipOf(name, content string) string {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	entry, _ := archive.Create(name)
	fmt.Fprint(entry, content)
	archive.Close()
	return zipped.String()
}

func TestWaysToGiveCode(t *testing.T) {
	t.Parallel()
	zipped := zipOf("bin/run.sh", "echo hello")
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, zipped) }))
	t.Cleanup(files.Close)
	sum := fissionv1.Checksum{Type: fissionv1.ChecksumSHA256, Sum: code.Digest(framework.Literal(zipped))}

	for name, tt := range map[string]struct {
		version    int
		archive    fissionv1.Archive
		entrypoint string
	}{
		"version 1":             {1, framework.Literal("echo hello"), ""},
		"a literal zip":         {3, framework.Literal(zipped), "bin/run.sh"},
		"a literal not cached":  {3, framework.Literal("echo hello\n#" + strings.Repeat("x", 200<<10)), ""},
		"a URL":                 {3, fissionv1.Archive{URL: files.URL}, "bin/run.sh"},
		"a URL with a checksum": {2, fissionv1.Archive{URL: files.URL, Checksum: sum}, "bin/run.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			c, tenant := start(t)
			c.Create(t,
				c.Environment(tenant, "binary", func(env *fissionv1.Environment) { env.Spec.Version = tt.version }),
				framework.Package(tenant, "hello", "binary", "", func(pkg *fissionv1.Package) { pkg.Spec.Deployment = tt.archive }),
				framework.Function(tenant, "hello", "binary", func(fn *fissionv1.Function) { fn.Spec.Package.FunctionName = tt.entrypoint }),
				framework.HTTPTrigger(tenant, "hello", "/hello"))
			c.AwaitBody(t, tenant, "/hello", "hello")
		})
	}
}

func TestOverlaysReachThePod(t *testing.T) {
	c, tenant := start(t)
	c.Create(t, c.Environment(tenant, "binary", func(env *fissionv1.Environment) {
		env.Spec.Runtime.Container = &corev1.Container{Name: "binary", Env: []corev1.EnvVar{{Name: "A", Value: "container"}}}
		env.Spec.Runtime.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{Name: "binary", Env: []corev1.EnvVar{{Name: "B", Value: "podspec"}}}}}
	}))
	c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	for _, container := range awaitPods(t, c, tenant, of("hello"), 1)[0].Spec.Containers {
		want := []corev1.EnvVar{{Name: "A", Value: "container"}, {Name: "B", Value: "podspec"}}
		if diff := cmp.Diff(want, container.Env); container.Name != "fetcher" && diff != "" {
			t.Errorf("environment (-want +got):\n%s", diff)
		}
	}
}

func TestIdlePodsGoExceptThoseRetained(t *testing.T) {
	c, tenant := start(t)
	c.Deploy(t, tenant, "retained", "echo $PPID", func(fn *fissionv1.Function) { fn.Spec.IdleTimeout, fn.Spec.RetainPods = new(0), 1 })
	c.Deploy(t, tenant, "brief", "echo hello", func(fn *fissionv1.Function) { fn.Spec.IdleTimeout = new(3) })
	process := c.AwaitStatus(t, tenant, "/retained", http.StatusOK).Text()
	c.AwaitBody(t, tenant, "/brief", "hello")

	// The brief one's pod idles out later than the retained one's would.
	if left := awaitPods(t, c, tenant, nil, 1)[0]; left.Labels[fissionv1.LabelFunctionName] != "retained" {
		t.Errorf("the pod that is left has labels %v", left.Labels)
	}
	if got := c.Get(t, tenant, "/retained").Text(); got != process {
		t.Errorf("process %s answers, want the retained %s", got, process)
	}
	c.AwaitBody(t, tenant, "/brief", "hello")
}

func TestOnceOnly(t *testing.T) {
	c, tenant := start(t)
	c.Deploy(t, tenant, "once", "echo $PPID", func(fn *fissionv1.Function) { fn.Spec.OnceOnly, fn.Spec.Concurrency = true, 1 })
	seen := map[string]bool{c.AwaitStatus(t, tenant, "/once", http.StatusOK).Text(): true}
	answers := make(chan framework.Response)
	for router := range 4 {
		go func() {
			response, _ := c.Do(t.Context(), framework.Request{Tenant: tenant, Path: "/once", Router: router})
			answers <- response
		}()
	}
	for range 4 {
		response := <-answers
		if response.Status != http.StatusOK || seen[response.Text()] {
			t.Errorf("answer %s; processes that have answered: %v", response, seen)
		}
		seen[response.Text()] = true
	}
	awaitPods(t, c, tenant, nil, 0)
}

func TestPreloadNeedsNoCall(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "echo hello", func(fn *fissionv1.Function) {
		fn.Annotations = map[string]string{lodgev1.AnnotationPreload: "true"}
	})
	c.AwaitCondition(t, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
	awaitPods(t, c, tenant, of("hello"), 1)
}

func TestSparesStayWithinTheBudgetAndExpire(t *testing.T) {
	t.Parallel()
	c := framework.NewCluster(t)
	options := framework.Options{Routers: 1}
	options.Executor = func(config *executor.Config) { config.SpareBudget, config.SpareIdle = 3, 10*time.Second }
	c.StartLodge(t, options)
	tenant := c.Tenant(t)

	env := c.Environment(tenant, "binary", poolsize(5))
	c.Create(t, env)
	awaitSpares(t, c, env, 3)
	awaitPods(t, c, tenant, nil, 3)
	awaitSpares(t, c, env, 0)
	awaitPods(t, c, tenant, nil, 0)

	c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	awaitSpares(t, c, env, 3)
}
