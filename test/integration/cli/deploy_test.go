package cli_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func createPlan(t *testing.T, c *framework.Cluster, edits ...func(*lodgev1.TenantPlanSpec)) string {
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan"))}
	plan.Spec.Limits.Functions = new(int32(7))
	for _, edit := range edits {
		edit(&plan.Spec)
	}
	c.Create(t, plan)
	return plan.Name
}

func newCustomer(t *testing.T, edits ...func(*corev1.Namespace)) (c *framework.Cluster, tenant string, me user) {
	c = framework.Shared(t)
	tenant = c.Tenant(t, edits...)
	return c, tenant, customer(t, c, tenant, "edit")
}

// noise does not compress, and is too large for a Package.
func noise() string {
	data := make([]byte, 2*fissionv1.MaxLiteralBytes)
	rand.Read(data)
	return string(data)
}

// written describes all that a deploy may write in a namespace.
func written(t *testing.T, c *framework.Cluster, namespace string) (objects []string) {
	for _, kind := range []string{"EnvironmentList", "PackageList", "FunctionList", "HTTPTriggerList", "TimeTriggerList"} {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(fissionv1.GroupVersion().WithKind(kind))
		framework.Must(t, c.Client.List(t.Context(), &list, client.InNamespace(namespace)))
		for _, item := range list.Items {
			objects = append(objects, fmt.Sprint(item.GetKind(), item.GetUID(), item.GetGeneration(), item.GetLabels(), item.GetAnnotations()))
		}
	}
	return objects
}

func TestDeployInEachLanguage(t *testing.T) {
	t.Parallel()
	const handler = "\ufeffmodule.exports = async () => ({\r\n status: 200, body: %s });\r\n"
	tests := map[string]struct {
		probe []string
		files map[string]string
		path  string
	}{
		"sh file":       {nil, map[string]string{"Café Menu.SH": "\ufeff#!/bin/sh\r\necho café\r\n"}, "Café Menu.SH"},
		"sh folder":     {nil, map[string]string{"Café Menu/Mon Café.SH": "\ufeffecho café\r\n"}, "Café Menu"},
		"node file":     {[]string{"node", "-v"}, map[string]string{"Café Menu.JS": fmt.Sprintf(handler, `"café"`)}, "Café Menu.JS"},
		"node folder":   {[]string{"node", "-v"}, map[string]string{"Café Menu/Index.JS": fmt.Sprintf(handler, `require("./word")`), "Café Menu/word.JS": `module.exports = "café"`}, "Café Menu"},
		"dot in a name": {[]string{"node", "-v"}, map[string]string{"Café Menu/my.fn.js": fmt.Sprintf(handler, `"café"`)}, "Café Menu"},
		"python folder": {[]string{"python3", "-c", "import flask"}, map[string]string{"Café Menu/Mon Café.PY": "\ufefffrom lib import word\r\ndef main():\r\n    return word.it\r\n", "Café Menu/lib/word.PY": `it = "café"`}, "Café Menu"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if tt.probe != nil {
				framework.NeedsCommand(t, tt.probe...)
			}
			c, tenant, me := newCustomer(t)
			dir := t.TempDir()
			for name, content := range tt.files {
				save(t, dir, name, content)
			}
			me.ok("deploy", filepath.Join(dir, tt.path))
			c.AwaitBody(t, tenant, "/cafe-menu", "café")
		})
	}
}

func TestDeployUploadsOnceAndKeepsWhatOthersSet(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	dir := t.TempDir()
	save(t, dir, "main.sh", `echo "$REQUEST_URI" $(ls -A "$(dirname "$0")")`)
	save(t, dir, "blob", noise())
	save(t, dir, "private.key", "x")
	save(t, dir, ".env", "x")
	save(t, dir, ".lodgeignore", "*.key\r\n")

	me.fails("deploy", dir, "--name", "big", "--dry-run", "-o", "yaml").prints("").says("deploy it once")
	me.ok("deploy", dir, "--name", "big", "--route", "api/*", "--method", "get").says("uploading", "100%", "package/big created")
	c.AwaitBody(t, tenant, "/api/sub", "/sub blob main.sh")

	framework.Update(t, c, &fissionv1.Function{ObjectMeta: framework.Meta(tenant, "big")}, func(fn *fissionv1.Function) { fn.Spec.RequestsPerPod = 9 })
	framework.Await(t, c, &fissionv1.FunctionVersion{ObjectMeta: framework.Meta(tenant, "big-v2")}, nil)
	before := written(t, c, tenant)
	me.ok("deploy", dir, "--name", "big").says("environment/binary unchanged", "package/big unchanged", "function/big unchanged", "httptrigger/big unchanged").omits("uploading")
	me.ok("deploy", dir, "--name", "big", "--dry-run", "-o", "yaml").says("/v1/archive", "requestsPerPod: 9")
	if after := written(t, c, tenant); !slices.Equal(before, after) {
		t.Errorf("a second deploy wrote:\n%q\n%q", before, after)
	}
	me.ok("deploy", dir, "--name", "big", "--force").says("uploading")
}

func TestRefusedUploadLeavesNothing(t *testing.T) {
	t.Parallel()
	plan := createPlan(t, framework.Shared(t), func(plan *lodgev1.TenantPlanSpec) { plan.Limits.StoredBytes = new(resource.MustParse("1Ki")) })
	c, tenant, me := newCustomer(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan })
	dir := t.TempDir()
	save(t, dir, "main.sh", "echo")
	save(t, dir, "blob", noise())
	me.fails("deploy", dir).says("LimitExceeded", "storedBytes")
	if left := written(t, c, tenant); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestDeployBuilds(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	dir := t.TempDir()
	deploy := []string{"deploy", dir, "--name", "app"}
	answers := func(want string) {
		t.Helper()
		me.ok("invoke", "app").prints(want)
	}
	save(t, dir, "main.sh", `cat "$(dirname "$0")/made" 2>/dev/null || echo plain`)
	me.ok(deploy...)
	answers("plain")

	save(t, dir, "build.sh", "echo no compiler here; exit 1")
	me.fails(deploy...).says("| no compiler here", "BuildFailed")
	me.ok("logs", "app").says("[build] no compiler here")
	answers("plain")

	save(t, dir, "build.sh", "echo built > made\r\n")
	me.ok(deploy...)
	answers("built")
	me.ok(deploy...).says("package/app unchanged").omits("building")
	me.ok(append(deploy, "--dry-run", "-o", "yaml")...).says("source:").omits("deployment:")

	pkg := framework.Await(t, c, &fissionv1.Package{ObjectMeta: framework.Meta(tenant, "app")}, nil)
	first := pkg.Status.Artifact.Inputs
	me.ok(append(deploy, "--force")...)
	if framework.Await(t, c, pkg, nil).Status.Artifact.Inputs == first {
		t.Error("--force returned before it had built again")
	}

	framework.Must(t, os.Remove(filepath.Join(dir, "build.sh")))
	me.ok(deploy...)
	answers("plain")
}

func TestDryRunGivesManifestsThatWork(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	file := save(t, t.TempDir(), "hello.sh", "echo from git")
	me.ok("deploy", file, "--dry-run").says("function/hello created (dry run)")
	me.ok("deploy", file, "--dry-run", "-o", "json").says(`"kind": "List"`)
	run := me.ok("deploy", file, "--dry-run", "-o", "yaml").omits("status").omits("null")
	if left := written(t, c, tenant); len(left) > 0 {
		t.Fatalf("a dry run wrote: %q", left)
	}
	for _, document := range strings.Split(run.stdout.String(), "---\n")[1:] {
		var obj unstructured.Unstructured
		framework.Must(t, yaml.UnmarshalStrict([]byte(document), &obj))
		c.Create(t, &obj)
	}
	c.AwaitBody(t, tenant, "/hello", "from git")
	me.ok("deploy", file).omits("created").omits("configured")
}

func TestDeployOnEachSave(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	dir := t.TempDir()
	save(t, dir, "main.sh", "echo one")
	watching := me.start("deploy", dir, "--name", "app", "--watch")
	c.AwaitBody(t, tenant, "/app", "one")

	save(t, dir, "main.sh", "if")
	watching.awaits("LoadFailed")
	save(t, dir, "new/deep/word", "two")
	save(t, dir, "main.sh", `cat "$(dirname "$0")/new/deep/word"`)
	c.AwaitBody(t, tenant, "/app", "two")
	save(t, dir, "new/deep/word", "three")
	c.AwaitBody(t, tenant, "/app", "three")
	watching.stop()
	watching.exits(0)
}

func TestDeployNamesAMissingSecret(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	dir := t.TempDir()
	file := save(t, dir, "hello.sh", "echo none")
	me.ok("deploy", file)

	save(t, dir, "hello.sh", "cat $LODGE_ROOT/secrets/"+tenant+"/db/password")
	me.fails("deploy", file, "--secret", "db").says("SecretNotFound", `"db"`)
	c.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db"), StringData: map[string]string{"password": "sesame"}})
	me.ok("invoke", "hello").prints("none")
	me.ok("deploy", file, "--secret", "db")
	me.ok("invoke", "hello").prints("sesame")
}

func TestDeployTriesAFailedLoadAgain(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	_, _, me := newCustomer(t)
	outside := t.TempDir()
	file := save(t, t.TempDir(), "hello.js", fmt.Sprintf("const body = require(%q); module.exports = async () => ({status: 200, body})", outside+"/word.json"))
	me.fails("deploy", file).says("LoadFailed")
	save(t, outside, "word.json", `"mended"`)
	me.ok("deploy", file).says("package/hello unchanged")
	me.ok("invoke", "hello").prints("mended")
}

func TestDeployKeepsTheUsersChoices(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	file := save(t, t.TempDir(), "job.sh", "echo job")
	me.ok("deploy", file, "--no-route").prints("")
	framework.Update(t, c, c.Environment(tenant, "binary"), func(env *fissionv1.Environment) { env.Spec.Builder.Image = "mine/binary-builder:2" })
	before := written(t, c, tenant)
	me.ok("deploy", file).prints("").says("--route gives it one")
	if after := written(t, c, tenant); !slices.Equal(before, after) {
		t.Errorf("a deploy without flags wrote:\n%q\n%q", before, after)
	}

	me.ok("deploy", file, "--route", "/job")
	framework.Update(t, c, framework.HTTPTrigger(tenant, "job", ""), func(route *fissionv1.HTTPTrigger) { route.Spec.Host = tenant + ".example" })
	me.ok("deploy", file).says("http://" + tenant + ".example")
}

func TestAnotherKubeconfigOverridesTheShellsAddresses(t *testing.T) {
	t.Parallel()
	c, _, me := newCustomer(t)
	me.ok("deploy", save(t, t.TempDir(), "hello.sh", "echo hello"))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("elsewhere")) }))
	defer other.Close()
	mine := me.env["KUBECONFIG"]
	user{t, map[string]string{"KUBECONFIG": mine, "LODGE_GATEWAY_URL": other.URL}}.ok("invoke", "hello", "--kubeconfig", mine).prints("elsewhere")
	user{t, map[string]string{"KUBECONFIG": c.Kubeconfig, "LODGE_GATEWAY_URL": other.URL}}.ok("invoke", "hello", "--kubeconfig", mine).prints("hello")
}

func TestDeployLeavesOthersObjectsAlone(t *testing.T) {
	t.Parallel()
	c, tenant, me := newCustomer(t)
	file := save(t, t.TempDir(), "hello.sh", "echo mine")
	c.Create(t, c.Environment(tenant, "own"), framework.Package(tenant, "shared", "own", "echo theirs"),
		framework.Function(tenant, "theirs", "own", func(fn *fissionv1.Function) { fn.Spec.Package.PackageRef.Name = "shared" }),
		framework.HTTPTrigger(tenant, "door", "/taken", func(route *fissionv1.HTTPTrigger) { route.Spec.FunctionReference.Name = "theirs" }))

	before := written(t, c, tenant)
	me.fails("deploy", file, "--name", "shared").says(`holds the code of function "theirs"`)
	me.fails("deploy", file, "--name", "door").says("leads to another function")
	me.fails("deploy", file, "--name", "Hello World").says(`like "hello-world"`)
	me.fails("deploy", file, "--env", "nope").says("EnvironmentNotFound")
	me.fails("deploy", file, "--method", "fetch").says("spec.methods")
	me.fails("deploy", file, "--method", "fetch", "--dry-run").says("spec.methods")
	me.fails("deploy", save(t, t.TempDir(), "notes.txt", "x")).says("give --runtime")
	if after := written(t, c, tenant); !slices.Equal(before, after) {
		t.Errorf("a refused deploy wrote:\n%q\n%q", before, after)
	}

	me.fails("deploy", file, "--env", "own", "--route", "/{id").says("InvalidRoute")
	me.ok("deploy", file, "--env", "own", "--route", "/fine").omits("environment/")
	me.ok("list").says("own /fine")
	me.ok("delete", "theirs").prints("httptrigger/door kept; it still names function \"theirs\"\nfunction/theirs deleted")
}
