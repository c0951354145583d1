package routes_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func awaitLost(t *testing.T, c *framework.Cluster, trigger *fissionv1.HTTPTrigger, winner string) {
	t.Helper()
	lost := c.AwaitCondition(t, trigger, lodgev1.ConditionSharedHost, metav1.ConditionFalse, lodgev1.ReasonRouteConflict)
	if strings.Contains(lost.Message, winner) {
		t.Errorf("%q names the other tenant", lost.Message)
	}
}

func TestSamePath(t *testing.T) {
	c := begin(t)
	a, b, path := tenantServing(t, c), tenantServing(t, c), uniquePath()
	if a < b {
		a, b = b, a // so that a tie by name would go the wrong way
	}
	first, second := routeTo(t, c, a, path), routeTo(t, c, b, path)
	c.AwaitBody(t, a, path, a)
	c.AwaitBody(t, b, path, b)
	expect(t, c, framework.Request{Path: path}, a)
	c.AwaitCondition(t, first, lodgev1.ConditionSharedHost, metav1.ConditionTrue, "")
	awaitLost(t, c, second, a)
	c.AwaitReady(t, second)
	expect(t, c, framework.Request{Path: path}, a)

	c.Delete(t, first)
	await(t, c, framework.Request{Path: path}, b)
	c.AwaitCondition(t, second, lodgev1.ConditionSharedHost, metav1.ConditionTrue, "")
}

func TestRouteTheft(t *testing.T) {
	c := begin(t)
	api := uniquePath()
	login := api + "/login"
	// Both thieves have triggers that are older than the victim's.
	b, sleeper := tenantServing(t, c), c.Namespace(t)
	edited, waiting := routeTo(t, c, b, uniquePath()), routeTo(t, c, sleeper, login)
	c.Deploy(t, sleeper, "fn", "echo "+sleeper)
	c.AwaitReady(t, edited)
	c.AwaitNotReady(t, waiting, lodgev1.ReasonNotATenant)

	a := tenantServing(t, c)
	routeTo(t, c, a, api+"*")
	await(t, c, framework.Request{Path: login}, a)

	added := routeTo(t, c, b, login)
	framework.Update(t, c, edited, func(tr *fissionv1.HTTPTrigger) { tr.Spec.RelativeURL = api + "/edited" })
	c.Onboard(t, sleeper)
	c.AwaitBody(t, b, api+"/edited", b)
	c.AwaitBody(t, sleeper, login, sleeper)
	for _, thief := range []*fissionv1.HTTPTrigger{added, edited, waiting} {
		awaitLost(t, c, thief, a)
	}
	expect(t, c, framework.Request{Path: login}, a)
	expect(t, c, framework.Request{Path: api + "/edited"}, a)

	added.Status.Claim.Since["GET"] = 1
	if err := framework.NewClient(t, c.User(t, b, "admin")).Status().Update(t.Context(), added); !apierrors.IsForbidden(err) {
		t.Errorf("a tenant's administrator backdates a claim: %v", err)
	}
}

func TestHosts(t *testing.T) {
	c := begin(t)
	path, domain := uniquePath(), framework.Unique("shop")+".example"
	a, b := tenantServing(t, c), tenantServing(t, c)
	routeTo(t, c, a, path)
	named := routeTo(t, c, a, path+"/named", func(tr *fissionv1.HTTPTrigger) { tr.Spec.Host = domain })
	await(t, c, framework.Request{Host: domain, Path: path + "/named"}, a)
	expect(t, c, framework.Request{Path: path + "/named"}, lodgev1.ReasonRouteNotFound)

	framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", b)}, func(ns *corev1.Namespace) {
		metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationHosts, "www."+domain+", "+strings.ToUpper(domain))
	})
	await(t, c, framework.Request{Host: domain + ":8443", Path: "/fn"}, b)
	for _, host := range []string{domain, b + "." + c.Domain, "nobody." + c.Domain} {
		expect(t, c, framework.Request{Host: host, Path: path}, lodgev1.ReasonRouteNotFound)
		expect(t, c, framework.Request{Host: host, Path: path + "/named"}, lodgev1.ReasonRouteNotFound)
	}
	if message := c.AwaitNotReady(t, named, lodgev1.ReasonHostNotAllowed); strings.Contains(message, b) {
		t.Errorf("%q names the other tenant", message)
	}

	everything := routeTo(t, c, b, "/*")
	await(t, c, framework.Request{Host: domain, Path: "/"}, b)
	c.AwaitCondition(t, everything, lodgev1.ConditionSharedHost, metav1.ConditionFalse, lodgev1.ReasonRouteNotShared)
	expect(t, c, framework.Request{Path: uniquePath()}, lodgev1.ReasonRouteNotFound)
}
