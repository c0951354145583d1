package stats

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// other is the label value of whatever would make series unbounded.
const other = "other"

// Method is an HTTP method out of a fixed set, since callers can invent their own.
type Method uint8

const otherMethod = 9

func methods() [otherMethod + 1]string {
	return [...]string{
		http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodPatch,
		http.MethodHead, http.MethodOptions, http.MethodConnect, http.MethodTrace, other,
	}
}

// MethodOf returns the Method with a name.
func MethodOf(name string) Method {
	for i, known := range methods() {
		if known == name {
			return Method(i)
		}
	}
	return otherMethod
}

func (m Method) String() string { return methods()[m] }

// descs have Fission's names and labels.
type descs struct {
	calls, errors, overhead      *prometheus.Desc
	requests, duration, inFlight *prometheus.Desc
}

func newDescs() descs {
	function := []string{"function_namespace", "function_name", "path", "method", "code"}
	return descs{
		calls:    prometheus.NewDesc("fission_function_calls_total", "Calls of a function.", function, nil),
		errors:   prometheus.NewDesc("fission_function_errors_total", "Calls that ended with a status of 400 or more.", function, nil),
		overhead: prometheus.NewDesc("fission_function_overhead_seconds", "Time from a call's arrival to its response header.", function, nil),
		requests: prometheus.NewDesc("http_requests_total", "Calls by route.", []string{"path", "method", "code"}, nil),
		duration: prometheus.NewDesc("http_requests_duration_seconds", "Time from a call's arrival to its end.", []string{"path", "method"}, nil),
		inFlight: prometheus.NewDesc("http_requests_in_flight", "Calls that wait or run.", []string{"path", "method"}, nil),
	}
}

// Describe implements [prometheus.Collector].
func (b *Book) Describe(out chan<- *prometheus.Desc) {
	d := b.descs
	for _, desc := range []*prometheus.Desc{d.calls, d.errors, d.overhead, d.requests, d.duration, d.inFlight} {
		out <- desc
	}
}

type labels struct{ namespace, function, path, method, code string }

type sum struct{ calls, errors, untilHeader, untilEnd, inFlight int64 }

// sums adds up what shares its labels: two triggers can lead from one path to one function.
type sums struct{ byFunction, byCode, byRoute map[labels]sum }

func (s *sums) add(l labels, c *counts) {
	next := sum{errors: c.errors.Load(), calls: c.calls.Load(), untilHeader: c.untilHeader.Load(), untilEnd: c.untilEnd.Load()}
	addTo(s.byFunction, l, next)
	addTo(s.byCode, labels{path: l.path, method: l.method, code: l.code}, next)
	addTo(s.byRoute, labels{path: l.path, method: l.method}, next)
}

func addTo(m map[labels]sum, l labels, next sum) {
	s := m[l]
	m[l] = sum{s.calls + next.calls, s.errors + next.errors, s.untilHeader + next.untilHeader, s.untilEnd + next.untilEnd, s.inFlight + next.inFlight}
}

func (b *Book) sum() sums {
	s := sums{map[labels]sum{}, map[labels]sum{}, map[labels]sum{}}
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, e := range b.entries {
		for _, o := range *e.outcomes.Load() {
			s.add(labels{e.subject.Namespace, e.subject.Function, e.key.Path, o.method.String(), strconv.Itoa(o.code)}, &o.counts)
		}
	}
	for _, tenant := range b.tenants {
		if tenant.overflow.calls.Load() > 0 {
			s.add(labels{namespace: tenant.name, path: other, method: other, code: other}, &tenant.overflow)
		}
	}
	for _, e := range b.entries {
		for method := range e.inFlight {
			l, calls := labels{path: e.key.Path, method: Method(method).String()}, int64(e.inFlight[method].Load())
			if calls == 0 {
				continue
			}
			if _, known := s.byRoute[l]; !known && len(s.byRoute) >= MaxSets {
				l = labels{path: other, method: other}
			}
			addTo(s.byRoute, l, sum{inFlight: calls})
		}
	}
	return s
}

// Collect implements [prometheus.Collector]. Summaries have a sum and a count but no
// quantiles, which would cost a lock for each call and cannot be added over routers.
func (b *Book) Collect(out chan<- prometheus.Metric) {
	b.Sweep(time.Now())
	d, s := b.descs, b.sum()
	for l, v := range s.byFunction {
		values := []string{l.namespace, l.function, l.path, l.method, l.code}
		out <- prometheus.MustNewConstMetric(d.calls, prometheus.CounterValue, float64(v.calls), values...)
		out <- prometheus.MustNewConstSummary(d.overhead, uint64(v.calls), float64(v.untilHeader)/1e6, nil, values...)
		if v.errors > 0 {
			out <- prometheus.MustNewConstMetric(d.errors, prometheus.CounterValue, float64(v.errors), values...)
		}
	}
	for l, v := range s.byCode {
		out <- prometheus.MustNewConstMetric(d.requests, prometheus.CounterValue, float64(v.calls), l.path, l.method, l.code)
	}
	for l, v := range s.byRoute {
		out <- prometheus.MustNewConstSummary(d.duration, uint64(v.calls), float64(v.untilEnd)/1e6, nil, l.path, l.method)
		out <- prometheus.MustNewConstMetric(d.inFlight, prometheus.GaugeValue, float64(v.inFlight), l.path, l.method)
	}
}
