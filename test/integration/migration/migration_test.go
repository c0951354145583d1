// Package migration_test starts Lodge on what a Fission 1.22 left behind.
//
// testdata/objects.yaml has the objects as its servers stored them, after its CLI and kubectl had
// made them and its builder had built one. testdata/volume is its storage's volume.
package migration_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/storage"
	"lodge.dev/lodge/test/framework"
)

const shop = "shop"

func TestMain(m *testing.M) { framework.Main(m) }

// restore stores the objects with their status. Strict validation fails on any field that Lodge's CRDs would drop.
func restore(t *testing.T, c *framework.Cluster) []unstructured.Unstructured {
	t.Helper()
	content, err := os.ReadFile("testdata/objects.yaml")
	framework.Must(t, err)
	var list unstructured.UnstructuredList
	framework.Must(t, yaml.Unmarshal(content, &list))

	strict := client.WithFieldValidation(c.Client, "Strict")
	for i := range list.Items {
		obj := &list.Items[i]
		status, hasStatus := obj.Object["status"]
		obj.SetResourceVersion("")
		obj.SetUID("")
		framework.Must(t, strict.Create(t.Context(), obj))
		if hasStatus {
			obj.Object["status"] = status
			framework.Must(t, strict.Status().Update(t.Context(), obj))
		}
	}
	return list.Items
}

func TestStoredObjectsRunUnchanged(t *testing.T) {
	framework.NeedsProgram(t, "node")
	c := framework.Shared(t)
	c.Create(t,
		&corev1.Namespace{ObjectMeta: framework.Meta("", shop)},
		&corev1.ServiceAccount{ObjectMeta: framework.Meta(shop, "fission-fetcher")},
		&corev1.Secret{ObjectMeta: framework.Meta(shop, "db"), StringData: map[string]string{"password": "sesame"}})
	stored := restore(t, c)
	// In a migration, the chart comes after the objects.
	mark := &corev1.ConfigMap{ObjectMeta: framework.Meta(framework.LodgeNamespace, "lodge-queues")}
	c.Delete(t, mark)
	c.Create(t, mark)

	volume := t.TempDir()
	framework.Must(t, os.CopyFS(volume, os.DirFS("testdata/volume")))
	options := framework.Options{Routers: 1, Installed: []string{corev1.NamespaceDefault, shop}}
	options.Storage = func(config *storage.Config) { config.Bucket = (&url.URL{Scheme: "file", Path: volume}).String() }
	c.StartLodge(t, options)

	t.Run("routes answer on the shared host", func(t *testing.T) {
		for path, want := range map[string]string{
			"/hello": "hello", "/steady": "steady", "/secret": "sesame", "/big": "big 300000", "/built": "built",
		} {
			c.AwaitBody(t, "", path, want)
		}
	})
	t.Run("the timer fires", func(t *testing.T) {
		framework.Await(t, c, &fissionv1.TimeTrigger{ObjectMeta: framework.Meta(corev1.NamespaceDefault, "tick")},
			func(timer *fissionv1.TimeTrigger) error { return delivered(timer.Status.LastResult) })
	})
	t.Run("the watch reports", func(t *testing.T) {
		watch := &fissionv1.KubernetesWatchTrigger{ObjectMeta: framework.Meta(shop, "services")}
		c.AwaitReady(t, watch)
		c.Create(t, &corev1.Service{ObjectMeta: framework.Meta(shop, "new"), Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}})
		framework.Await(t, c, watch, func(watch *fissionv1.KubernetesWatchTrigger) error { return delivered(watch.Status.LastResult) })
	})
	t.Run("the canary goes on", func(t *testing.T) {
		framework.Await(t, c, &fissionv1.CanaryConfig{ObjectMeta: framework.Meta(shop, "rollout")}, func(canary *fissionv1.CanaryConfig) error {
			if answer := c.Get(t, "", "/split"); canary.Status.Status != "succeeded" {
				return fmt.Errorf("status is %q, and the route answers %s", canary.Status.Status, answer)
			}
			return nil
		})
		c.AwaitBody(t, "", "/split", "v2")
	})
	t.Run("what is refused says why", func(t *testing.T) {
		c.AwaitNotReady(t, &fissionv1.Function{ObjectMeta: framework.Meta(shop, "foreign")}, lodgev1.ReasonForeignReference)
		c.AwaitNotReady(t, &fissionv1.Environment{ObjectMeta: framework.Meta(shop, "unsafe")}, lodgev1.ReasonInvalidPodSpec)
		c.AwaitNotReady(t, &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(shop, "orders")}, lodgev1.ReasonAwaitsConsent)
	})
	t.Run("nothing is rebuilt or rewritten", func(t *testing.T) {
		var packages fissionv1.PackageList
		framework.Must(t, c.Client.List(t.Context(), &packages))
		for _, pkg := range packages.Items {
			c.AwaitCondition(t, &pkg, lodgev1.ConditionReady, "True", lodgev1.ReasonRunnable)
		}
		for _, before := range stored {
			// The canary has moved that route's weights.
			if after := framework.Await(t, c, before.DeepCopy(), nil); after.GetGeneration() != before.GetGeneration() && before.GetName() != "split" {
				t.Errorf("the spec of %s %s has changed", before.GetKind(), before.GetName())
			}
		}
	})
}

func delivered(result *fissionv1.Delivery) error {
	if result == nil || result.StatusCode != http.StatusOK {
		return fmt.Errorf("the last result is %+v", result)
	}
	return nil
}
