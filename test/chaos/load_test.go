//go:build e2e

package chaos_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

const (
	callEvery   = 40 * time.Millisecond
	callTimeout = 45 * time.Second
	longestLoad = 15 * time.Minute
)

// tenant makes a tenant with the probe runtime.
func (s *scene) tenant(poolsize int, edits ...func(*corev1.Namespace)) string {
	name := s.c.Tenant(s, edits...)
	s.c.Create(s, probeEnvironment(s.c, name, poolsize))
	return name
}

func probeEnvironment(c *framework.Cluster, tenant string, poolsize int) *fissionv1.Environment {
	return c.Environment(tenant, "probe", func(env *fissionv1.Environment) {
		env.Spec.Runtime.Image, env.Spec.Builder, env.Spec.Poolsize = probeImage, fissionv1.Builder{}, poolsize
	})
}

// deploy makes a function whose answers name it, and waits until its route is served.
func (s *scene) deploy(tenant, name string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
	return s.deployCode(tenant, name, codeOf(tenant, name, 0), edits...)
}

func (s *scene) deployCode(tenant, name, code string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
	fn := framework.Function(tenant, name, "probe", edits...)
	fn.Spec.IdleTimeout = new(3600)
	trigger := framework.HTTPTrigger(tenant, name, "/"+name)
	s.c.Create(s, framework.Package(tenant, name, "probe", code), fn, trigger)
	s.c.AwaitReady(s, trigger)
	for _, router := range s.podsOf("router") {
		s.c.AwaitRouted(s, framework.Request{BaseURL: urlOf(router, 8888), Tenant: tenant, Path: "/" + name})
	}
	return fn
}

func codeOf(tenant, name string, version int) string {
	return fmt.Sprintf("%s/%s@%d", tenant, name, version)
}

func limits(requestsPerPod, concurrency int) func(*fissionv1.Function) {
	return func(fn *fissionv1.Function) {
		fn.Spec.RequestsPerPod, fn.Spec.Concurrency = requestsPerPod, concurrency
	}
}

// asContainer makes a function one pod of the probe's own image.
func asContainer(fn *fissionv1.Function) {
	framework.Scaled(fissionv1.ExecutorContainer, 1, 1)(fn)
	fn.Spec.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{
		Name: fn.Name, Image: probeImage, Ports: []corev1.ContainerPort{{ContainerPort: 8888}},
		Env: []corev1.EnvVar{{Name: "PROBE_CODE", Value: codeOf(fn.Namespace, fn.Name, 0)}},
	}}}
}

// warm waits until a function answers.
func (s *scene) warm(tenant, name string) (answer call) {
	framework.Eventually(s, func() error {
		answer = s.call(tenant, name)
		return answer.err
	})
	return answer
}

// call is one request and what became of it.
type call struct {
	function string
	began    time.Time
	took     time.Duration
	status   int
	header   http.Header
	err      error
	// The probe's answer.
	code, pod string
	peak      int
}

// call makes one call on a new connection. The name may carry a query.
func (s *scene) call(tenant, name string) call {
	return send(&http.Transport{DisableKeepAlives: true}, s.c.RouterURLs[0], tenant, name)
}

// send posts a body that cannot be rewound, so the transport hides no reset by trying again.
func send(transport *http.Transport, router, tenant, name string) (c call) {
	c.function, _, _ = strings.Cut(name, "?")
	c.began = time.Now()
	defer func() { c.took = time.Since(c.began) }()
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, router+"/"+name, io.LimitReader(strings.NewReader("x"), 1))
	if err != nil {
		return call{err: err}
	}
	req.Host, req.ContentLength = tenant+"."+domain, 1
	resp, err := transport.RoundTrip(req)
	if c.err = err; err != nil {
		return c
	}
	defer resp.Body.Close()
	c.status, c.header = resp.StatusCode, resp.Header
	body, err := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
	if c.err = err; err == nil && c.status != http.StatusOK {
		c.err = fmt.Errorf("status %d: %s", c.status, body)
	} else if err == nil {
		_, c.err = fmt.Sscan(string(body), &c.code, &c.pod, &c.peak)
	}
	return c
}

// load calls functions in turn at a fixed rate, whether or not earlier calls have
// been answered. Every other call uses a new connection.
type load struct {
	s      *scene
	tenant string
	stop   func()

	// samePods demands that each function is answered by one pod throughout.
	samePods bool
	// mayFail is for calls, described by what, that the disruption is aimed at.
	mayFail bool
	what    string

	mu      sync.Mutex
	history []call
}

func (s *scene) startLoad(router, tenant string, names ...string) *load {
	ctx, cancel := context.WithTimeout(s.Context(), longestLoad)
	l := &load{s: s, tenant: tenant}
	transports := []*http.Transport{{DisableKeepAlives: true}, {MaxIdleConnsPerHost: 1}}
	var calls sync.WaitGroup
	calls.Go(func() {
		ticker := time.NewTicker(callEvery)
		defer ticker.Stop()
		for i := 0; ctx.Err() == nil; i++ {
			calls.Go(func() {
				c := send(transports[i/len(names)%2], router, tenant, names[i%len(names)])
				l.mu.Lock()
				defer l.mu.Unlock()
				l.history = append(l.history, c)
			})
			<-ticker.C
		}
	})
	l.stop = func() {
		cancel()
		calls.Wait()
		transports[1].CloseIdleConnections()
	}
	s.Cleanup(l.stop)
	s.loads = append(s.loads, l)
	return l
}

// await waits until n calls that begin from now on have been answered, and returns them.
func (l *load) await(n int) (later []call) {
	now := time.Now()
	framework.Eventually(l.s, func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		later = nil
		for _, c := range l.history {
			if c.err == nil && c.began.After(now) {
				later = append(later, c)
			}
		}
		if len(later) < n {
			return fmt.Errorf("%d of %d calls have been answered", len(later), n)
		}
		return nil
	})
	return later
}

// check goes through the history of a stopped load, and returns how many calls failed.
func (l *load) check() (failed int) {
	podOf, functionOf := map[string]string{}, map[string]string{}
	for _, c := range l.history {
		if c.err != nil {
			if failed++; !l.mayFail && failed <= 5 {
				l.s.Errorf("%s/%s failed at %s after %s: %v", l.tenant, c.function, c.began.Format(time.StampMilli), c.took, c.err)
			}
			continue
		}
		if !strings.Contains(c.code, l.tenant+"/"+c.function+"@") {
			l.s.Errorf("a call to %s/%s was answered by %s", l.tenant, c.function, c.code)
		}
		if other, seen := functionOf[c.pod]; seen && other != c.code {
			l.s.Errorf("pod %s served both %s and %s", c.pod, other, c.code)
		}
		if other, seen := podOf[c.function]; seen && other != c.pod && l.samePods {
			l.s.Errorf("%s moved from pod %s to %s", c.function, other, c.pod)
		}
		if limit, limited := map[string]int{"single": 1, "pair": 2}[c.function]; limited && c.peak > limit {
			l.s.Errorf("pod %s had %d calls at once, with a limit of %d", c.pod, c.peak, limit)
			return failed
		}
		podOf[c.function], functionOf[c.pod] = c.pod, c.code
	}
	return failed
}
