package framework

import (
	"context"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// Unique returns a DNS label that starts like prefix and that nothing else has.
func Unique(prefix string) string {
	prefix = notInLabel.ReplaceAllString(strings.ToLower(prefix), "-")
	return strings.TrimLeft(strings.TrimRight(prefix[:min(len(prefix), 30)], "-")+"-"+rand.String(6), "-")
}

// Namespace creates a namespace that is not a tenant, and deletes it after the
// test. If the test failed, it first logs what the namespace holds.
func (c *Cluster) Namespace(t testing.TB, edits ...func(*corev1.Namespace)) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: Meta("", Unique(strings.TrimPrefix(t.Name(), "Test")))}
	ns.Labels, ns.Annotations = map[string]string{}, map[string]string{}
	c.Create(t, edited(ns, edits))
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), Timeout)
		defer cancel()
		if t.Failed() {
			t.Log(c.describe(ctx, ns.Name))
		}
		if err := c.Client.Delete(ctx, ns); client.IgnoreNotFound(err) != nil {
			t.Logf("delete namespace %s: %v", ns.Name, err)
		}
	})
	// Until then, a pod that names no account is refused.
	Await(t, c, &corev1.ServiceAccount{ObjectMeta: Meta(ns.Name, "default")}, nil)
	return ns.Name
}

// Tenant is [Cluster.Namespace] with the label. It returns once the Tenant is Ready.
func (c *Cluster) Tenant(t testing.TB, edits ...func(*corev1.Namespace)) string {
	t.Helper()
	name := c.Namespace(t, append([]func(*corev1.Namespace){Managed}, edits...)...)
	c.AwaitReady(t, TenantOf(name))
	return name
}

// Managed gives a namespace the label that makes it a tenant.
func Managed(ns *corev1.Namespace) {
	if ns.Labels == nil {
		ns.Labels = map[string]string{}
	}
	ns.Labels[fissionv1.LabelNamespaceManaged] = "true"
}

// Onboard labels a namespace, and waits until its Tenant is Ready.
func (c *Cluster) Onboard(t testing.TB, namespace string) {
	t.Helper()
	Update(t, c, &corev1.Namespace{ObjectMeta: Meta("", namespace)}, Managed)
	c.AwaitReady(t, TenantOf(namespace))
}

// Unlabel takes the label off a namespace. It does not wait for the offboarding.
func (c *Cluster) Unlabel(t testing.TB, namespace string) {
	t.Helper()
	Update(t, c, &corev1.Namespace{ObjectMeta: Meta("", namespace)}, func(ns *corev1.Namespace) {
		delete(ns.Labels, fissionv1.LabelNamespaceManaged)
	})
}

// TenantOf names a namespace's Tenant.
func TenantOf(namespace string) *lodgev1.Tenant {
	return &lodgev1.Tenant{ObjectMeta: Meta(namespace, namespace)}
}
