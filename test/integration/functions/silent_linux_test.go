package functions

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// freeze stops the processes of a pod on the test's own node, which have its UID in their root's path.
func freeze(t *testing.T, pod corev1.Pod) {
	t.Helper()
	environments, err := filepath.Glob("/proc/[0-9]*/environ")
	framework.Must(t, err)
	frozen := 0
	for _, path := range environments {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte(pod.UID)) {
			pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			framework.Must(t, err)
			if syscall.Kill(pid, syscall.SIGSTOP) == nil {
				frozen++
			}
		}
	}
	if frozen < len(pod.Spec.Containers) {
		t.Fatalf("found %d processes of pod %s", frozen, pod.Name)
	}
}

func TestSilentPod(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		env := c.Environment(tenant, "binary", poolsize(2))
		c.Create(t, env)
		// A call that waited for the timeout would outlast the test's client.
		fn := c.Deploy(t, tenant, "hello", "echo hello", executor, timeout(600))
		c.AwaitBody(t, tenant, "/hello", "hello")
		awaitPods(t, c, tenant, spare(), 2)
		awaitSpares(t, c, env, 2)
		silent := pods(t, c, tenant, nil)
		for _, pod := range silent {
			freeze(t, pod)
		}

		// The first call may go out on a kept connection, and is then never sent again.
		answer := c.Get(t, tenant, "/hello")
		if answer.Status == http.StatusBadGateway {
			answer = c.Get(t, tenant, "/hello")
		}
		wantStatus(t, answer, http.StatusOK)
		awaitIncident(t, c, fn, lodgev1.ReasonPodSilent)
		c.AwaitGone(t, &corev1.Pod{ObjectMeta: framework.Meta(tenant, fn.Status.LastIncident.Pod)})
	})
}
