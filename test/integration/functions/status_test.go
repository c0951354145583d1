package functions

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestFaultAndRecoveryShowInEventsAndColumns(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "if")
	awaitReason(t, c, tenant, "/hello", lodgev1.ReasonLoadFailed)
	awaitEvent(t, c, tenant, "Function", corev1.EventTypeWarning, lodgev1.ReasonLoadFailed)
	awaitColumns(t, c, tenant, "functions", "hello", "binary", "poolmgr", "False", lodgev1.ReasonLoadFailed)

	setCode(t, c, fn, "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	awaitEvent(t, c, tenant, "Function", corev1.EventTypeNormal, lodgev1.ReasonLive)
	awaitColumns(t, c, tenant, "functions", "hello", "True", lodgev1.ReasonLive)
	awaitColumns(t, c, tenant, "environments", "binary", c.Images["binary"].Image, "True", lodgev1.ReasonAvailable)
	awaitColumns(t, c, tenant, "packages", "hello", "binary", "True")
	awaitColumns(t, c, tenant, "httptriggers", "hello", "/hello", "True", lodgev1.ReasonRouted)
}

// The loser stays Ready on its own host, so Ready's Events would not tell of it.
func TestLostPathIsAnEvent(t *testing.T) {
	c, first := start(t)
	second, name := c.Tenant(t), framework.Unique("contested")
	c.Deploy(t, first, name, "echo")
	c.Deploy(t, second, name, "echo")
	framework.Eventually(t, func() error {
		// Age is counted in seconds, so either may lose.
		if hasEvent(t, c, first, "HTTPTrigger", corev1.EventTypeWarning, lodgev1.ReasonRouteConflict) == nil {
			return nil
		}
		return hasEvent(t, c, second, "HTTPTrigger", corev1.EventTypeWarning, lodgev1.ReasonRouteConflict)
	})
}

func hasEvent(t *testing.T, c *framework.Cluster, namespace, kind, eventType, reason string) error {
	var events corev1.EventList
	framework.Must(t, c.Client.List(t.Context(), &events, client.InNamespace(namespace),
		client.MatchingFields{"involvedObject.kind": kind, "type": eventType, "reason": reason}))
	if len(events.Items) == 0 {
		return fmt.Errorf("no %s has the Event %s %s", kind, eventType, reason)
	}
	return nil
}

func awaitEvent(t *testing.T, c *framework.Cluster, namespace, kind, eventType, reason string) {
	t.Helper()
	framework.Eventually(t, func() error { return hasEvent(t, c, namespace, kind, eventType, reason) })
}

// awaitColumns waits until the row that kubectl get would print has these cells.
func awaitColumns(t *testing.T, c *framework.Cluster, namespace, resource, name string, cells ...any) {
	t.Helper()
	framework.Eventually(t, func() error {
		body, err := c.Clientset.CoreV1().RESTClient().Get().AbsPath("/apis/fission.io/v1/namespaces", namespace, resource, name).
			SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").DoRaw(t.Context())
		framework.Must(t, err)
		var table metav1.Table
		framework.Must(t, json.Unmarshal(body, &table))
		for _, cell := range cells {
			if row := table.Rows[0].Cells; !slices.Contains(row, cell) {
				return fmt.Errorf("%s: the row %v lacks %v", resource, row, cell)
			}
		}
		return nil
	})
}
