package triggers_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// publish makes a version of fn that runs a script, as Fission's CLI does.
func publish(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, sequence int64, script string) *fissionv1.FunctionVersion {
	name := fmt.Sprintf("%s-v%d", fn.Name, sequence)
	v := &fissionv1.FunctionVersion{ObjectMeta: framework.Meta(fn.Namespace, name), Spec: fissionv1.FunctionVersionSpec{
		FunctionName: fn.Name, FunctionUID: string(fn.UID), Sequence: sequence, Snapshot: *fn.Spec.DeepCopy(),
		PackageDigest: "sha256:" + strings.Repeat(fmt.Sprint(sequence), 64), PublishedAt: fn.CreationTimestamp,
	}}
	v.Spec.Snapshot.Package.PackageRef.Name = name + "-pkg"
	c.Create(t, framework.Package(fn.Namespace, name+"-pkg", "binary", script), v)
	return v
}

func aliasOf(tenant, function, version string) *fissionv1.FunctionAlias {
	return &fissionv1.FunctionAlias{ObjectMeta: framework.Meta(tenant, "prod"), Spec: fissionv1.FunctionAliasSpec{FunctionName: function, Version: version}}
}

func TestTriggersCallAliasesAndVersions(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, calls := c.Tenant(t), newJournal(t)
	fn := c.Deploy(t, tenant, "fn", "echo live")
	route, tick, watch := framework.HTTPTrigger(tenant, "prod", "/prod"), timer(tenant, "tick", everySecond, "fn"), watchOf(tenant, "watch", "service", "fn")
	route.Spec.FunctionReference = byName("fn")
	route.Spec.FunctionReference.Alias, tick.Spec.FunctionReference.Alias, watch.Spec.FunctionReference.Version = "prod", "prod", "fn-v2"
	c.Create(t, route, tick, watch)
	c.AwaitNotReady(t, route, lodgev1.ReasonAliasNotFound)
	c.AwaitNotReady(t, tick, lodgev1.ReasonAliasNotFound)
	c.AwaitNotReady(t, watch, lodgev1.ReasonVersionNotFound)

	note := func(word string) string {
		return fmt.Sprintf(`echo "%[1]s $HTTP_X_FISSION_TIMER_NAME$HTTP_X_KUBERNETES_EVENT_TYPE" >>%[2]s; echo %[1]s`, word, calls)
	}
	publish(t, c, fn, 1, note("one"))
	second, alias := publish(t, c, fn, 2, note("two")), aliasOf(tenant, "fn", "fn-v1")
	c.Create(t, alias)
	c.AwaitReady(t, route, tick, watch)
	c.AwaitBody(t, tenant, "/prod", "one")
	c.AwaitBody(t, tenant, "/fn", "live")
	c.Create(t, service(tenant, "web", "web"))
	calls.awaitLine(t, "one tick")
	calls.awaitLine(t, "two ADDED")
	for name, want := range map[string]string{"fn:prod": "one", "fn:fn-v2": "two"} {
		if got := c.Call(t, framework.Request{Internal: true, Path: "/fission-function/" + tenant + "/" + name}); got.Text() != want {
			t.Errorf("%s answers %s", name, got)
		}
	}

	framework.Update(t, c, alias, func(a *fissionv1.FunctionAlias) { a.Spec.Version = "fn-v2" })
	c.AwaitBody(t, tenant, "/prod", "two")
	// A version cannot be deleted while an alias names it, and admission hears of the move a moment late.
	framework.Update(t, c, alias, func(a *fissionv1.FunctionAlias) { a.Spec.Version = "fn-v3" })
	framework.Eventually(t, func() error { return c.Client.Delete(t.Context(), second) })
	c.AwaitNotReady(t, watch, lodgev1.ReasonVersionNotFound)
	framework.Eventually(t, func() error {
		if message := c.AwaitNotReady(t, route, lodgev1.ReasonVersionNotFound); !strings.Contains(message, "fn-v3") {
			return fmt.Errorf("%q does not name the alias's version", message)
		}
		return nil
	})
	c.AwaitNotReady(t, tick, lodgev1.ReasonVersionNotFound)
	c.AwaitStatus(t, tenant, "/prod", 404)
}

func TestCanaryMovesAnAlias(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	fn := c.Deploy(t, tenant, "fn", "echo live")
	for i, script := range []string{"echo one", "exit 1", "echo three"} {
		publish(t, c, fn, int64(i+1), script)
	}
	alias, canary := aliasOf(tenant, "fn", "fn-v1"), canaryOf(tenant, "shop")
	canary.Spec.OldFunction, canary.Spec.NewFunction, canary.Spec.WeightIncrement = "fn-v1", "fn-v2", 50
	c.Create(t, alias, framework.HTTPTrigger(tenant, "shop", "/shop", func(route *fissionv1.HTTPTrigger) {
		route.Spec.FunctionReference.Name, route.Spec.FunctionReference.Alias = "fn", "prod"
	}))
	c.AwaitBody(t, tenant, "/shop", "one")
	wantAlias := func(version string) {
		t.Helper()
		var got fissionv1.FunctionAlias
		framework.Must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(alias), &got))
		if got.Spec != (fissionv1.FunctionAliasSpec{FunctionName: "fn", Version: version}) {
			t.Errorf("the alias is %+v, want %s alone", got.Spec, version)
		}
	}

	c.Create(t, canary)
	callUntil(t, c, canary, fissionv1.CanaryFailed)
	wantAlias("fn-v1")
	framework.Update(t, c, canary, func(got *fissionv1.CanaryConfig) { got.Spec.NewFunction = "fn-v3" })
	callUntil(t, c, canary, fissionv1.CanarySucceeded)
	wantAlias("fn-v3")
	c.AwaitBody(t, tenant, "/shop", "three")
}
