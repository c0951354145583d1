package work_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/test/framework"
)

// It is not parallel, since it stops servers.
func TestSubscriptionsFollowTriggersThroughOutages(t *testing.T) {
	c := framework.Shared(t)
	subscribe := func(tenant string) *fissionv1.MessageQueueTrigger {
		c.Deploy(t, tenant, "echo", "cat")
		obj := &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(tenant, "reader"), Spec: fissionv1.MessageQueueTriggerSpec{
			MessageQueueType: fissionv1.QueueBuiltIn, Topic: "orders",
			FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "echo"},
		}}
		c.Create(t, obj)
		c.AwaitReady(t, obj)
		return obj
	}
	awaitHeld := func(tenant string, want bool) {
		t.Helper()
		framework.Eventually(t, func() error {
			req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.InternalURLs[0]+delivery.TenantPath(tenant)+delivery.TopicsPath, nil)
			framework.Must(t, err)
			resp, err := c.HTTP.Do(req)
			if err != nil {
				return err
			}
			defer resp.Body.Close()
			topics, err := io.ReadAll(resp.Body)
			if resp.StatusCode != http.StatusOK || strings.Contains(string(topics), `"reader"`) != want {
				return fmt.Errorf("the topics are %d %s, and should have the trigger: %t", resp.StatusCode, topics, want)
			}
			return err
		})
	}
	kept, deleted := subscribe(c.Tenant(t)), subscribe(c.Tenant(t))
	awaitHeld(deleted.Namespace, true)

	for _, executor := range c.Lodge.Executors {
		executor.Stop()
	}
	c.Delete(t, deleted)
	for _, executor := range c.Lodge.Executors {
		c.Lodge.Restart(t, executor)
	}
	awaitHeld(deleted.Namespace, false)
	awaitHeld(kept.Namespace, true)

	c.Lodge.Storage.Stop()
	c.AwaitNotReady(t, kept, lodgev1.ReasonDatabaseAway)
	c.Lodge.Restart(t, c.Lodge.Storage)
	c.AwaitReady(t, kept)

	c.Unlabel(t, kept.Namespace)
	c.AwaitGone(t, framework.TenantOf(kept.Namespace))
	c.Delete(t, kept)
	c.Onboard(t, kept.Namespace)
	awaitHeld(kept.Namespace, false)
}
