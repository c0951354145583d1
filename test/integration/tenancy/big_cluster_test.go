package tenancy

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/test/framework"
)

var unrelatedCount = flag.Int("unrelated", 0, "how many Pods, and as many Secrets, TestBigClusterHeap creates") //nolint:gochecknoglobals // a flag

// Lodge's memory cannot depend on objects that it is never sent, however many there are.
func TestBigCluster(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	for _, ns := range []string{tenant, c.Namespace(t)} {
		for i := range 3 {
			meta := framework.Meta(ns, fmt.Sprint(unrelated, i))
			deployment := deploymentOf(ns, meta.Name, map[string]string{"app": meta.Name})
			c.Create(t, idlePod(ns, meta.Name, nil), deployment, &corev1.Secret{ObjectMeta: meta}, &corev1.ConfigMap{ObjectMeta: meta},
				&corev1.ServiceAccount{ObjectMeta: meta})
		}
	}
	c.Lodge.Restart(t, c.Lodge.Executors[0])
	c.Lodge.Restart(t, c.Lodge.Routers[0])
	c.Deploy(t, tenant, related, "echo hello")
	c.AwaitBody(t, tenant, "/"+related, "hello")
	if !traffic.sawRelated.Load() || traffic.sawUnrelated.Load() {
		t.Errorf("Lodge was sent its own objects: %v; others: %v", traffic.sawRelated.Load(), traffic.sawUnrelated.Load())
	}
}

// TestBigClusterHeap measures what TestBigCluster infers. The servers run in this
// process, so run it alone:
//
//	go test ./test/integration/tenancy -v -run TestBigClusterHeap -unrelated 10000
func TestBigClusterHeap(t *testing.T) {
	if *unrelatedCount == 0 {
		t.Skip("needs -unrelated")
	}
	c := framework.Shared(t)
	tenant, outside := c.Tenant(t), c.Namespace(t)
	heapAfterServing := func(name string) int64 {
		c.Deploy(t, tenant, name, "echo hello")
		c.AwaitBody(t, tenant, "/"+name, "hello")
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only retires what is pooled
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heapAfterServing("before")

	// Each object is padded, so that a cache of them would stand out from the noise.
	const padding = 2 << 10
	var creating errgroup.Group
	creating.SetLimit(16)
	for i := range *unrelatedCount {
		creating.Go(func() error {
			pod := idlePod([]string{tenant, outside}[i%2], fmt.Sprint(unrelated, i), nil)
			pod.Annotations = map[string]string{"padding": strings.Repeat("x", padding)}
			if err := c.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: *pod.ObjectMeta.DeepCopy()}); err != nil {
				return err
			}
			return c.Client.Create(t.Context(), pod)
		})
	}
	framework.Must(t, creating.Wait())

	const allowed = 4 << 20
	rise := heapAfterServing("after") - before
	t.Logf("%d Pods and as many Secrets moved a heap of %d KiB by %d KiB", *unrelatedCount, before>>10, rise>>10)
	if rise > allowed {
		t.Errorf("want at most %d KiB", allowed>>10)
	}
}
