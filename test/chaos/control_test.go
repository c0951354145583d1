//go:build e2e

package chaos_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func tenantsComeAndGo(s *scene) {
	// Connections to the API server and between the servers come and go with the bystander's calls too.
	const goroutineSlack = 15
	servers := slices.Concat(s.podsOf("executor"), s.podsOf("router"), s.podsOf("storagesvc"))
	before := map[string]float64{}
	for _, pod := range servers {
		before[pod.Name] = s.gauge(pod, "go_goroutines")
	}

	tenants := make([]string, sized(50, 10))
	for i := range tenants {
		tenants[i] = s.tenant(0)
		s.deploy(tenants[i], "hello")
		s.warm(tenants[i], "hello")
	}
	for i, tenant := range tenants {
		if i%2 == 0 {
			s.c.Unlabel(s, tenant)
		} else {
			s.c.Delete(s, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)})
		}
	}

	for _, tenant := range tenants {
		s.c.AwaitGone(s, framework.TenantOf(tenant))
		framework.Eventually(s, func() error {
			var (
				pods     corev1.PodList
				accounts corev1.ServiceAccountList
				bindings rbacv1.RoleBindingList
				err      error
			)
			for _, list := range []client.ObjectList{&pods, &accounts, &bindings} {
				err = errors.Join(err, s.c.Client.List(s.Context(), list, client.InNamespace(tenant), client.HasLabels{lodgev1.LabelRole}))
			}
			if len(pods.Items)+len(accounts.Items)+len(bindings.Items) > 0 {
				return fmt.Errorf("%s still has %d pods, %d accounts and %d bindings", tenant, len(pods.Items), len(accounts.Items), len(bindings.Items))
			}
			return err
		})
	}
	for _, pod := range servers {
		framework.Eventually(s, func() error {
			metrics := s.metrics(pod)
			if i := slices.IndexFunc(tenants, func(tenant string) bool { return strings.Contains(metrics, tenant) }); i >= 0 {
				return fmt.Errorf("%s still has a series of %s", pod.Name, tenants[i])
			}
			if now := s.gauge(pod, "go_goroutines"); now > before[pod.Name]+goroutineSlack {
				return fmt.Errorf("%s had %.0f goroutines, and has %.0f", pod.Name, before[pod.Name], now)
			}
			return nil
		})
	}
	s.note("%d tenants left no pod, grant or series", len(tenants))
}

func rollingRestart(s *scene) {
	for _, component := range components() {
		s.patch(component, fmt.Sprintf(`{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`, time.Now().Format(time.RFC3339)))
	}
	s.awaitControlPlane()
}

func upgrade(s *scene) {
	tenant := s.tenant(1)
	s.deploy(tenant, "cold")
	s.awaitSpares(tenant, 1)
	spare := s.c.Pods(s, tenant, nil)[0]
	old := s.podsOf("router")[0].Spec.Containers[0].Image

	s.run("hack/cluster-install", "lodge", "-s -w -X lodge.dev/lodge/internal/base/version.version="+framework.Unique("upgraded"))
	s.awaitControlPlane()
	if image := s.podsOf("router")[0].Spec.Containers[0].Image; image == old {
		s.Errorf("the routers still run %s", image)
	}
	if answer := s.call(tenant, "cold"); answer.pod != spare.Name {
		s.Errorf("a first call was answered by %q, %v; want the spare with the old fetcher", answer.pod, answer.err)
	}
}

func executorStopped(s *scene) {
	stops := sized(10, 3)
	tenant := s.tenant(1)
	var slowest time.Duration
	for i := range stops {
		name := fmt.Sprint("cold", i)
		s.deploy(tenant, name)
		s.awaitPods(tenant, i+1)
		s.awaitSpares(tenant, 1)
		leader, identity := s.leader()
		s.c.Delete(s, &leader)
		// The call is made at the worst moment: as the leader lets go.
		for deadline := time.Now().Add(framework.Timeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			if holder, err := s.holder(); err == nil && holder != identity {
				break
			}
		}
		slowest = max(slowest, s.coldStart(tenant, name))
		s.awaitControlPlane()
	}
	s.note("%d stops", stops)
	s.promise("slowest cold start", slowest, 2*time.Second)
}

func executorKilled(s *scene) {
	tenant := s.tenant(2)
	s.deployCode(tenant, "interrupted", "slow"+codeOf(tenant, "interrupted", 0))
	s.deploy(tenant, "cold")
	s.awaitSpares(tenant, 2)
	leader, _ := s.leader()

	interrupted := make(chan time.Duration)
	go func() { interrupted <- s.coldStart(tenant, "interrupted") }()
	framework.Eventually(s, func() error {
		if !strings.Contains(s.metrics(leader), `lodge_pods{phase="loading"} 1`) {
			return errors.New("no order is under way")
		}
		return nil
	})
	s.signal(leader, "KILL")
	s.promise("cold start", s.coldStart(tenant, "cold"), 20*time.Second)
	s.promise("interrupted load", <-interrupted, 20*time.Second)

	// Two functions and two spares: the interrupted pod is neither lost nor used twice.
	s.awaitSpares(tenant, 2)
	s.awaitPods(tenant, 4)
	s.startLoad(s.c.RouterURLs[0], tenant, "interrupted", "cold").await(10)
}

func executorsDown(s *scene) {
	tenant := s.tenant(0)
	s.deploy(tenant, "cold", func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = sized(60, 5) })
	s.withoutExecutors(func() {
		began := time.Now()
		answer := s.call(tenant, "cold")
		if answer.status != http.StatusServiceUnavailable || answer.header.Get("Retry-After") == "" {
			s.Errorf("a waiting call got %v with %v, want 503 with Retry-After", answer.err, answer.header)
		}
		s.note("a waiting call got 503 after %s", answer.took.Round(time.Second))
		outlast(began, sized(time.Minute, 15*time.Second))
	})
}

func (s *scene) withoutExecutors(meanwhile func()) {
	s.patch("executor", `{"spec":{"replicas":0}}`)
	defer s.awaitControlPlane()
	defer s.patch("executor", `{"spec":{"replicas":2}}`)
	s.awaitControlPlane()
	meanwhile()
}

func apiServerPaused(s *scene) {
	s.withoutAPIServer(func() {
		s.run("hack/cluster", "signal", "STOP", "kube-apiserver")
		defer s.run("hack/cluster", "signal", "CONT", "kube-apiserver")
		// Both lengths are past the leader's deadline for renewing its lease.
		outlast(time.Now(), sized(time.Minute, 15*time.Second))
	})
}

func apiServerRestarted(s *scene) {
	s.withoutAPIServer(func() { s.run("hack/cluster", "signal", "KILL", "kube-apiserver") })
}

// withoutAPIServer checks that an outage costs no pod, and that cold starts work after it.
func (s *scene) withoutAPIServer(outage func()) {
	tenant := s.tenant(1)
	s.deploy(tenant, "quiet")
	s.deploy(tenant, "cold")
	quiet := s.warm(tenant, "quiet")
	s.awaitPods(tenant, 2)
	s.awaitSpares(tenant, 1)
	before := s.c.Pods(s, tenant, nil)

	outage()
	framework.Eventually(s, func() error {
		_, err := s.c.Clientset.Discovery().RESTClient().Get().AbsPath("/readyz").DoRaw(s.Context())
		return err
	})
	if first := s.warm(tenant, "cold"); !slices.ContainsFunc(before, func(pod corev1.Pod) bool { return pod.Name == first.pod }) {
		s.Errorf("a first call was answered by %s, not by the spare from before the outage", first.pod)
	}
	if again := s.call(tenant, "quiet"); again.pod != quiet.pod {
		s.Errorf("a warm function without calls moved from %s to %q, %v", quiet.pod, again.pod, again.err)
	}
	s.awaitControlPlane()
}
