package releases_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// lodge runs a command with a customer's rights, and returns all that it printed.
func (s *site) lodge(status int, args ...string) string {
	s.t.Helper()
	env := map[string]string{"KUBECONFIG": framework.WriteKubeconfig(s.t, s.User(s.t, s.name, "lodge-developer"), s.name)}
	ctx, cancel := context.WithTimeout(s.t.Context(), framework.Timeout)
	defer cancel()
	var output strings.Builder
	root := cli.New(func(name string) string { return env[name] })
	root.SetArgs(args)
	root.SetOut(&output)
	root.SetErr(&output)
	if got := cli.Execute(ctx, root); got != status {
		s.t.Fatalf("lodge %s: exit status %d, want %d:\n%s", args, got, status, &output)
	}
	s.t.Logf("lodge %s\n%s", args, &output)
	return output.String()
}

func (s *site) wantBody(path, want string) {
	s.t.Helper()
	if got := s.Get(s.t, s.name, path); got.Text() != want {
		s.t.Fatalf("%s answers %v, want %q", path, got, want)
	}
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

// underTraffic calls hello from two clients for as long as change runs. Each call must succeed.
func (s *site) underTraffic(change func()) {
	ctx, stop := context.WithCancel(s.t.Context())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop()
	for range 2 {
		callers.Go(func() {
			for calls := 0; calls == 0 || ctx.Err() == nil; calls++ {
				if got, err := s.Do(s.t.Context(), framework.Request{Tenant: s.name, Path: "/hello"}); err != nil || got.Status != http.StatusOK {
					s.t.Errorf("call %d failed: %v, %v", calls, got, err)
					return
				}
			}
		})
	}
	change()
}

// Neither version's code has the other's entry point, so they must change as one.
func TestRollbackUnderTraffic(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	s.deploySource("one")
	s.awaitServing("hello-v1")
	framework.Update(t, s.Cluster, s.fn, func(fn *fissionv1.Function) {
		fn.Spec.Package.FunctionName, fn.Annotations[lodgev1.AnnotationAwaitsCode] = "other.sh", fn.Status.Code
	})
	framework.Update(t, s.Cluster, s.pkg("hello"), func(pkg *fissionv1.Package) {
		pkg.Spec.Source, pkg.Spec.Deployment = fissionv1.Archive{}, zipOf("other.sh", "echo two")
	})
	s.awaitServing("hello-v2")
	s.AwaitBody(t, s.name, "/hello", "two")

	s.underTraffic(func() {
		wantText(t, s.lodge(0, "rollback", "hello"), "hello is live with the code and settings of v1, as hello-v3")
		s.wantBody("/hello", "one")
		s.lodge(0, "rollback", "hello", "2")
		s.wantBody("/hello", "two")
	})
	s.awaitVersions(1, 2, 3, 4)
	if got, want := s.archiveOf("hello-v3").URL, s.archiveOf("hello-v1").URL; got != want {
		t.Errorf("the rollback runs %s, want %s", got, want)
	}
	if held := framework.Await(t, s.Cluster, s.fn, nil).Annotations[lodgev1.AnnotationAwaitsCode]; held != "" {
		t.Errorf("the Function still awaits code after %s", held)
	}

	wantText(t, s.lodge(0, "releases", "hello"), "same as v1 v2 no")
	var list []manage.Release
	framework.Must(t, json.Unmarshal([]byte(s.lodge(0, "releases", "hello", "-o", "json")), &list))
	if len(list) != 4 || list[0].Name != "hello-v4" || !list[0].Serving || list[1].Serving {
		t.Errorf("the releases are %+v", list)
	}
	wantText(t, s.lodge(0, "rollback", "hello", "hello-v4"), "hello is live with the code and settings of v4")
	wantText(t, s.lodge(1, "rollback", "hello", "v9"), "it has v1, v2, v3, v4")
	wantText(t, s.lodge(1, "releases", "bye"), "FunctionNotFound")
}

func TestFailedRollbackChangesNothing(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	secret := &corev1.Secret{ObjectMeta: framework.Meta(s.name, "db")}
	s.Create(t, secret)
	s.deploySource("one")
	s.awaitServing("hello-v1")
	framework.Update(t, s.Cluster, s.fn, func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "db"}} })
	s.awaitServing("hello-v2")
	framework.Update(t, s.Cluster, s.fn, func(fn *fissionv1.Function) { fn.Spec.Secrets = nil })
	s.awaitServing("hello-v3")
	s.setSource("two")
	s.awaitServing("hello-v4")
	s.AwaitBody(t, s.name, "/hello", "two")
	s.Delete(t, secret)

	state := func() []any {
		fn, pkg := framework.Await(t, s.Cluster, s.fn, nil).DeepCopy(), framework.Await(t, s.Cluster, s.pkg("hello"), nil)
		return []any{fn.Spec, fn.Annotations, fn.Status.Version, pkg.Spec, pkg.Status.Artifact}
	}
	before := state()
	s.underTraffic(func() {
		wantText(t, s.lodge(1, "rollback", "hello", "v2"), "nothing was changed, since the rollback to hello-v2 failed: SecretNotFound")
		s.AwaitReady(t, s.fn)
	})
	if diff := cmp.Diff(before, state()); diff != "" {
		t.Error(diff)
	}
	s.wantBody("/hello", "two")
	s.awaitVersions(1, 2, 3, 4)
}

func TestRollbackLeavesASharedPackageAlone(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	s.deploy("one")
	s.awaitVersions(1)
	s.Create(t, framework.Function(s.name, "twin", "binary", func(fn *fissionv1.Function) { fn.Spec.Package.PackageRef.Name = "hello" }),
		framework.HTTPTrigger(s.name, "twin", "/twin"))
	s.say("two")
	s.awaitVersions(1, 2)
	s.lodge(0, "rollback", "hello")
	s.wantBody("/hello", "one")
	s.AwaitBody(t, s.name, "/twin", "two")
	if got := framework.Await(t, s.Cluster, s.fn, nil).Annotations; len(got) > 0 {
		t.Errorf("the rollback left the annotations %v", got)
	}
}
