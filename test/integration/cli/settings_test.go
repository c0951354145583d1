package cli_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func newDeveloper(t *testing.T) (c *framework.Cluster, tenant string, me user) {
	c = framework.Shared(t)
	tenant = c.Tenant(t)
	return c, tenant, customer(t, c, tenant, "lodge-developer")
}

func TestDeployWithVariablesAndSecrets(t *testing.T) {
	t.Parallel()
	c, tenant, me := newDeveloper(t)
	deploy := app(t, `echo "$A|$B|$TOKEN|$ONE"`, "")
	file := save(t, t.TempDir(), "prod.env", "\ufeffA=from file\r\nB=pa$$word$(A)\r\nPORT=3000\r\n")
	me.fails(append(deploy, "--var-secret", "db")...).says("SecretNotFound", "lodge secret set")
	me.fails("secret", "set", "db", "TOKEN=sesame").omits("sesame")
	me.pipe("sesame\r\n", "secret", "set", "db", "TOKEN").exits(0).prints("secret/db created")
	me.pipe("other=two", "secret", "set", "more").exits(0)

	me.ok(append(deploy, "--var-file", file, "--var", "A=x,y=z", "--var-secret", "db", "--var-secret", "ONE=more/other")...).says("line 3: PORT")
	me.ok("invoke", "app").prints("x,y=z|pa$$word$(A)|sesame|two")
	before := written(t, c, tenant)
	me.ok(deploy...)
	if after := written(t, c, tenant); !slices.Equal(before, after) {
		t.Errorf("a deploy without flags wrote:\n%q\n%q", before, after)
	}

	me.ok("secret", "list").says("db TOKEN app").omits("sesame")
	me.fails("secret", "delete", "db").says("use it: app")
	me.ok(append(deploy, "--unset-var", "A,db")...)
	me.ok("invoke", "app").prints("|pa$$word$(A)||two")
	me.ok("secret", "delete", "db")
	me.ok("secret", "delete", "more", "other", "--force").says("may stop working: app")
}

func TestDeployWithLimits(t *testing.T) {
	t.Parallel()
	c, tenant, me := newDeveloper(t)
	deploy := app(t, "echo ok", "")
	for cause, flags := range map[string][]string{
		"512Mi": {"--memory", "512"}, "whole seconds": {"--call-timeout", "1500ms"}, "positive": {"--calls-per-pod", "-1"},
		"InvalidSchedule": {"--schedule", "daily"}, "KEY=VALUE": {"--var", "A"}, "is reserved": {"--var", "LODGE_TENANT=x"},
		"allowOrigins": {"--cors", "shop.example"},
	} {
		me.fails(append(deploy, flags...)...).says(cause)
	}
	if left := written(t, c, tenant); len(left) > 0 {
		t.Fatalf("a refused deploy wrote: %q", left)
	}

	me.ok(append(deploy, "--memory", "64Mi", "--call-timeout", "2m", "--calls-per-pod", "4", "--streaming", "--schedule", "0 6,18 * * *", "--schedule", "@yearly")...)
	fn := framework.Await(t, c, &fissionv1.Function{ObjectMeta: framework.Meta(tenant, "app")}, nil)
	if fn.Spec.FunctionTimeout != 120 || fn.Spec.RequestsPerPod != 4 || fn.Spec.Streaming == nil || fn.Annotations[lodgev1.AnnotationOwnPod] != "true" {
		t.Errorf("the Function is %v, %+v", fn.Annotations, fn.Spec)
	}
	me.ok("list", "-o", "wide").says("0 6,18 * * *; @yearly", "64Mi")
	me.ok(append(deploy, "--memory=", "--schedule", "@yearly")...).says("timetrigger/app deleted")
	me.ok("list", "-o", "wide").omits("64Mi")
	me.ok("delete", "app").says("timetrigger/app-")
}

func TestRouteSyntax(t *testing.T) {
	t.Parallel()
	c, tenant, me := newDeveloper(t)
	deploy := app(t, `echo "id $HTTP_X_FISSION_PARAMS_ID"`, "")
	me.ok(append(deploy, "--route", "/users/:id", "--route", "/people/<int:id>", "--method", "GET")...).says("/users/{id}", "/people/{id:[0-9]+}")
	c.AwaitBody(t, tenant, "/users/ann", "id ann")
	c.AwaitBody(t, tenant, "/people/7", "id 7")

	before := written(t, c, tenant)
	other := save(t, t.TempDir(), "other.sh", "echo other")
	me.fails("deploy", other, "--route", "/users/{name}").says(`GET requests for /users/{name} go to function "app"`).omits("live")
	me.fails("deploy", other, "--route", "/files/*.png").says("letter for letter")
	me.fails("deploy", other, "--route", "/a/:x", "--route", "/a/{y}").says("same requests")
	if after := written(t, c, tenant); !slices.Equal(before, after) {
		t.Errorf("a refused deploy wrote:\n%q\n%q", before, after)
	}
	me.ok("deploy", other, "--route", "/users/{name}", "--method", "POST")
	me.ok(append(deploy, "--route", "/people/<int:id>")...).says("httptrigger/app deleted")
	me.ok(deploy...).says("/people/").omits("/users/")

	me.ok(append(deploy, "--method=")...)
	c.AwaitResponse(t, framework.Request{Tenant: tenant, Method: http.MethodPut, Path: "/people/7"}, func(r framework.Response) error {
		if r.Text() != "id 7" {
			return errors.New("want the usual methods back")
		}
		return nil
	})
}

func TestSameName(t *testing.T) {
	t.Parallel()
	_, _, me := newDeveloper(t)
	checkout, clone := t.TempDir(), t.TempDir()
	save(t, checkout, ".git", "")
	save(t, clone, ".git", "")
	me.ok("deploy", save(t, checkout, "api/users/index.sh", "echo users"))
	orders := save(t, checkout, "api/orders/index.sh", "echo orders")
	me.fails("deploy", orders).says("api/users/index.sh", `"orders"`, "--name")
	me.ok("invoke", "index").prints("users")
	me.ok("deploy", save(t, clone, "api/users/index.sh", "echo cloned")).omits("warning")
	me.ok("deploy", orders, "--name", "index")
	me.ok("invoke", "index").prints("orders")
}

func TestKeys(t *testing.T) {
	t.Parallel()
	c, tenant, me := newDeveloper(t)
	deploy := app(t, "echo inside", "")
	answers := func(path, key string, want int) {
		t.Helper()
		framework.Eventually(t, func() error {
			got := c.Call(t, framework.Request{Tenant: tenant, Path: path, Header: http.Header{"Authorization": {"Bearer " + key}}})
			if got.Status != want {
				return fmt.Errorf("%s answers %s, want %d", path, got, want)
			}
			return nil
		})
	}
	me.fails("key", "create", "app").says("no route")
	me.ok(deploy...)
	first := strings.TrimSpace(me.ok("key", "create", "app", "shop").stdout.String())
	me.fails("key", "create", "app", "shop").prints("").says("already has")
	me.ok(append(deploy, "--route", "/app", "--route", "/more")...)
	for _, path := range []string{"/app", "/more"} {
		answers(path, first, http.StatusOK)
		answers(path, "wrong", http.StatusUnauthorized)
	}
	me.ok("key", "list", "app").says("shop /app,/more").omits(first)
	me.ok("list").says("/app(key)")

	me.fails("key", "revoke", "app", "shop").says("last key", "--open")
	second := strings.TrimSpace(me.ok("key", "create", "app").stdout.String())
	me.ok("key", "revoke", "app", "shop")
	answers("/more", first, http.StatusUnauthorized)
	answers("/more", second, http.StatusOK)
	me.ok("key", "revoke", "app", "key-1", "--open").says("No key is needed")
	answers("/more", "wrong", http.StatusOK)
}
