//go:build e2e

package chaos_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/test/framework"
)

// busyTenant returns a tenant with a pool function and a newdeploy one, both under load.
func (s *scene) busyTenant(edits ...func(*fissionv1.Function)) (tenant string, names []string, l *load) {
	tenant, names = s.tenant(1), []string{"pooled", "deployed"}
	s.deploy(tenant, "pooled", append(edits, limits(20, 1))...)
	s.deploy(tenant, "deployed", append(edits, framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))...)
	for _, name := range names {
		s.warm(tenant, name)
	}
	l = s.startLoad(s.c.RouterURLs[0], tenant, names...)
	l.await(10)
	return tenant, names, l
}

func podEvicted(s *scene) {
	s.removePods(func(pod *corev1.Pod) {
		framework.Must(s, s.c.Client.SubResource("eviction").Create(s.Context(), pod, &policyv1.Eviction{}))
	})
}

func podDeleted(s *scene) { s.removePods(func(pod *corev1.Pod) { s.c.Delete(s, pod) }) }

// removePods takes each function's pod away in the middle of a long call, which must finish there.
func (s *scene) removePods(remove func(*corev1.Pod)) {
	tenant, names, l := s.busyTenant()
	for _, name := range names {
		pod := &corev1.Pod{ObjectMeta: framework.Meta(tenant, s.warm(tenant, name).pod)}
		long := make(chan call)
		go func() { long <- s.call(tenant, name+"?sleep=6s") }()
		l.await(20) // all of which began after the long call
		remove(pod)
		if answer := <-long; answer.pod != pod.Name {
			s.Errorf("the call in flight on %s was answered by %q, %v", pod.Name, answer.pod, answer.err)
		}
		s.c.AwaitGone(s, pod)
		l.await(10)
	}
}

func podCrashes(s *scene) {
	tenant, names, l := s.busyTenant()
	l.mayFail, l.what = true, "to the crashing functions"
	var crashes []call
	for _, name := range names {
		pod := framework.Await(s, s.c, &corev1.Pod{ObjectMeta: framework.Meta(tenant, s.warm(tenant, name).pod)}, nil)
		crash := s.call(tenant, name+"?exit=1")
		// A process closes its sockets one by one. A call straight to it ends when its listener has gone too.
		send(&http.Transport{DisableKeepAlives: true}, urlOf(*pod, 8888), "", "")
		crash.took = time.Since(crash.began)
		crashes = append(crashes, crash)
		if next := s.call(tenant, name); next.err != nil {
			s.Errorf("the call after a crash of %s failed: %v", name, next.err)
		}
	}
	l.await(10)
	l.stop()
	for _, c := range l.history {
		sentBeforeACrash := slices.ContainsFunc(crashes, func(crash call) bool {
			return c.function == crash.function && c.began.Before(crash.began.Add(crash.took))
		})
		excused := c.status == http.StatusBadGateway && sentBeforeACrash
		if c.err != nil && !excused {
			s.Errorf("a call that no dying process had been sent failed: %v", c.err)
		}
	}
}

func (s *scene) setCode(tenant, name, source string) {
	framework.Update(s, s.c, framework.Package(tenant, name, "", ""), func(pkg *fissionv1.Package) { pkg.Spec.Deployment = framework.Literal(source) })
}

func codeUpdates(s *scene) {
	tenant := s.tenant(1)
	fn := s.deploy(tenant, "changing")
	s.warm(tenant, "changing")
	l := s.startLoad(s.c.RouterURLs[0], tenant, "changing?sleep=10ms")
	for version := 1; version <= 5; version++ {
		source := codeOf(tenant, "changing", version)
		s.setCode(tenant, "changing", source)
		framework.Await(s, s.c, fn, func(fn *fissionv1.Function) error {
			if fn.Status.Code != code.Digest(framework.Literal(source)) {
				return errors.New("its status is about other code")
			}
			return nil
		})
		s.c.AwaitCondition(s, fn, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
		for _, answer := range l.await(10) {
			if answer.code != source {
				s.Errorf("%s answered while status said that %s is live", answer.code, source)
			}
		}
	}
}

func brokenUpdate(s *scene) {
	tenant, names, l := s.busyTenant()
	l.samePods = true
	for _, name := range names {
		s.setCode(tenant, name, "broken")
	}
	for _, name := range names {
		message := s.c.AwaitNotReady(s, framework.Function(tenant, name, ""), lodgev1.ReasonLoadFailed)
		if !strings.Contains(message, "this code is broken") {
			s.Errorf("status says %q, without the runtime's error", message)
		}
	}
	l.await(sized(250, 75))
	s.note("status says %s", lodgev1.ReasonLoadFailed)
}
