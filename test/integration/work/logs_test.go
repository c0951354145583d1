package work_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/test/framework"
)

const echo = `echo "heard $REQUEST_URI" >&2; echo done`

// screen may be read while a command writes it.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *screen) shows(texts ...string) error {
	for _, text := range texts {
		if shown := s.String(); strings.Count(shown, text) != 1 {
			return fmt.Errorf("want %q once in:\n%s", text, shown)
		}
	}
	return nil
}

// logsRun is one run of "lodge logs".
type logsRun struct {
	out, notes screen
	status     int
}

func (r *logsRun) run(ctx context.Context, kubeconfig string, args ...string) *logsRun {
	root := cli.New(func(string) string { return "" })
	root.SetArgs(append([]string{"logs", "--kubeconfig", kubeconfig}, args...))
	root.SetOut(&r.out)
	root.SetErr(&r.notes)
	r.status = cli.Execute(ctx, root)
	return r
}

// follow runs "lodge logs -f" until the test ends.
func follow(t *testing.T, kubeconfig string) *logsRun {
	var following logsRun
	var running sync.WaitGroup
	running.Go(func() { following.run(t.Context(), kubeconfig, "talker", "-f", "--calls") })
	t.Cleanup(running.Wait)
	return &following
}

func talk(t *testing.T, c *framework.Cluster, tenant, id string) {
	t.Helper()
	got := c.Call(t, framework.Request{Tenant: tenant, Path: "/talker?" + id, Header: http.Header{"X-Request-Id": {"id-" + id}}})
	if got.Text() != "done" {
		t.Fatalf("the function answers %s", got)
	}
}

func deployEcho(t *testing.T) (c *framework.Cluster, tenant, kubeconfig string, fn *fissionv1.Function) {
	c = framework.Shared(t)
	tenant = c.Tenant(t)
	fn = c.Deploy(t, tenant, "talker", echo)
	c.AwaitBody(t, tenant, "/talker", "done")
	return c, tenant, framework.WriteKubeconfig(t, c.Editor(t, tenant), tenant), fn
}

func TestLogsCommand(t *testing.T) {
	t.Parallel()
	c, tenant, kubeconfig, fn := deployEcho(t)
	logs := func(args ...string) *logsRun { return new(logsRun).run(t.Context(), kubeconfig, args...) }
	talk(t, c, tenant, "one")
	talk(t, c, tenant, "two")

	// --all reads no pod, so it shows when the history has caught up.
	framework.Eventually(t, func() error { return logs("--all", "--calls").out.shows("?one", "?two", "id-one 200", "id-two 200") })
	plain := logs("talker")
	framework.Must(t, plain.out.shows("?one", "?two"))
	framework.Must(t, plain.notes.shows("[call] id-one 200 GET"))
	if strings.Contains(plain.out.String(), "[call") {
		t.Errorf("standard output has more than the function wrote:\n%s", &plain.out)
	}
	for _, args := range [][]string{{"--grep", "tw[o]$"}, {"--tail", "1", "--calls=false"}} {
		if out := logs(append(args, "talker")...).out.String(); strings.Count(out, "\n") != 1 || !strings.HasSuffix(out, "?two\n") {
			t.Errorf("%v prints:\n%s", args, out)
		}
	}
	if out := logs("talker", "--until", "1h").out.String(); out != "" {
		t.Errorf("an hour ago there was:\n%s", out)
	}
	var kinds []journal.Kind
	for text := range strings.Lines(logs("talker", "--request-id", "id-one", "-o", "json").out.String()) {
		var line journal.Line
		framework.Must(t, json.Unmarshal([]byte(text), &line))
		if kinds = append(kinds, line.Kind); line.RequestID != "id-one" || line.Function != "talker" {
			t.Errorf("the call's lines include %s", text)
		}
	}
	if !slices.Contains(kinds, journal.Call) {
		t.Errorf("the call's lines are of the kinds %v", kinds)
	}
	framework.Must(t, logs("talker", "--grep", "(").notes.shows("missing closing )"))

	// This user may read pods, and may not ask for the gateway's token.
	role := &rbacv1.ClusterRole{ObjectMeta: framework.Meta("", framework.Unique("pod-reader")), Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"*"}, Resources: []string{"pods", "pods/log", "functions", "packages", "tenants"}, Verbs: []string{"get", "list", "watch"}},
	}}
	c.Create(t, role)
	viewer := framework.WriteKubeconfig(t, c.User(t, tenant, role.Name), tenant)
	framework.Eventually(t, func() error {
		run := new(logsRun).run(t.Context(), viewer, "talker")
		if err := run.notes.shows("History is off"); err != nil {
			return err
		}
		return run.out.shows("?one", "?two")
	})

	c.Delete(t, fn)
	c.AwaitGone(t, fn)
	framework.Must(t, c.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(tenant)))
	deleted := logs("talker")
	framework.Must(t, deleted.out.shows("?one", "?two"))
	if err := deleted.notes.shows("FunctionNotFound", "before it was deleted"); err != nil || deleted.status != 1 {
		t.Errorf("exit status %d: %v", deleted.status, err)
	}
}

func TestLogsAreFollowedAcrossARestart(t *testing.T) {
	c, tenant, kubeconfig, _ := deployEcho(t)
	talk(t, c, tenant, "before")
	following := follow(t, kubeconfig)
	framework.Eventually(t, func() error { return following.out.shows("?before", "id-before") })

	c.Lodge.Storage.Stop()
	talk(t, c, tenant, "meanwhile")
	late := follow(t, kubeconfig)
	framework.Eventually(t, func() error { return errors.Join(late.notes.shows("History is off"), late.out.shows("?meanwhile")) })
	c.Lodge.Restart(t, c.Lodge.Storage)
	talk(t, c, tenant, "after")
	framework.Eventually(t, func() error { return new(logsRun).run(t.Context(), kubeconfig, "--all").out.shows("?after") })
	talk(t, c, tenant, "last")
	for _, run := range []*logsRun{following, late} {
		framework.Eventually(t, func() error {
			return run.out.shows("?before", "?meanwhile", "?after", "?last", "id-before", "id-meanwhile", "id-after", "id-last")
		})
	}
}

func TestLogsOfASharedPod(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Share(t, lodgev1.TenantPlanSpec{}).Tenant(t, "binary")
	fn := c.Deploy(t, tenant, "talker", echo)
	c.AwaitBody(t, tenant, "/talker", "done")
	c.AwaitBorrowed(t, tenant, 1)
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		if fn.Status.SharedPods == 0 {
			return errors.New("has no shared pod")
		}
		return nil
	})
	kubeconfig := framework.WriteKubeconfig(t, c.Editor(t, tenant), tenant)
	talk(t, c, tenant, "one")
	framework.Eventually(t, func() error { return new(logsRun).run(t.Context(), kubeconfig, "talker").out.shows("?one") })
	if run := new(logsRun).run(t.Context(), kubeconfig, "talker", "--grep", "never said"); run.status != 0 || run.notes.String() != "" {
		t.Errorf("a search that finds nothing exits with %d and says: %s", run.status, &run.notes)
	}

	following := follow(t, kubeconfig)
	framework.Eventually(t, func() error { return following.out.shows("?one") })
	talk(t, c, tenant, "two")
	framework.Eventually(t, func() error { return following.out.shows("?one", "?two", "id-two 200") })
}
