// Package tenancy tests onboarding, offboarding, plans and the walls between tenants.
//
// A test that is not parallel changes something cluster-wide, and puts it back.
package tenancy

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/router"
	"lodge.dev/lodge/test/framework"
)

// installed is a tenant by the install's list, once it exists.
const installed = "named-at-install"

var traffic wiretap //nolint:gochecknoglobals // the shared servers outlive each test

func TestMain(m *testing.M) {
	framework.MainWithLodge(m, framework.Options{
		Installed: []string{"default", installed},
		Tuning: stack.Tuning{
			Executor: func(config *executor.Config) { config.REST = traffic.tap(config.REST) },
			Router:   func(config *router.Config) { config.REST = traffic.tap(config.REST) },
		},
	})
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: framework.Meta("", name)}
}

func binding(namespace, name string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{ObjectMeta: framework.Meta(namespace, name)}
}

func account(namespace string) *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: framework.Meta(namespace, "fission-fetcher")}
}

func policy(namespace string) *networkingv1.NetworkPolicy {
	return &networkingv1.NetworkPolicy{ObjectMeta: framework.Meta(namespace, "lodge")}
}

func quota(namespace string) *corev1.ResourceQuota {
	return &corev1.ResourceQuota{ObjectMeta: framework.Meta(namespace, "lodge")}
}

func limitRange(namespace string) *corev1.LimitRange {
	return &corev1.LimitRange{ObjectMeta: framework.Meta(namespace, "lodge")}
}

// provisioned names all that onboarding makes without a plan.
func provisioned(namespace string) []client.Object {
	return []client.Object{
		binding(namespace, "lodge-executor"), binding(namespace, "fission-fetcher"),
		account(namespace), policy(namespace), framework.TenantOf(namespace),
	}
}

func annotated(key, value string) func(*corev1.Namespace) {
	return func(ns *corev1.Namespace) {
		if ns.Annotations == nil {
			ns.Annotations = map[string]string{}
		}
		ns.Annotations[key] = value
	}
}

// newPlan creates a TenantPlan, and returns it with the edit that puts a namespace on it.
func newPlan(t *testing.T, c *framework.Cluster, spec lodgev1.TenantPlanSpec) (*lodgev1.TenantPlan, func(*corev1.Namespace)) {
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan")), Spec: spec}
	c.Create(t, plan)
	return plan, annotated(lodgev1.AnnotationPlan, plan.Name)
}

func awaitEvent(t *testing.T, c *framework.Cluster, namespace, reason, text string) {
	t.Helper()
	framework.Eventually(t, func() error {
		var events corev1.EventList
		framework.Must(t, c.Client.List(t.Context(), &events, client.InNamespace(namespace)))
		if slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == reason && strings.Contains(e.Message, text) }) {
			return nil
		}
		return fmt.Errorf("none of %d Events is %s with %q", len(events.Items), reason, text)
	})
}

func awaitNoPods(t *testing.T, c *framework.Cluster, namespace string) {
	t.Helper()
	framework.Eventually(t, func() error {
		var pods corev1.PodList
		framework.Must(t, c.Client.List(t.Context(), &pods, client.InNamespace(namespace)))
		return unless(len(pods.Items) == 0, "%d pods remain", len(pods.Items))
	})
}

func podUIDs(t *testing.T, c *framework.Cluster, namespace string) (uids []types.UID) {
	for _, pod := range c.Pods(t, namespace, nil) {
		uids = append(uids, pod.UID)
	}
	return uids
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q does not say %q", got, want)
	}
}

// keepCalling calls a path, one call after another, until stop. That returns the answers other than 200.
func keepCalling(t *testing.T, c *framework.Cluster, tenant, path string) (stop func() []string) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*framework.Timeout)
	var failures []string
	var calling sync.WaitGroup
	calling.Go(func() {
		for i := 0; ctx.Err() == nil && len(failures) < 100; i++ {
			if answer, err := c.Do(t.Context(), framework.Request{Tenant: tenant, Path: path, Router: i}); answer.Status != http.StatusOK {
				failures = append(failures, fmt.Sprint(answer, err))
			}
		}
	})
	stop = func() []string {
		cancel()
		calling.Wait()
		return failures
	}
	t.Cleanup(func() { stop() })
	return stop
}
