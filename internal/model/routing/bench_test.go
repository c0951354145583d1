package routing

import (
	"fmt"
	"net/http"
	"runtime"
	"testing"
)

// crowded has tenants of five routes each, two of which they all want.
func crowded(tb testing.TB, routes int) *world {
	w := newWorld(tb)
	for i := range routes / 5 {
		name := fmt.Sprint("t", i)
		w.tenant(name, nil)
		for j, spec := range []string{"/hello", "/items/{id:[0-9]+}", "/" + name, "/" + name + "/{id}", "/" + name + "/files*"} {
			w.apply(fmt.Sprint(name, "/", j), spec)
		}
	}
	return w
}

func TestMatchAllocatesNothing(t *testing.T) {
	w := crowded(t, 50)
	for _, host := range []string{"router:8888", "t3.fn.test"} {
		req := Request{Method: http.MethodGet, Host: host, Path: pathOf(t, "/t3/files/a/b")}
		if allocs := testing.AllocsPerRun(100, func() { _, _ = w.Match(req) }); allocs > 0 {
			t.Errorf("a match on %s allocates %v times", host, allocs)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, routes := range []int{50, 50_000} {
		w := crowded(b, routes)
		for _, path := range []string{"/hello", "/items/7"} {
			b.Run(fmt.Sprint(routes, path), func(b *testing.B) {
				req := Request{Method: http.MethodGet, Host: "router", Path: pathOf(b, path)}
				b.ReportAllocs()
				for b.Loop() {
					if _, p := w.Match(req); p != nil {
						b.Fatal(p)
					}
				}
			})
		}
	}
}

func BenchmarkChangeOneRoute(b *testing.B) {
	for _, routes := range []int{50, 50_000} {
		b.Run(fmt.Sprint(routes), func(b *testing.B) {
			w := crowded(b, routes)
			b.ReportAllocs()
			for b.Loop() {
				w.apply("t0/0", "/hello")
			}
		})
	}
}

// The figure includes the objects themselves, which a cache would hold anyway.
func BenchmarkIdleTenant(b *testing.B) {
	const tenants = 5000
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		before, w := heap(), newWorld(b)
		for i := range tenants {
			w.tenant(fmt.Sprint("t", i), nil)
			w.apply(fmt.Sprint("t", i, "/t"), "/hello")
		}
		b.ReportMetric((heap()-before)/tenants, "B/tenant")
		runtime.KeepAlive(w)
	}
}
