//go:build e2e

package chaos_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

// addressReused gives a pod's address to another tenant's pod while no executor can tell the routers.
func addressReused(s *scene) {
	owner, heir := s.tenant(0), s.tenant(0)
	s.deploy(owner, "lost", limits(10, 1), func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = 3 })
	s.deploy(heir, "other", asContainer)
	s.warm(owner, "lost")
	s.warm(heir, "other")
	lost, other := s.c.Pods(s, owner, nil)[0], s.c.Pods(s, heir, nil)[0]

	s.withoutExecutors(func() {
		s.c.Delete(s, &lost)
		s.c.AwaitGone(s, &lost)
		s.giveNextPod(lost.Status.PodIP)
		s.c.Delete(s, &other)
		s.awaitAnswerAt(lost, codeOf(heir, "other", 0))

		for _, router := range s.podsOf("router") {
			answer := send(&http.Transport{DisableKeepAlives: true}, urlOf(router, 8888), owner, "lost")
			if answer.status != http.StatusServiceUnavailable {
				s.Errorf("a call for the pod that is gone got %q, %v; want 503", answer.code, answer.err)
			}
		}
	})
	s.warm(owner, "lost")
	s.note("calls got 503, and none reached the other tenant's pod")
}

// giveNextPod relies on hack/cluster's network plugin, which goes on from the address that it gave last.
func (s *scene) giveNextPod(address string) {
	last := filepath.Join(os.Getenv("CLUSTER_DIR"), "ipam", "pods", "last_reserved_ip.0")
	framework.Must(s, os.WriteFile(last, []byte(netip.MustParseAddr(address).Prev().String()), 0o600))
}

func (s *scene) awaitAnswerAt(former corev1.Pod, code string) {
	framework.Eventually(s, func() error {
		if answer := send(&http.Transport{DisableKeepAlives: true}, urlOf(former, 8888), "", ""); answer.code != code {
			return fmt.Errorf("%s answers %q, %w", former.Status.PodIP, answer.code, answer.err)
		}
		return nil
	})
}
