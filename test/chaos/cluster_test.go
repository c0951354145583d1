//go:build e2e

package chaos_test

import (
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/test/framework"
)

func components() []string { return []string{"executor", "router", "storagesvc", "console"} }

func deploymentOf(component string) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: framework.Meta(framework.LodgeNamespace, component)}
}

func (s *scene) podsOf(component string) []corev1.Pod {
	return s.c.Pods(s, framework.LodgeNamespace, map[string]string{"app.kubernetes.io/component": component})
}

// awaitControlPlane waits until every component has rolled out, and its old pods are gone.
func (s *scene) awaitControlPlane() { s.awaitRollout(components()...) }

func (s *scene) awaitRollout(servers ...string) {
	for _, component := range servers {
		framework.Await(s, s.c, deploymentOf(component), func(d *appsv1.Deployment) error {
			var pods corev1.PodList
			err := s.c.Client.List(s.Context(), &pods, client.InNamespace(d.Namespace), client.MatchingLabels(d.Spec.Selector.MatchLabels))
			want := *d.Spec.Replicas
			if d.Status.ObservedGeneration != d.Generation || d.Status.UpdatedReplicas != want || d.Status.ReadyReplicas != want || len(pods.Items) != int(want) {
				return errors.Join(err, fmt.Errorf("has %d pods and status %+v", len(pods.Items), d.Status))
			}
			return err
		})
	}
}

func (s *scene) patch(component, patch string) {
	framework.Must(s, s.c.Client.Patch(s.Context(), deploymentOf(component), client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (s *scene) holder() (string, error) {
	var election coordinationv1.Lease
	if err := s.c.Client.Get(s.Context(), client.ObjectKey{Namespace: framework.LodgeNamespace, Name: lease.LeaderLease}, &election); err != nil {
		return "", err
	}
	return *election.Spec.HolderIdentity, nil
}

// leader returns the executor pod that leads, and its identity.
func (s *scene) leader() (pod corev1.Pod, identity string) {
	framework.Eventually(s, func() (err error) {
		if identity, err = s.holder(); err != nil {
			return err
		}
		pods := s.podsOf("executor")
		i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return strings.HasPrefix(identity, pod.Status.PodIP+":") })
		if i < 0 {
			return fmt.Errorf("no pod is the holder %q", identity)
		}
		pod = pods[i]
		return nil
	})
	return pod, identity
}

// run runs a script of the repository's.
func (s *scene) run(script string, args ...string) {
	s.Helper()
	command := exec.Command("./"+script, args...)
	command.Dir = "../.."
	if out, err := command.CombinedOutput(); err != nil {
		s.Fatalf("%s %v: %v\n%s", script, args, err, out)
	}
}

func (s *scene) signal(pod corev1.Pod, signal string) {
	for _, container := range pod.Status.ContainerStatuses {
		s.run("hack/cluster", "signal", signal, container.ContainerID)
	}
}

func urlOf(pod corev1.Pod, port int) string {
	return "http://" + net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port))
}

func (s *scene) metrics(pod corev1.Pod) string {
	return s.c.Call(s, framework.Request{BaseURL: urlOf(pod, 8080), Path: "/metrics"}).Body
}

// gauge returns a metric without labels.
func (s *scene) gauge(pod corev1.Pod, name string) float64 {
	_, rest, _ := strings.Cut(s.metrics(pod), "\n"+name+" ")
	var value float64
	_, err := fmt.Sscan(rest, &value)
	framework.Must(s, err)
	return value
}

func (s *scene) awaitSpares(tenant string, want int32) {
	framework.Await(s, s.c, probeEnvironment(s.c, tenant, 0), func(env *fissionv1.Environment) error {
		if env.Status.Spares != want {
			return fmt.Errorf("has %d spares, want %d", env.Status.Spares, want)
		}
		return nil
	})
}

func (s *scene) awaitPods(tenant string, want int) {
	framework.Eventually(s, func() error {
		if pods := s.c.Pods(s, tenant, nil); len(pods) != want {
			return fmt.Errorf("%s has %d pods, want %d", tenant, len(pods), want)
		}
		return nil
	})
}

// coldStart makes a function's first call, which must be answered, and returns how long that took.
func (s *scene) coldStart(tenant, name string) time.Duration {
	answer := s.call(tenant, name)
	if answer.err != nil {
		s.Errorf("the first call to %s failed after %s: %v", name, answer.took, answer.err)
	}
	return answer.took
}

// outlast lets an outage go on. Its length is the disruption, not a wait for something.
func outlast(began time.Time, length time.Duration) { time.Sleep(time.Until(began.Add(length))) }
