//go:build e2e

package chaos_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

func routerKilled(s *scene) {
	s.loseRouter(func(victim corev1.Pod, recovered func()) {
		s.signal(victim, "KILL")
		recovered()
	})
}

func routerFrozen(s *scene) {
	s.loseRouter(func(victim corev1.Pod, recovered func()) {
		s.signal(victim, "STOP")
		defer s.signal(victim, "CONT")
		recovered()
	})
}

// loseRouter calls each router at its own address, so that a failure can be put down to one of them.
func (s *scene) loseRouter(disrupt func(victim corev1.Pod, recovered func())) {
	s.watch.stop()
	routers := s.podsOf("router")
	victim, survivor := routers[0], urlOf(routers[1], 8888)
	tenant := s.tenant(1)
	fn := s.deploy(tenant, "pair", limits(2, 2))
	s.warm(tenant, "pair")

	doomed := s.startLoad(urlOf(victim, 8888), tenant, "pair?sleep=50ms")
	doomed.mayFail, doomed.what = true, "on that router"
	// Each router has slots of its own for these, so the survivor passes nothing to the victim.
	own := s.startLoad(survivor, tenant, "pair?sleep=50ms")
	s.watch = s.startLoad(survivor, s.bystander, "shared", "deployed")
	doomed.await(50)

	disrupt(victim, func() {
		began := time.Now()
		own.await(10)
		s.awaitCapacity(survivor, tenant)
		s.note("all slots were back after %s", time.Since(began).Round(time.Second))
	})
	doomed.await(50)
	s.awaitControlPlane()

	// No call that the router had keeps a pod from idling out.
	doomed.stop()
	own.stop()
	framework.Update(s, s.c, fn, func(fn *fissionv1.Function) { fn.Spec.IdleTimeout = new(2) })
	s.awaitPods(tenant, 1)
	s.awaitSpares(tenant, 1)
}

// awaitCapacity waits until a router can have four long calls at once, which takes every slot.
func (s *scene) awaitCapacity(router, tenant string) {
	const sleep = time.Second
	framework.Eventually(s, func() error {
		var calls sync.WaitGroup
		answers := make([]call, 4)
		for i := range answers {
			calls.Go(func() {
				answers[i] = send(&http.Transport{DisableKeepAlives: true}, router, tenant, "pair?sleep="+sleep.String())
			})
		}
		calls.Wait()
		for _, answer := range answers {
			if answer.err != nil {
				s.Errorf("a call on the other router failed: %v", answer.err)
			} else if answer.took >= 2*sleep {
				return errors.New("four calls do not run at once yet")
			}
		}
		return nil
	})
}

func slowCallers(s *scene) {
	const callers, growthLimit = 300, 32 << 20
	tenant := s.tenant(0)
	s.deploy(tenant, "slow", limits(5, 1))
	s.warm(tenant, "slow")
	routers := s.podsOf("router")
	resident := func() (bytes float64) {
		for _, pod := range routers {
			bytes = max(bytes, s.gauge(pod, "process_resident_memory_bytes"))
		}
		return bytes
	}
	wave := func() {
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() {
				ctx, cancel := context.WithTimeout(s.Context(), time.Second)
				defer cancel()
				_, _ = s.c.Do(ctx, framework.Request{Tenant: tenant, Path: "/slow?sleep=30s"})
			})
		}
		calls.Wait()
	}

	var abuses sync.WaitGroup
	abuses.Go(func() { s.slowHeaders(tenant) })
	wave()
	first := resident()
	abuses.Go(func() { s.endlessBody(tenant) })
	waves := sized(20, 5)
	for range waves {
		wave()
	}
	abuses.Wait()
	last := resident()
	s.note("router memory %.0f MiB after one wave of %d, %.0f MiB after %d more", first/(1<<20), callers, last/(1<<20), waves)
	if last > first+growthLimit {
		s.Errorf("router memory grew from %.0f to %.0f bytes", first, last)
	}
	s.warm(tenant, "slow")
}

func (s *scene) dialRouter() (net.Conn, error) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.c.RouterURLs[0], "http://")+":80")
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(framework.Timeout))
}

func (s *scene) slowHeaders(tenant string) {
	conn, err := s.dialRouter()
	if err != nil {
		s.Error(err)
		return
	}
	defer conn.Close()
	fmt.Fprintf(conn, "GET /slow HTTP/1.1\r\nHost: %s.%s\r\nX-Slow: ", tenant, domain)
	if _, err := io.Copy(io.Discard, conn); err != nil {
		s.Errorf("the router kept a connection whose headers never ended: %v", err)
	}
}

func (s *scene) endlessBody(tenant string) {
	conn, err := s.dialRouter()
	if err != nil {
		s.Error(err)
		return
	}
	defer conn.Close()
	go func() {
		// It ends with the connection, at the deadline if not before.
		chunk := fmt.Sprintf("10000\r\n%s\r\n", strings.Repeat("x", 1<<16))
		_, err := fmt.Fprintf(conn, "POST /slow HTTP/1.1\r\nHost: %s.%s\r\nTransfer-Encoding: chunked\r\n\r\n", tenant, domain)
		for err == nil {
			_, err = io.WriteString(conn, chunk)
		}
	}()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		s.Errorf("an endless body got no answer: %v", err)
		return
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusRequestEntityTooLarge {
		s.Errorf("an endless body got %s, want 413", resp.Status)
	}
}
