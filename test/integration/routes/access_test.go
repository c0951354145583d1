package routes_test

import (
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/apikey"
	"lodge.dev/lodge/test/framework"
)

func TestKeysAndCORS(t *testing.T) {
	c := begin(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "fn", `echo "$HTTP_X_LODGE_KEY_NAME$HTTP_AUTHORIZATION $HTTP_HOST"`)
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
