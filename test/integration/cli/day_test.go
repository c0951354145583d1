package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestCustomersDay(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	for _, role := range []string{"edit", "lodge-developer"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			tenant, dir := c.Tenant(t), t.TempDir()
			me := customer(t, c, tenant, role)
			// A path of its own, because doctor reports one that another test holds on the shared host.
			path := "/" + tenant
			url := strings.Replace(c.RouterURLs[0], "127.0.0.1", tenant+".localhost", 1) + path

			file := save(t, dir, "hello.sh", `echo noted by one >&2; echo "one $REQUEST_METHOD $REQUEST_URI $(cat)"`)
			me.ok("deploy", file, "--route", path).prints(url).says("function/hello created")
			c.AwaitBody(t, tenant, path, "one GET /")
			me.ok("invoke", "hello", "-d", "@-", "--path", "/a b?q=1").prints("one POST /a%20b?q=1 from stdin")
			me.ok("list").says("NAME READY", "hello True Live", "binary "+path)
			me.ok("doctor").says("ok Function "+tenant+"/hello", "skipped rights: you may not", "FAULTS=0")
			following := me.start("logs", "hello", "-f")
			following.awaits("noted by one")

			save(t, dir, "hello.sh", "if true; then echo unfinished")
			me.fails("deploy", file).prints("").says("LoadFailed", "sh cannot run the function")
			me.ok("list").says("hello True")
			c.AwaitBody(t, tenant, path, "one GET /")

			// With nothing to put back, the fault stays to be looked at.
			me.fails("deploy", file, "--name", "fresh").says("LoadFailed", "lodge logs fresh")
			me.fails("doctor").says("FAULT Function "+tenant+"/fresh: LoadFailed", "lodge logs fresh -n "+tenant)
			me.ok("list", "-o", "wide").says("fresh False LoadFailed")
			me.ok("logs", "fresh").says("[status] LoadFailed", "sh cannot run the function")
			me.fails("deploy", file, "--name", "fresh").says("package/fresh unchanged", "LoadFailed")
			me.ok("delete", "fresh")

			save(t, dir, "hello.sh", "echo noted by two >&2; echo two")
			me.ok("deploy", file).prints(url)
			// At once, and on every router: the old code must be gone when deploy returns.
			for router := range c.RouterURLs {
				if got := c.Call(t, framework.Request{Tenant: tenant, Path: path, Router: router}); got.Text() != "two" {
					t.Errorf("router %d answers %s", router, got)
				}
			}
			me.ok("doctor")
			following.awaits("noted by two")
			following.stop()
			following.exits(0)
			me.ok("logs", "hello").says("noted by two").omits("[status]")

			me.ok("delete", "hello").prints("httptrigger/hello deleted\nfunction/hello deleted\npackage/hello deleted")
			c.AwaitStatus(t, tenant, path, 404)
			me.ok("list").prints("").says("No functions found")
			for _, verb := range []string{"delete", "logs"} {
				me.fails(verb, "hello").says("FunctionNotFound")
			}
			me.fails("invoke", "hello").says("FunctionNotFound", "status 404")
			me.fails("list", "-A").says("forbidden")
			me.fails("invoke", "hello", "-n", "default").says("forbidden")
		})
	}
}

func TestInvokeTellsWhoseErrorItIs(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	me := customer(t, c, tenant, "edit")
	c.Deploy(t, tenant, "broken", "if")
	c.Deploy(t, tenant, "failing", "exit 3")
	framework.Eventually(t, func() error {
		return me.run("invoke", "broken").has("LoadFailed: ", "sh cannot run the function", "request ")
	})
	framework.Eventually(t, func() error { return me.run("invoke", "failing").has("the function answered 500") })
	me.fails("invoke", "failing", "-i").says("500 Internal Server Error Content-", "lodge logs failing")
}

func TestOperatorsDay(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	op, tenant, plan := operator(t, c), framework.Unique("acme"), createPlan(t, c)

	op.fails("tenant", "add", tenant, "--plan", "gold").says(`no TenantPlan "gold"`, plan)
	op.fails("tenant", "suspend", tenant).says("not found")
	op.ok("tenant", "add", tenant, "--plan", plan, "--host", tenant+".example").says("is ready at http://" + tenant)
	op.ok("tenant", "add", tenant)
	op.ok("tenant", "add", tenant, "--host", "WWW."+tenant+".example,old."+tenant+".example")
	op.ok("tenant", "add", tenant, "--remove-host", "old."+tenant+".example")
	ns := framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, nil)
	if got, want := ns.Annotations[lodgev1.AnnotationHosts], tenant+".example,www."+tenant+".example"; got != want {
		t.Errorf("the hosts are %q, want %q", got, want)
	}
	op.ok("tenant", "list").says(tenant + " True Onboarded " + plan + " Label")
	op.ok("tenant", "list", "-o", "name").says("tenant.lodge.dev/" + tenant)
	op.ok("deploy", save(t, t.TempDir(), "hello.sh", "echo hello"), "-n", tenant)
	op.ok("tenant", "describe", tenant).says("Functions: 1 of 7", tenant+".example", "Provisioned True")
	op.ok("list", "-A").says(tenant + " hello True")
	op.ok("__complete", "logs", "-n", tenant, "").says("hello")

	const calls = 3
	for range calls {
		op.ok("invoke", "hello", "-n", tenant).prints("hello")
	}
	framework.Eventually(t, func() error {
		var report struct{ Rows []struct{ Calls int } }
		run := op.ok("usage", tenant, "--since", "1d", "-o", "json")
		framework.Must(t, json.Unmarshal([]byte(run.stdout.String()), &report))
		total := 0
		for _, row := range report.Rows {
			total += row.Calls
		}
		if total != calls {
			return fmt.Errorf("want %d calls: %s", calls, run)
		}
		return nil
	})
	op.ok("usage", tenant).says(tenant + " hello 3 0")
	op.ok("usage", tenant, "-o", "csv").says(",hello,3,0,")
	op.ok("usage", tenant, "--until", "2020-01").omits("hello")

	op.ok("tenant", "suspend", tenant)
	c.AwaitStatus(t, tenant, "/hello", 403)
	op.fails("deploy", save(t, t.TempDir(), "other.sh", "echo"), "-n", tenant).says("Suspended")
	op.ok("tenant", "resume", tenant)
	c.AwaitBody(t, tenant, "/hello", "hello")

	op.ok("tenant", "remove", tenant)
	c.AwaitGone(t, framework.TenantOf(tenant))
	op.ok("list", "-n", tenant).says("hello")
	op.fails("deploy", save(t, t.TempDir(), "other.sh", "echo"), "-n", tenant).says("NotATenant", "lodge tenant add "+tenant)
	c.Delete(t, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)})

	op.fails("tenant", "remove", "default").says("the install names it")
}
