package routes_test

import (
	"net/http"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// echoHeader answers with a header of the request. It is for node, because sh cannot name a variable that has hyphens.
func echoHeader(name string) string {
	return `module.exports = async ({request}) => ({status: 200, body: request.headers["` + name + `"] ?? "absent"})`
}

// It restarts a router, so it does not run beside other tests.
func TestBadTemplate(t *testing.T) {
	c := framework.Shared(t)
	a, b := tenantServing(t, c), tenantServing(t, c)
	for template, cause := range map[string]string{
		"/a/{id": "{ without a }", "/a/{id:[}": "missing closing ]", "/a/{x}/{x}": "two variables", "a": "slash", "/a/{x:(.{30}){30}}": "instructions",
	} {
		if message := c.AwaitNotReady(t, routeTo(t, c, a, template), lodgev1.ReasonInvalidRoute); !strings.Contains(message, cause) {
			t.Errorf("%s is marked with %q, want %q", template, message, cause)
		}
	}
	c.AwaitReady(t, routeTo(t, c, a, "/group/{x:(a|b)c}"))
	c.AwaitBody(t, a, "/group/ac", a)
	c.AwaitBody(t, b, "/fn", b)

	// Ready means complete, so nothing is waited for after the restart.
	c.HTTP.CloseIdleConnections()
	c.Lodge.Restart(t, c.Lodge.Routers[1])
	expect(t, c, framework.Request{Tenant: a, Path: "/group/bc"}, a)
	expect(t, c, framework.Request{Tenant: b, Path: "/fn"}, b)
}

func TestEncodedSlash(t *testing.T) {
	needNode(t)
	c := begin(t)
	tenant := c.Tenant(t)
	c.DeployOn(t, "node", tenant, "fn", echoHeader("x-fission-params-key"))
	routeTo(t, c, tenant, "/k/{key}")
	c.AwaitBody(t, tenant, "/k/a%2Fb", "a/b")
	expect(t, c, framework.Request{Tenant: tenant, Path: "/k/a/b"}, lodgev1.ReasonRouteNotFound)
}

func TestForgedHeaders(t *testing.T) {
	needNode(t)
	c := begin(t)
	tenant := c.Tenant(t)
	c.DeployOn(t, "node", tenant, "fn", echoHeader("x-fission-params-user"))
	routeTo(t, c, tenant, "/u/{user}")
	forged := http.Header{"X-Fission-Params-User": {"root"}}
	await(t, c, framework.Request{Tenant: tenant, Path: "/u/ann", Header: forged}, "ann")
	expect(t, c, framework.Request{Tenant: tenant, Path: "/fn", Header: forged}, "absent")
	expect(t, c, framework.Request{Internal: true, Path: "/fission-function/" + tenant + "/fn", Header: forged}, "absent")
}

func TestControlPath(t *testing.T) {
	c := begin(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "fn", `echo "$REQUEST_URI"`)
	routeTo(t, c, tenant, "/api*")
	c.AwaitBody(t, tenant, "/api/v2/other?x=1", "/v2/other?x=1")
	for _, base := range []string{"/api", "/fission-function/" + tenant + "/fn"} {
		for _, sub := range []string{"/v2/specialize", "/specialize", "/V2/Specialize/", "/v2%2Fspecialize", "/%762/specialize?x", "/x%2F..%2Fv2/specialize"} {
			expect(t, c, framework.Request{Tenant: tenant, Internal: true, Method: http.MethodPost, Path: base + sub, Body: "{}"}, lodgev1.ReasonReservedPath)
		}
		for _, sub := range []string{"//v2/specialize", "/x/../v2/specialize", "/x/%2e%2e/v2/specialize"} {
			got := c.Call(t, framework.Request{Tenant: tenant, Internal: true, Method: http.MethodPost, Path: base + sub})
			if got.Status != http.StatusMovedPermanently || got.Header.Get("Location") != base+"/v2/specialize" {
				t.Errorf("%s answers %s", base+sub, got)
			}
		}
	}
}

func TestMissingFunction(t *testing.T) {
	c := begin(t)
	tenant := tenantServing(t, c)
	split := routeTo(t, c, tenant, "/split", func(tr *fissionv1.HTTPTrigger) {
		tr.Spec.FunctionReference = fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceWeights, FunctionWeights: map[string]int{"fn": 50, "new": 50}}
	})
	if message := c.AwaitNotReady(t, split, lodgev1.ReasonFunctionNotFound); !strings.Contains(message, `"new"`) {
		t.Errorf("%q does not name the function", message)
	}
	if p := problemOf(t, await(t, c, framework.Request{Tenant: tenant, Path: "/split"}, lodgev1.ReasonFunctionNotFound)); p.Detail != "" {
		t.Errorf("a public caller is told %q", p.Detail)
	}

	fn := c.Deploy(t, tenant, "new", "echo new")
	c.AwaitReady(t, split)
	c.AwaitBody(t, tenant, "/split", "new")
	c.AwaitBody(t, tenant, "/split", tenant)

	c.Delete(t, fn)
	c.AwaitNotReady(t, split, lodgev1.ReasonFunctionNotFound)
	awaitMetric(t, c, 0, tenant, `"new"`)
	c.Unlabel(t, tenant)
	c.AwaitNotReady(t, split, lodgev1.ReasonNotATenant)
	awaitMetric(t, c, 0, tenant)
}
