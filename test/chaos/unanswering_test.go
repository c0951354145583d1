//go:build e2e

package chaos_test

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// podStuck blocks each function's runtime with one call, while good calls keep coming.
func podStuck(s *scene) {
	const timeout, check = 2 * time.Second, time.Second
	start := s.podStart()
	tenant, names, l := s.busyTenant(func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = int(timeout.Seconds()) })

	// A call that never ends is no reason to replace a pod whose other calls answer.
	pods := map[string]string{}
	for _, name := range names {
		pods[name] = s.warm(tenant, name).pod
		s.wantTimeout(s.call(tenant, name+"?sleep=1h"))
	}
	l.await(50)
	l.stop()
	l.samePods = true

	for _, name := range names {
		l := s.startLoad(s.c.RouterURLs[0], tenant, name)
		l.mayFail, l.what = true, "to the stuck "+name+" function"
		l.await(10)
		blocked := s.call(tenant, name+"?block=1")
		s.wantTimeout(blocked)
		recovered := s.awaitReplacement(l, name, pods[name], lodgev1.ReasonPodStuck)
		s.promise(name+" answered again after", recovered.Sub(blocked.began), timeout+check+start+reaction)
		// The timeout also bounds the wait for the next pod.
		l.wantFailuresOnly(recovered, http.StatusGatewayTimeout, http.StatusServiceUnavailable)
	}
}

// reaction is what a router's report and the executor's answer may take.
const reaction = time.Second

func (s *scene) wantTimeout(c call) {
	if c.status != http.StatusGatewayTimeout {
		s.Errorf("a call to %s that never ends got %d, %v; want 504", c.function, c.status, c.err)
	}
}

func podSilent(s *scene) {
	start := s.podStart()
	s.silence("pooled", start, false, limits(500, 1))
	s.silence("deployed", start, false, framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
}

func podAndSparesSilent(s *scene) { s.silence("pooled", s.podStart(), true, limits(500, 1)) }

// silence stops every process of a function's pod, which is how a lost node looks until Kubernetes notices.
func (s *scene) silence(name string, start time.Duration, sparesToo bool, edit func(*fissionv1.Function)) {
	const spares = 2
	tenant := s.tenant(spares)
	s.deploy(tenant, name, edit)
	victim := s.warm(tenant, name).pod
	s.awaitPods(tenant, spares+1)
	s.awaitSpares(tenant, spares)
	l := s.startLoad(s.c.RouterURLs[0], tenant, name)
	l.mayFail, l.what = true, "to the silent "+name+" function"
	l.await(10)

	var warm corev1.Pod
	for _, pod := range s.c.Pods(s, tenant, nil) {
		// A pod serves before its node has reported its containers.
		framework.Await(s, s.c, &pod, func(pod *corev1.Pod) error {
			if pod.Status.Phase != corev1.PodRunning {
				return fmt.Errorf("is %s", pod.Status.Phase)
			}
			return nil
		})
		if pod.Name == victim {
			warm = pod
		} else if sparesToo {
			s.signal(pod, "STOP")
		}
	}
	s.signal(warm, "STOP")
	recovered := s.awaitReplacement(l, name, victim, lodgev1.ReasonPodSilent)
	l.wantFailuresOnly(recovered, http.StatusBadGateway)
	var slowest time.Duration
	for _, c := range l.history {
		slowest = max(slowest, c.took)
	}
	s.promise("slowest "+name+" call", slowest, 5*time.Second+start)
	s.awaitPods(tenant, spares+1)
	s.awaitSpares(tenant, spares)
}

// podStart measures a first call for which no spare waits.
func (s *scene) podStart() time.Duration {
	tenant := s.tenant(0)
	s.deploy(tenant, "first")
	took := s.coldStart(tenant, "first")
	s.note("a pod's start takes %s", took.Round(10*time.Millisecond))
	return took
}

// awaitReplacement waits until a pod is reported and gone and its function is Ready. It
// then stops the load, and returns when another pod first answered.
func (s *scene) awaitReplacement(l *load, name, pod, reason string) (recovered time.Time) {
	fn := framework.Function(l.tenant, name, "")
	if incident, _ := s.c.AwaitIncident(s, fn, reason); incident.Pod != pod {
		s.Errorf("the incident is %+v, want one of pod %s", incident, pod)
	}
	s.c.AwaitGone(s, &corev1.Pod{ObjectMeta: framework.Meta(l.tenant, pod)})
	l.await(10)
	s.c.AwaitReady(s, fn)
	l.stop()
	// The history is in the order of the answers.
	first := l.history[slices.IndexFunc(l.history, func(c call) bool { return c.err == nil && c.pod != pod })]
	return first.began.Add(first.took)
}

// wantFailuresOnly checks that each failed call of a stopped load began before a time, and got one of the statuses.
func (l *load) wantFailuresOnly(before time.Time, statuses ...int) {
	for _, c := range l.history {
		excused := c.began.Before(before) && slices.Contains(statuses, c.status)
		if c.err != nil && !excused {
			l.s.Errorf("a call to %s that began %s after its recovery failed: %v", c.function, c.began.Sub(before), c.err)
			return
		}
	}
}
