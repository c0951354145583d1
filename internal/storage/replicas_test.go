package storage

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket/buckettest"
)

// replicas share a bucket. Their PostgreSQL is never opened, since archives and usage must not need it.
func replicas(t *testing.T, address string, grace time.Duration) (a, b fixture) {
	t.Parallel()
	config := Config{Bucket: address, Database: "postgres://", PruneGrace: grace}
	a, b = newFixture(t, config), newFixture(t, config)
	b.key = a.key
	return a, b
}

// beforeNextPut returns the address of a bucket that runs a function, once it is set, before it takes the next write.
func beforeNextPut(t *testing.T) (string, *atomic.Pointer[func()]) {
	address, endpoint, _ := strings.Cut(buckettest.S3URL(t), "endpoint=")
	s3, err := url.Parse(endpoint)
	must(t, err)
	proxy, next := httputil.NewSingleHostReverseProxy(s3), new(atomic.Pointer[func()])
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			if first := next.Swap(nil); first != nil {
				(*first)()
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return address + "endpoint=" + front.URL, next
}

func (f fixture) sizes(tenant string) (sizes map[string]int64) {
	w := httptest.NewRecorder()
	f.meshPort().ServeHTTP(w, httptest.NewRequest(http.MethodGet, stock.PathSizes+"?tenant="+tenant, nil))
	must(f.t, json.Unmarshal(w.Body.Bytes(), &sizes))
	return sizes
}

func TestReplicasShareArchives(t *testing.T) {
	a, b := replicas(t, buckettest.S3URL(t), time.Hour)
	sixty := strings.Repeat("x", 60)
	id := a.uploader("acme").store(sixty)

	b.downloader("acme", id).get(id).want(t, http.StatusOK, sixty)
	if missing, err := b.missing(t.Context(), []stock.Archive{{Tenant: "acme", ID: id}}, time.Now()); err != nil || len(missing) > 0 {
		t.Errorf("missing are %v, %v", missing, err)
	}
	if sizes := b.sizes("acme"); len(sizes) != 1 || sizes[id] != 60 {
		t.Errorf("the sizes are %v", sizes)
	}
	b.uploader("acme").post(strings.NewReader(sixty)).want(t, http.StatusTooManyRequests, "storedBytes")
	b.uploader("acme-2").store(sixty)

	b.call(http.MethodDelete, id, nil).want(t, http.StatusOK)
	a.uploader("acme").store(sixty)
	for mark := range a.bucket.Below(t.Context(), markFolder) {
		t.Errorf("%v has outlived its archive", mark)
	}
}

func TestUploadsAtTwoReplicasKeepToThePlan(t *testing.T) {
	address, next := beforeNextPut(t)
	a, b := replicas(t, address, time.Hour)
	sixty, other := strings.Repeat("x", 60), make(chan answer, 1)
	next.Store(new(func() { other <- b.uploader("acme").post(strings.NewReader(sixty)) }))
	a.uploader("acme").post(io.MultiReader(strings.NewReader(sixty))).want(t, http.StatusTooManyRequests, "storedBytes")
	id := (<-other).receipt(t).ID
	if left := a.listed(); len(left) != 1 || left[0] != id {
		t.Errorf("left are %v, want only %s", left, id)
	}
	a.uploader("acme").store(strings.Repeat("x", 40))
}

func TestDownloadAtAnotherReplicaPutsPruningOff(t *testing.T) {
	a, b := replicas(t, buckettest.S3URL(t), time.Nanosecond)
	fetched, unused := b.uploader("acme").store("a"), b.uploader("acme").store("b")
	_, err := a.takeStock(t.Context(), "")
	must(t, err)
	must(t, a.prune(t.Context(), using()))

	must(t, a.prune(t.Context(), func(ctx context.Context) (sets.Set[string], error) {
		// The bucket's clock is coarser than this process's.
		orphaned := time.Now()
		eventually(t, "the download is marked", func() bool {
			b.get(fetched).want(t, http.StatusOK)
			marks, err := listOwn(ctx, a.bucket, markFolder, fetched)
			return err == nil && marks[fetched].at.After(orphaned)
		})
		return nil, nil
	}))
	b.get(fetched).want(t, http.StatusOK)
	b.get(unused).want(t, http.StatusNotFound)
	if sizes := b.sizes("acme"); len(sizes) != 1 {
		t.Errorf("the other replica still counts %v", sizes)
	}
}

func TestLateUsageAtAnotherReplicaReplacesNothing(t *testing.T) {
	address, next := beforeNextPut(t)
	a, b := replicas(t, address, 0)
	hour, toA, toB := time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC), a.sink(), b.sink()
	copyOf := func(n int64) usage.Record { return record(hour, "router", n, calls("acme", "1", n)) }
	// The first of each pair is overtaken, between its check and its write, by the second.
	for _, pair := range [][2]int64{{1, 2}, {3, 4}, {6, 5}} {
		overtaken := make(chan error, 1)
		next.Store(new(func() { overtaken <- toB(t.Context(), copyOf(pair[1])) }))
		must(t, toA(t.Context(), copyOf(pair[0])))
		must(t, <-overtaken)
		report, err := usage.Client{URL: b.url}.Report(t.Context(), usage.Query{})
		must(t, err)
		if len(report.Rows) != 1 || report.Rows[0].Calls != max(pair[0], pair[1]) {
			t.Errorf("after %v the report has %+v", pair, report.Rows)
		}
	}
}
