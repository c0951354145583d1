package tenancy

import (
	"context"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/test/framework"
)

// BenchmarkOnboarding times from labelling some namespaces at once until all their Tenants are Ready.
func BenchmarkOnboarding(b *testing.B) {
	c := framework.Shared(b)
	for _, count := range []int{1, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				onboardAtOnce(b, c, count)
			}
		})
	}
}

func onboardAtOnce(b *testing.B, c *framework.Cluster, count int) {
	ctx, cancel := context.WithTimeout(b.Context(), 10*framework.Timeout)
	defer cancel()
	waiting := map[string]bool{}
	for range count {
		waiting[c.Namespace(b)] = true
	}
	var present lodgev1.TenantList
	framework.Must(b, c.Client.List(ctx, &present, client.Limit(1)))
	changes, err := c.Client.Watch(ctx, &present, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: present.ResourceVersion}})
	framework.Must(b, err)
	defer changes.Stop()

	b.StartTimer()
	var labelling errgroup.Group
	for name := range waiting {
		labelling.Go(func() error {
			return c.Client.Patch(ctx, namespace(name), mergePatch(`{"metadata":{"labels":{"fission.io/managed":"true"}}}`))
		})
	}
	for len(waiting) > 0 {
		tenant, ok := (<-changes.ResultChan()).Object.(*lodgev1.Tenant)
		if !ok {
			b.Fatalf("the watch ended with %d tenants to go: %v", len(waiting), labelling.Wait())
		}
		if status.Ready(tenant).Status == metav1.ConditionTrue {
			delete(waiting, tenant.Name)
		}
	}
	framework.Must(b, labelling.Wait())
}
