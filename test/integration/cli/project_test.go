package cli_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

const saysWord = "#!/bin/sh\necho $WORD\n"

func TestProjectStagesLiveSideBySide(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	dir := t.TempDir()
	save(t, dir, "code/main.sh", saysWord)
	save(t, dir, "code/noise", noise())
	const (
		head   = "name: shop\ndefaults: {source: code}\nstages:\n  test: {defaults: {variables: {WORD: testing}}}\nfunctions:\n"
		first  = "  a: {routes: [/a], variables: {WORD: one}}\n"
		second = "  b: {routes: [/b], variables: {WORD: two}, schedules: ['@daily']}\n"
	)
	save(t, dir, "lodge.yaml", head+first+second)
	me.ok("deploy", dir, "--dry-run").says("function/a created (dry run)", "timetrigger/b created (dry run)")
	if objects := written(t, c, tenant); len(objects) > 0 {
		t.Fatalf("a dry run wrote %v", objects)
	}
	if run := me.ok("deploy", dir).says("a live a-v1", "b live b-v1"); strings.Count(run.stderr.String(), "packed") != 1 {
		t.Errorf("shared code is packed more than once: %s", run)
	}
	var a, b fissionv1.Package
	framework.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: tenant, Name: "a"}, &a))
	framework.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: tenant, Name: "b"}, &b))
	if a.Spec.Deployment.URL == "" || a.Spec.Deployment.URL != b.Spec.Deployment.URL {
		t.Errorf("shared code is stored as %q and as %q", a.Spec.Deployment.URL, b.Spec.Deployment.URL)
	}
	me.ok("deploy", dir, "--stage", "test").says("a-test live", "/test/b")
	for path, want := range map[string]string{"/a": "one", "/b": "two", "/test/a": "testing"} {
		c.AwaitBody(t, tenant, path, want)
	}
	before := written(t, c, tenant)
	me.ok("deploy", dir).omits("configured")

	// Nothing is written if any function is wrong, or someone else's.
	for description, want := range map[string]string{
		head + "  c:\n  a-test:\n":                           "lodge.yaml:7: function a-test belongs to stage test of project shop",
		head + "  c:\n  d: {routes: [/test/a]}\n":            "lodge.yaml:7: route /test/a is taken by function a-test",
		head + "  c:\n  d: {variablesFromSecrets: [no]}\n":   `no Secret "no"`,
		head + first + "  c: {routes: [/b]}\n":               "lodge.yaml:7: route /b is taken by b, which the file no longer has",
		strings.Replace(head, "shop", "other", 1) + "  a:\n": "lodge.yaml:6: function a belongs to project shop",
	} {
		me.fails("deploy", save(t, dir, "lodge.yaml", description)).says(want, "Nothing was changed")
	}
	if after := written(t, c, tenant); !slices.Equal(before, after) {
		t.Errorf("got %v, want %v", after, before)
	}

	save(t, dir, "lodge.yaml", head+first)
	me.ok("deploy", dir).says("b left over b-v1", "--prune")
	me.ok("deploy", dir, "--prune", "--dry-run").says("function/b deleted")
	c.AwaitBody(t, tenant, "/b", "two")

	// Under a new name, a function takes its route along.
	me.ok("deploy", save(t, t.TempDir(), "alone.sh", saysWord))
	save(t, dir, "lodge.yaml", head+first+"  c: {routes: [/b], variables: {WORD: three}}\n")
	me.ok("deploy", dir, "--prune").says("c live", "b removed nothing", "timetrigger/b deleted")
	c.AwaitBody(t, tenant, "/b", "three")
	c.AwaitBody(t, tenant, "/test/b", "testing")
	c.AwaitStatus(t, tenant, "/alone", http.StatusOK)
}

func TestProjectSaysWhatServesAfterAFailure(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	c, tenant, me := newCustomer(t)
	dir := t.TempDir()
	save(t, dir, "a.sh", saysWord)
	save(t, dir, "b.js", "module.exports = async () => ({ status: 200, body: 'b' })")
	const head = "name: shop\nfunctions:\n  b: {source: b.js, routes: [/b, /moves]}\n  old: {source: a.sh}\n"
	me.ok("deploy", save(t, dir, "lodge.yaml", head))

	save(t, dir, "b.js", "oops(")
	save(t, dir, "lodge.yaml", "name: shop\nfunctions:\n  b: {source: b.js, routes: [/b]}\n  a: {source: a.sh, routes: [/moves]}\n  c: {source: a.sh}\n")
	me.fails("deploy", dir, "--prune").says("b failed b-v1", "a incomplete a-v1", "c not tried nothing", "old left over old-v1", "SyntaxError")
	c.AwaitBody(t, tenant, "/moves", "b")
}

func TestProjectExample(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "npm")
	framework.NeedsProgram(t, "python3")
	c, tenant, me := newCustomer(t)
	me.ok("deploy", "../../../examples/project").says("items live", "report live", "status live", "timetrigger/report created")
	c.AwaitBody(t, tenant, "/status", "Corner shop is open")
	if got := c.AwaitStatus(t, tenant, "/items", http.StatusOK); !strings.Contains(got.Body, `"id":"green-tea"`) {
		t.Errorf("got %s", got)
	}
}

func TestInitWritesAProjectThatWorks(t *testing.T) {
	t.Parallel()
	for runtime, program := range map[string]string{"node": "node", "python": "python3", "go": "go", "binary": "sh"} {
		t.Run(runtime, func(t *testing.T) {
			t.Parallel()
			framework.NeedsProgram(t, program)
			c, tenant, me := newCustomer(t)
			dir := filepath.Join(t.TempDir(), "My App")
			me.ok("init", dir, "--runtime", runtime)
			me.fails("init", dir).says("lodge.yaml exists already")
			me.fails("deploy", dir, "--route", "/x").says("--route is for a single function")
			me.ok("deploy", dir, "-n", tenant).says("my-app live")
			c.AwaitBody(t, tenant, "/", "Hello, world!")
		})
	}
}
