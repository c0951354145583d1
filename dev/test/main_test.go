// Package test drives the built lodge-dev program, so that no test binary links the API server.
package test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/test/framework"
)

const shellImage = "local/binary-env:1"

func TestMain(m *testing.M) { framework.Main(m) }

// setUp makes a test parallel, in a namespace of its own on the shared cluster.
func setUp(t *testing.T) (*framework.Cluster, string) {
	t.Helper()
	t.Parallel()
	c := framework.Shared(t)
	return c, c.Namespace(t)
}

func shell(name, script string) corev1.Container {
	return corev1.Container{Name: name, Image: shellImage, Command: []string{"sh", "-c", script}}
}

func newPod(namespace string, policy corev1.RestartPolicy, containers ...corev1.Container) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: framework.Meta(namespace, framework.Unique("pod")),
		Spec:       corev1.PodSpec{RestartPolicy: policy, Containers: containers},
	}
}

func awaitPhase(t *testing.T, c *framework.Cluster, pod *corev1.Pod, want corev1.PodPhase) {
	t.Helper()
	framework.Await(t, c, pod, func(pod *corev1.Pod) error {
		if pod.Status.Phase != want {
			return fmt.Errorf("phase is %s, want %s", pod.Status.Phase, want)
		}
		return nil
	})
}

func awaitPodCondition(t *testing.T, c *framework.Cluster, pod *corev1.Pod, kind corev1.PodConditionType, want corev1.ConditionStatus) {
	t.Helper()
	framework.Await(t, c, pod, func(pod *corev1.Pod) error {
		if !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind && c.Status == want }) {
			return fmt.Errorf("want %s=%s, have %v", kind, want, pod.Status.Conditions)
		}
		return nil
	})
}

// awaitContainer waits until check accepts the status of the pod's first container, and returns it.
func awaitContainer(t *testing.T, c *framework.Cluster, pod *corev1.Pod, check func(corev1.ContainerStatus) bool) corev1.ContainerStatus {
	t.Helper()
	framework.Await(t, c, pod, func(pod *corev1.Pod) error {
		if statuses := pod.Status.ContainerStatuses; len(statuses) == 0 || !check(statuses[0]) {
			return fmt.Errorf("containers are %v", statuses)
		}
		return nil
	})
	return pod.Status.ContainerStatuses[0]
}

func awaitLog(t *testing.T, c *framework.Cluster, pod *corev1.Pod, options corev1.PodLogOptions, want string) {
	t.Helper()
	framework.Eventually(t, func() error {
		got, err := c.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &options).DoRaw(t.Context())
		if err != nil || string(got) != want {
			return errors.Join(fmt.Errorf("log is %q, want %q", got, want), err)
		}
		return nil
	})
}

// witness tells whether any of the processes that its script starts is alive: they hold a pipe open.
type witness struct {
	path string
	fd   int
}

func newWitness(t *testing.T) witness {
	t.Helper()
	w := witness{path: filepath.Join(t.TempDir(), "pipe")}
	framework.Must(t, syscall.Mkfifo(w.path, 0o600))
	var err error
	w.fd, err = syscall.Open(w.path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	framework.Must(t, err)
	t.Cleanup(func() { _ = syscall.Close(w.fd) })
	return w
}

// script leaves behind a child that ignores SIGTERM.
func (w witness) script() string {
	return fmt.Sprintf("exec 3>'%s'; (trap '' TERM; exec sleep 900) >/dev/null 2>&1 &\n", w.path)
}

func (w witness) alive() bool {
	_, err := syscall.Read(w.fd, make([]byte, 1))
	return errors.Is(err, syscall.EAGAIN)
}

func (w witness) await(t *testing.T, alive bool) {
	t.Helper()
	framework.Eventually(t, func() error {
		if w.alive() != alive {
			return fmt.Errorf("processes alive: %t, want %t", !alive, alive)
		}
		return nil
	})
}
