package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/model/hostname"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/test/framework"
	"lodge.dev/lodge/test/framework/nameserver"
)

// shop is proved by a record that has the old Namespace's UID.
const shop = "shop.example.com"

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	dns, err := nameserver.Start()
	framework.Must(t, err)
	t.Cleanup(dns.Close)
	offering := func(images lodgev1.RuntimeImages) stack.Tuning {
		return stack.Tuning{Executor: func(config *executor.Config) {
			config.Domains.Resolver, config.Runtimes["patched"] = dns.Address, images
		}}
	}
	// No shell script loads on the later image, and its builder cannot be pulled.
	earlier := lodgev1.RuntimeImages{Image: "patch/binary-env:1", Builder: "patch/binary-builder:1", Native: true}
	later := lodgev1.RuntimeImages{Image: "patch/node-env:2", Builder: "patch/missing:2", Native: true}
	old := framework.NewCluster(t)
	old.StartLodge(t, framework.Options{Routers: 1, Tuning: offering(earlier)})
	op, dir, plan := operator(t, old), t.TempDir(), createPlan(t, old)
	op.ok("tenant", "add", "acme", "--plan", plan)
	op.ok("tenant", "add", "frozen")
	old.Deploy(t, "frozen", "hello", "echo thawed")
	// The chart names one of these, which so is a tenant while it is restored.
	readers := []string{"default", "frozen"}
	for _, tenant := range readers {
		leaveAnEventWaiting(old, op, tenant)
	}
	op.ok("tenant", "suspend", "frozen", "--reason", "unpaid")
	patched := framework.Package("default", "hello", "patched", "", func(pkg *fissionv1.Package) {
		pkg.Spec.Source, pkg.Spec.Deployment = framework.Literal("echo installed"), fissionv1.Archive{}
	})
	old.Create(t, patched, framework.Function("default", "hello", "patched"), framework.HTTPTrigger("default", "hello", "/hello"),
		old.Environment("default", "patched", func(env *fissionv1.Environment) {
			env.Annotations, env.Spec.Poolsize = map[string]string{lodgev1.AnnotationRuntime: "patched"}, 0
		}))
	old.AwaitBody(t, "default", "/hello", "installed")

	op.pipe("hunter2", "secret", "set", "db", "PASSWORD", "-n", "acme").exits(0)
	op.ok("deploy", save(t, dir, "inline.sh", `echo "one $PASSWORD"`), "--var-secret", "db", "-n", "acme")
	op.ok("deploy", save(t, dir, "inline.sh", `echo "two $PASSWORD"`), "-n", "acme")
	save(t, dir, "uploaded/noise", noise())
	op.ok("deploy", filepath.Dir(save(t, dir, "uploaded/main.sh", `cksum <"$(dirname "$0")/noise"`)), "-n", "acme")
	// A second build would give another answer.
	save(t, dir, "built/build.sh", "od -An -N8 -tx8 /dev/urandom >made")
	op.ok("deploy", filepath.Dir(save(t, dir, "built/main.sh", `cat "$(dirname "$0")/made"`)), "-n", "acme")
	alias := &fissionv1.FunctionAlias{ObjectMeta: framework.Meta("acme", "stable"), Spec: fissionv1.FunctionAliasSpec{FunctionName: "inline", Version: "inline-v1"}}
	old.Create(t, alias)
	old.AwaitReady(t, alias, old.Deploy(t, "acme", "scaled", "echo scaled", framework.Scaled(fissionv1.ExecutorDeployment, 0, 1)))
	proof := hostname.Proof(types.UID(uidOf(t, old)), shop)
	dns.Set(t, proof.Type, proof.Name, proof.Value)
	framework.Update(t, old, &corev1.Namespace{ObjectMeta: framework.Meta("", "acme")}, func(ns *corev1.Namespace) {
		ns.Annotations[lodgev1.AnnotationHostClaims], ns.Labels["team"] = shop+"="+time.Now().UTC().Format(time.RFC3339), "blue"
	})
	awaitHost(t, old)

	answers := map[string]string{}
	for _, name := range []string{"inline", "inline:stable", "inline:inline-v2", "uploaded", "built", "scaled"} {
		answers[name] = strings.TrimSpace(op.ok("invoke", name, "-n", "acme").stdout.String())
	}
	if answers["inline"] != "two hunter2" || answers["inline:stable"] != "one hunter2" {
		t.Fatalf("the answers are %q", answers)
	}
	call := strings.TrimSpace(op.ok("invoke", "inline", "--async", "--delay", "24h", "-n", "acme").stdout.String())
	tokens := map[string]string{"acme": old.Token(t, "acme", manage.Deploy), "": old.Token(t, "", manage.Operator)}
	// A server that stops hands in its usage.
	old.Lodge.Routers[0].Stop()
	old.Lodge.Executors[0].Stop()
	used := usageOf(op)
	if len(used) != 1 || used[0].Calls != len(answers) {
		t.Fatalf("the usage is %+v", used)
	}

	key, err := age.GenerateX25519Identity()
	framework.Must(t, err)
	file, keyFile := filepath.Join(dir, "lodge.backup"), save(t, dir, "key.txt", key.String())
	op.ok("backup", "-f", file, "-r", key.Recipient().String()).says("tenants=3", "tokens=2 calls=1 events=2")
	op.fails("backup", "nobody", "-f", file).says(`no tenant "nobody"`)
	op.fails("backup", "-f", file, "--passphrase-file", "").says("--passphrase-file is empty")
	op.fails("backup", "-f", file, "-n", "").says("--namespace is empty")
	op.ok("backup", "-f", "-", "--storage", deleting(t, old.StorageURL, "acme")).says(`"acme" was deleted meanwhile`, "events=2")
	whole, err := os.ReadFile(file)
	if info, _ := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file is %v, %v", info, err)
	}
	single := op.ok("backup", "acme", "-f", "-").says("tenants=1 plans=0", "tokens=1", "not encrypted").stdout.String()
	if strings.Contains(single, "frozen") {
		t.Error("a tenant's backup tells of another")
	}
	op.pipe(single, "restore", "-f", "-", "--verify").exits(0).says("is whole")
	op.pipe(single, "restore", "-f", "-").exits(1).says("name that tenant")
	tenants := customer(t, old, "acme", "edit")
	tenants.env["FISSION_STORAGESVC_URL"] = old.StorageURL
	tenants.fails("backup", "acme", "-f", "-").says("operator's rights")

	now := framework.NewCluster(t)
	now.StartLodge(t, framework.Options{Routers: 1, Console: true, Tuning: offering(later)})
	op = operator(t, now)
	restore := []string{"restore", "-f", file, "-i", keyFile}
	op.fails("restore", "-f", dir).says("is a folder")
	op.fails("restore", "-f", file).says("encrypted", "--identity")
	op.pipe(string(whole[:len(whole)-100]), "restore", "-f", "-", "-i", keyFile).exits(1).says("cut short")
	op.fails(append(restore, "--storage", old.StorageURL)...).says("another cluster's")
	op.pipe(single, "restore", "acme", "-f", "-").exits(1).says("needs its TenantPlan")
	now.AwaitReady(t, framework.TenantOf("default"))
	op.ok(append(restore, "--dry-run")...).says("would restore 3 of 3")
	now.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", "acme")})

	// The most urgent tenant first: the plans and the operator's tokens are yet to come.
	op.ok(append(restore, "frozen")...).says("restored 1 of 1")
	op.fails(append(restore, "--storage", failingLate(t, now.StorageURL))...).says("not complete")
	op.ok(restore...).says("restored 2 of 3")
	op.ok(restore...).says("restored 0 of 3")
	op.pipe(single, "restore", "acme", "-f", "-").exits(1).says("was not restored from this backup")

	same := func() {
		t.Helper()
		for _, name := range []string{"inline", "uploaded", "built", "scaled"} {
			now.AwaitCondition(t, framework.Function("acme", name, ""), lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonNotLoadedYet)
		}
		now.AwaitReady(t, now.Environment("acme", "binary"), alias)
		var pods corev1.PodList
		if framework.Must(t, now.Client.List(t.Context(), &pods, client.InNamespace("acme"))); len(pods.Items) > 0 {
			t.Errorf("pod %s has started", pods.Items[0].Name)
		}
		awaitHost(t, now)
		framework.Eventually(t, func() error {
			who, err := manage.Call(t.Context(), manage.Client{URL: now.ConsoleURL(), Token: tokens["acme"]}, manage.GetIdentity{})
			if uid := uidOf(t, now); err == nil && who.RoleIn("acme", uid) != manage.Deploy {
				return fmt.Errorf("the token is %+v", who)
			}
			return err
		})
		op.ok("calls", "show", call, "-n", "acme").says("queued")
	}
	same()
	if got := usageOf(op); len(got) != 1 || got[0].TenantUID != uidOf(t, now) || got[0].Calls != used[0].Calls || got[0].PodSeconds != used[0].PodSeconds {
		t.Errorf("the usage is %+v, and was %+v", got, used)
	}
	if who, err := manage.Call(t.Context(), manage.Client{URL: now.ConsoleURL(), Token: tokens[""]}, manage.GetIdentity{}); err != nil || !who.Operator {
		t.Errorf("the operator's token is %+v, %v", who, err)
	}
	if why := now.AwaitNotReady(t, framework.TenantOf("frozen"), lodgev1.ReasonSuspended); !strings.Contains(why, "unpaid") {
		t.Errorf("the tenant is told %q", why)
	}
	now.AwaitReady(t, patched)
	if patched.Status.Builder.Image != earlier.Builder {
		t.Errorf("the Package has been built again, by %s", patched.Status.Builder.Image)
	}
	now.AwaitBody(t, "default", "/hello", "installed")
	now.AwaitCondition(t, framework.Function("default", "hello", ""), lodgev1.ConditionRuntimeCurrent, metav1.ConditionFalse, lodgev1.ReasonRuntimeRejected)
	op.ok("tenant", "resume", "frozen")
	for _, tenant := range readers {
		now.Deploy(t, tenant, "reader", "cat")
		framework.Eventually(t, func() error { return op.run("topic", "peek", "receipts", "-n", tenant).has("waiting in " + tenant) })
	}
	sameAnswers := func() {
		t.Helper()
		for name, want := range answers {
			op.ok("invoke", name, "-n", "acme").prints(want)
		}
	}
	sameAnswers()
	now.Lodge.Restart(t, now.Lodge.Routers[0])
	if got := usageOf(op); len(got) != 1 || got[0].Calls != 2*len(answers) {
		t.Errorf("with the new calls, the usage is %+v", got)
	}

	// One tenant, into the installation from which it has been deleted.
	namespace := &corev1.Namespace{ObjectMeta: framework.Meta("", "acme")}
	now.Delete(t, namespace)
	now.AwaitGone(t, namespace)
	op.pipe(single, "restore", "acme", "-f", "-").exits(0).says("restored 1 of 1", `leaves out "team"`)
	same()
	if got := callsOf(usageOf(op)); got != 2*len(answers) {
		t.Errorf("after a second restore, the usage has %d calls", got)
	}
	sameAnswers()
	if got := now.Call(t, framework.Request{Host: shop, Path: "/inline"}); got.Text() != answers["inline"] {
		t.Errorf("the custom domain answers %s", got)
	}
	code := framework.Await(t, now, framework.Package("acme", "inline-v1-pkg", "", ""), nil)
	if !metav1.IsControlledBy(code, framework.Await(t, now, &fissionv1.FunctionVersion{ObjectMeta: framework.Meta("acme", "inline-v1")}, nil)) {
		t.Errorf("the version's code belongs to %+v", code.OwnerReferences)
	}
	op.ok("deploy", filepath.Join(dir, "built"), "-n", "acme").omits("building")
	op.ok("deploy", save(t, dir, "inline.sh", "echo three"), "-n", "acme").says("inline-v3")
}

// leaveAnEventWaiting publishes for a trigger whose function does not exist yet.
func leaveAnEventWaiting(c *framework.Cluster, op user, tenant string) {
	c.Create(op.t, &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(tenant, "subscriber"), Spec: fissionv1.MessageQueueTriggerSpec{
		MessageQueueType: fissionv1.QueueBuiltIn, Topic: "orders", ResponseTopic: "receipts",
		FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "reader"},
	}})
	framework.Eventually(op.t, func() error { return op.run("topic", "list", "-n", tenant).has("subscriber") })
	op.ok("topic", "publish", "orders", "-d", "waiting in "+tenant, "-n", tenant)
}

func uidOf(t *testing.T, c *framework.Cluster) string {
	return string(framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", "acme")}, nil).UID)
}

func awaitHost(t *testing.T, c *framework.Cluster) {
	t.Helper()
	framework.Await(t, c, framework.TenantOf("acme"), func(report *lodgev1.Tenant) error {
		if reason := report.Status.Domain(shop).Reason; reason != lodgev1.ReasonHostGranted {
			return fmt.Errorf("the domain is %q", reason)
		}
		return nil
	})
}

type tenantsUsage struct {
	TenantUID  string
	Calls      int
	PodSeconds float64
}

func usageOf(op user) []tenantsUsage {
	var report struct{ Rows []tenantsUsage }
	out := op.ok("usage", "acme", "--by", "tenant", "-o", "json").stdout.String()
	framework.Must(op.t, json.Unmarshal([]byte(out), &report))
	return report.Rows
}

func callsOf(rows []tenantsUsage) (calls int) {
	for _, row := range rows {
		calls += row.Calls
	}
	return calls
}

// failingLate is a storage that goes away once it has taken all that a backup has.
func failingLate(t *testing.T, storage string) string {
	return meddling(t, storage, func(r *http.Request) {
		if r.URL.Path == transfer.PathRecords {
			panic(http.ErrAbortHandler)
		}
	})
}

// deleting is a storage that no longer finds a tenant's namespace.
func deleting(t *testing.T, storage, tenant string) string {
	return meddling(t, storage, func(r *http.Request) {
		if query := r.URL.Query(); query.Get("tenant") == tenant {
			query.Set("uid", "gone")
			r.URL.RawQuery = query.Encode()
		}
	})
}

func meddling(t *testing.T, storage string, meddle func(*http.Request)) string {
	address, err := url.Parse(storage)
	framework.Must(t, err)
	server := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(address); meddle(r.Out) }})
	t.Cleanup(server.Close)
	return server.URL
}
