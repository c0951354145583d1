package storage_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/test/framework"
)

func TestUsageIsExactAcrossARollingRestart(t *testing.T) {
	c := framework.Shared(t)
	lodge := c.StartLodge(t, framework.Options{Executors: 2})
	tenant := c.Tenant(t)
	namespace := framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, nil)
	// One slot in all, so that one router must pass its calls to the other.
	fn := c.DeployOn(t, "node", tenant, "hello", `module.exports = async ({request}) => ({status: request.query.fail ? 500 : 200, body: "hello"})`,
		func(fn *fissionv1.Function) { fn.Spec.Concurrency, fn.Spec.RequestsPerPod = 1, 1 })
	c.AwaitReady(t, fn, framework.HTTPTrigger(tenant, "hello", ""))
	for router := range lodge.Routers {
		c.AwaitRouted(t, framework.Request{Tenant: tenant, Router: router, Path: "/hello"})
	}

	// Like a Service, the callers leave a router alone from just before it stops until it is ready.
	var inService [2]sync.RWMutex
	var calls, failures atomic.Int64
	var done atomic.Bool
	call := func(router int, fail bool) {
		if !inService[router].TryRLock() {
			return
		}
		defer inService[router].RUnlock()
		request, want := framework.Request{Tenant: tenant, Router: router, Method: http.MethodPost, Path: "/hello", Body: "abc"}, http.StatusOK
		if fail {
			request.Path, want = "/hello?fail=1", http.StatusInternalServerError
		}
		answer, err := c.Do(t.Context(), request)
		switch {
		case err != nil || answer.Status != want || answer.Reason() != "":
			t.Errorf("call through router %d: %v, %v", router, answer, err)
			done.Store(true)
		case fail:
			failures.Add(1)
			fallthrough
		default:
			calls.Add(1)
		}
	}
	var callers sync.WaitGroup
	stop := func() { done.Store(true); callers.Wait() }
	defer stop()
	for caller := range 3 {
		callers.Go(func() {
			for i := caller; !done.Load(); i++ {
				call(i%2, i%7 == 0)
				time.Sleep(time.Millisecond)
			}
		})
	}
	moreCalls := func() {
		t.Helper()
		want := calls.Load() + 50
		framework.Eventually(t, func() error {
			if got := calls.Load(); got < want && !t.Failed() {
				return fmt.Errorf("%d calls are done, want %d", got, want)
			}
			return nil
		})
	}

	for i, router := range lodge.Routers {
		moreCalls()
		inService[i].Lock()
		lodge.Restart(t, router)
		inService[i].Unlock()
	}
	for _, server := range append(slices.Clone(lodge.Executors), lodge.Storage) {
		moreCalls()
		lodge.Restart(t, server)
	}
	moreCalls()
	stop()

	// The records outlive the tenant, and every process that wrote them.
	c.Delete(t, namespace)
	c.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)})
	for _, server := range slices.Concat(lodge.Routers, lodge.Executors) {
		server.Stop()
	}
	lodge.Restart(t, lodge.Storage)

	got, n := reported(t, c, tenant, "hello"), calls.Load()
	t.Logf("%d calls; reported %+v", n, got)
	if got.Calls != n || got.Errors != failures.Load() || got.BytesIn != 3*n || got.BytesOut != 5*n || got.TenantUID != string(namespace.UID) {
		t.Errorf("want %d calls with %d errors, %d bytes in and %d out, for UID %s", n, failures.Load(), 3*n, 5*n, namespace.UID)
	}
	if got.ColdStarts != 1 || got.BusySeconds <= 0 || got.PodSeconds <= 0 {
		t.Error("want one cold start, and busy and pod time")
	}
}

type usageRow struct {
	TenantUID, Function                          string
	Calls, Errors, ColdStarts, BytesIn, BytesOut int64
	BusySeconds, PodSeconds                      float64
}

// reported returns what "lodge usage" says of a function.
func reported(t *testing.T, c *framework.Cluster, tenant, function string) usageRow {
	var out bytes.Buffer
	lodge := cli.New(func(string) string { return "" })
	lodge.SetArgs([]string{"usage", tenant, "--storage", c.StorageURL, "-o", "json"})
	lodge.SetOut(&out)
	framework.Must(t, lodge.ExecuteContext(t.Context()))
	var report struct{ Rows []usageRow }
	framework.Must(t, json.Unmarshal(out.Bytes(), &report))
	i := slices.IndexFunc(report.Rows, func(row usageRow) bool { return row.Function == function })
	if i < 0 {
		t.Fatalf("the report is %s", &out)
	}
	return report.Rows[i]
}
