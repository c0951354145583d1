package cli_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/test/framework"
)

func awaitCleanUp(t *testing.T, c *framework.Cluster, run *command) {
	t.Helper()
	deleted := regexp.MustCompile(`Deleted namespace (\S+)\.`).FindStringSubmatch(run.stdout.String())
	if deleted == nil {
		t.Fatalf("nothing was cleaned up: %s", run)
	}
	c.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", deleted[1])})
}

func TestVerifyTwiceAtOnceBesideAKeptTenant(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	op, kept := operator(t, c), framework.Unique("kept")
	op.ok("verify", "--keep", "--tenant", kept).says("Try: curl ", "/"+kept)

	for _, run := range []*command{op.start("verify"), op.start("verify")} {
		run.exits(0).says("200 hello from layer1")
		if !strings.HasSuffix(run.stdout.String(), "\nPASS=5 FAIL=0\n") {
			t.Errorf("the totals are not last: %s", run)
		}
		awaitCleanUp(t, c, run)
	}
	op.ok("verify", "--tenant", kept).says("kept from an earlier run", "Kept namespace")
	c.AwaitBody(t, kept, "/"+kept, "hello from layer1")
}

func TestVerifyFails(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)

	t.Run("wrong image", func(t *testing.T) {
		t.Parallel()
		run := operator(t, c).fails("verify", "--image", "local/missing:1", "--language", "binary")
		awaitCleanUp(t, c, run.says("FAIL 5. The router answers", "ImagePullFailed", "local/missing:1", "PASS=4 FAIL=1"))
	})
	t.Run("another server", func(t *testing.T) {
		t.Parallel()
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("welcome")) }))
		defer other.Close()
		operator(t, c).fails("verify", "--router", other.URL).says(`got 200 "welcome"`, "PASS=4 FAIL=1")
	})
	t.Run("login", func(t *testing.T) {
		t.Parallel()
		guarded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer sesame" {
				problem.New(http.StatusUnauthorized, lodgev1.ReasonUnauthenticated, "no token").Write(w)
				return
			}
			_, _ = w.Write([]byte("let in"))
		}))
		defer guarded.Close()
		operator(t, c).fails("verify", "--router", guarded.URL).says("Unauthenticated", "--token")
		operator(t, c).fails("verify", "--router", guarded.URL, "--token", "sesame").says(`got 200 "let in"`)
	})
	t.Run("someone's namespace", func(t *testing.T) {
		t.Parallel()
		theirs := c.Namespace(t)
		operator(t, c).fails("verify", "--tenant", theirs).says("was not made by lodge verify", "SKIP 2.", "PASS=0 FAIL=1")
		ns := framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", theirs)}, nil)
		if ns.DeletionTimestamp != nil || len(ns.Labels) > 1 {
			t.Errorf("the namespace was touched: %+v", ns.ObjectMeta)
		}
	})
}
