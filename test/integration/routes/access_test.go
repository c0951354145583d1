package routes_test

import (
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/apikey"
	"lodge.dev/lodge/test/framework"
)

// answerWith is a Node function that answers with those of the named headers that it gets.
func answerWith(headers ...string) string {
	return `module.exports = async ({request}) => ({status: 200, body: ["` + strings.Join(headers, `", "`) + `"].flatMap(name => request.headers[name] ?? []).join(" ")})`
}

func TestKeysAndCORS(t *testing.T) {
	c := begin(t)
	needNode(t)
	tenant := c.Tenant(t)
	c.DeployOn(t, "node", tenant, "fn", answerWith("x-lodge-key-name", "authorization", "host"))
	key, hash := apikey.New()
	const page = "https://shop.test"
	route := routeTo(t, c, tenant, "/safe", func(route *fissionv1.HTTPTrigger) {
		route.Spec.APIKeys = []fissionv1.APIKey{{Name: "ci", SHA256: hash}}
		route.Spec.CORS = &fissionv1.CORS{AllowOrigins: []string{page + "/"}}
	})
	c.AwaitNotReady(t, route, lodgev1.ReasonInvalidCorsConfig)
	framework.Update(t, c, route, func(route *fissionv1.HTTPTrigger) { route.Spec.CORS.AllowOrigins[0] = page })

	preflight := framework.Request{Tenant: tenant, Method: http.MethodOptions, Path: "/safe", Header: http.Header{"Origin": {"https://else.test"}, "Access-Control-Request-Method": {"POST"}}}
	await(t, c, preflight, lodgev1.ReasonOriginNotAllowed)
	preflight.Header.Set("Origin", page)
	if got := c.Call(t, preflight); got.Status != http.StatusNoContent || got.Header.Get("Access-Control-Allow-Origin") != page {
		t.Errorf("the preflight gets %s, %v", got, got.Header)
	}
	call := framework.Request{Tenant: tenant, Path: "/safe", Header: http.Header{}}
	expect(t, c, call, lodgev1.ReasonKeyMissing)
	if pods := c.Pods(t, tenant, map[string]string{fissionv1.LabelFunctionName: "fn"}); len(pods) > 0 {
		t.Errorf("%d pods have woken", len(pods))
	}

	call.Header.Set("Authorization", "Bearer "+key)
	await(t, c, call, "ci "+tenant+"."+c.Domain)
	framework.Update(t, c, route, func(route *fissionv1.HTTPTrigger) { _, route.Spec.APIKeys[0].SHA256 = apikey.New() })
	await(t, c, call, lodgev1.ReasonKeyInvalid)
}

func TestStatusHintsAtRouteSyntax(t *testing.T) {
	c := begin(t)
	route := routeTo(t, c, tenantServing(t, c), uniquePath()+"/:id")
	if ready := c.AwaitCondition(t, route, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonRouted); !strings.Contains(ready.Message, "{id}") {
		t.Errorf("the message is %q", ready.Message)
	}
}

func TestStreamOutlastsFunctionTimeout(t *testing.T) {
	c := begin(t)
	needNode(t)
	tenant := c.Tenant(t)
	const code = `module.exports = ({response}) => { response.write("a"); setTimeout(() => response.end("b"), 1500) }`
	fn := c.DeployOn(t, "node", tenant, "fn", code, func(fn *fissionv1.Function) {
		fn.Spec.FunctionTimeout, fn.Spec.Streaming = 1, &fissionv1.Streaming{}
	})
	c.AwaitBody(t, tenant, "/fn", "ab")
	c.AwaitReady(t, fn)
}

func TestGatewayKeepsTheHostAndCallsAnAlias(t *testing.T) {
	c := begin(t)
	needNode(t)
	tenant := c.Tenant(t)
	fn := c.DeployOn(t, "node", tenant, "fn", answerWith("host", "x-lodge-path"), func(fn *fissionv1.Function) { fn.Spec.Versioning = &fissionv1.Versioning{} })
	c.Create(t, &fissionv1.FunctionAlias{ObjectMeta: framework.Meta(tenant, "prod"), Spec: fissionv1.FunctionAliasSpec{FunctionName: fn.Name, Version: "fn-v1"}})
	c.AwaitBody(t, tenant, "/fn", tenant+"."+c.Domain+" /fn")
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: []string{"lodge"}}}
	framework.Must(t, c.Client.SubResource("token").Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: framework.Meta(tenant, "fission-fetcher")}, token))
	for name, want := range map[string]string{"fn:prod": "gateway.test /a%2Fb", "fn:test": lodgev1.ReasonAliasNotFound} {
		await(t, c, framework.Request{
			BaseURL: c.GatewayURL, Host: "gateway.test", Path: "/v1/namespaces/" + tenant + "/functions/" + name + "/a%2Fb",
			Header: http.Header{"X-Lodge-Token": {token.Status.Token}},
		}, want)
	}
}
