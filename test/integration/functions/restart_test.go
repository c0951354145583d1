package functions

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// These tests stop the shared executor, so they are not parallel.

func TestALeaderThatStopsDuringAnOrderLeaksNoPod(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	var downloads atomic.Int32
	asked, resume := make(chan struct{}), make(chan struct{})
	finish := sync.OnceFunc(func() { close(resume) })
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if downloads.Add(1) == 1 {
			close(asked)
		}
		<-resume
		fmt.Fprint(w, "echo hello")
	}))
	defer files.Close()
	defer finish()
	c.Create(t, c.Environment(tenant, "binary"),
		framework.Package(tenant, "hello", "binary", "", func(pkg *fissionv1.Package) { pkg.Spec.Deployment = fissionv1.Archive{URL: files.URL} }),
		framework.Function(tenant, "hello", "binary"), framework.HTTPTrigger(tenant, "hello", "/hello"))
	c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: "/hello", Method: http.MethodDelete}, func(r framework.Response) error {
		if r.Status != http.StatusMethodNotAllowed {
			return fmt.Errorf("the route is not there yet")
		}
		return nil
	})

	answer := make(chan framework.Response, 1)
	go func() {
		response, _ := c.Do(t.Context(), framework.Request{Tenant: tenant, Path: "/hello"})
		answer <- response
	}()
	select {
	case <-asked:
	case response := <-answer:
		t.Fatalf("the call ended before the download began: %s", response)
	}
	pod := awaitPods(t, c, tenant, nil, 1)[0]
	c.Lodge.Restart(t, c.Lodge.Executors[0])
	finish()

	if response := <-answer; response.Text() != "hello" {
		t.Errorf("the waiting call got %s", response)
	}
	if adopted := awaitPods(t, c, tenant, of("hello"), 1)[0]; adopted.UID != pod.UID || downloads.Load() != 1 {
		t.Errorf("pod %s serves after %d downloads, want %s after one", adopted.Name, downloads.Load(), pod.Name)
	}
	awaitPods(t, c, tenant, nil, 1)
}

func TestARestartWritesToNoUnchangedObject(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	env := c.Environment(tenant, "binary", poolsize(1))
	c.Create(t, env)
	warm, idle := c.Deploy(t, tenant, "warm", "echo hello"), c.Deploy(t, tenant, "idle", "echo hello")
	deployed := c.Deploy(t, tenant, "deployed", "echo hello", framework.Scaled(fissionv1.ExecutorDeployment, 1, 2))
	broken := c.Deploy(t, tenant, "broken", "PK\x03\x04")
	c.AwaitBody(t, tenant, "/warm", "hello")
	awaitReason(t, c, tenant, "/broken", lodgev1.ReasonBadArchive)
	awaitLive(t, c, warm, "echo hello")
	awaitLive(t, c, deployed, "echo hello")
	c.AwaitReady(t, idle)
	c.AwaitNotReady(t, broken, lodgev1.ReasonBadArchive)
	awaitPods(t, c, tenant, nil, 3)
	awaitSpares(t, c, env, 1)

	d, hpa := objectsOf(deployed)
	versions := func() map[string]string {
		found := map[string]string{"Deployment": fmt.Sprint(framework.Await(t, c, d, nil).Generation)}
		for _, obj := range []client.Object{env, warm, idle, deployed, broken, hpa, framework.TenantOf(tenant)} {
			found[obj.GetName()] = framework.Await(t, c, obj, nil).GetResourceVersion()
		}
		for _, pod := range pods(t, c, tenant, nil) {
			found[pod.Name] = string(pod.UID)
		}
		return found
	}
	before := versions()
	c.Lodge.Restart(t, c.Lodge.Executors[0])

	// A first call elsewhere shows that the new leader has been through its queues.
	witness := c.Tenant(t)
	fn := c.Deploy(t, witness, "hello", "echo hello")
	c.AwaitBody(t, witness, "/hello", "hello")
	awaitLive(t, c, fn, "echo hello")
	if diff := cmp.Diff(before, versions()); diff != "" {
		t.Errorf("the restart changed objects (-before +after):\n%s", diff)
	}
}
