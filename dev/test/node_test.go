package test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// latch returns a script that waits for a file, and the function that makes it.
func latch(t *testing.T) (script string, open func()) {
	file := filepath.Join(t.TempDir(), "latch")
	return fmt.Sprintf("until [ -e '%s' ]; do sleep 0.1; done; ", file), func() { framework.Must(t, os.WriteFile(file, nil, 0o600)) }
}

func TestVariablesAndVolumes(t *testing.T) {
	c, ns := setUp(t)
	named := corev1.LocalObjectReference{Name: "settings"}
	main := shell("main", `
		echo "$NAME $TIER $KEY $CM_color $JOINED ${ABSENT-absent}"
		cat "$LODGE_ROOT/secret/key" "$LODGE_ROOT/etc/config/renamed" "$LODGE_ROOT/etc/podinfo/namespace" "$FROM_INIT" "$1" relative`)
	main.Command, main.WorkingDir = append(main.Command, "sh", "/data/relative"), "/data"
	main.EnvFrom = []corev1.EnvFromSource{{Prefix: "CM_", ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: named}}}
	main.Env = []corev1.EnvVar{
		{Name: "NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}},
		{Name: "TIER", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['tier']"}}},
		{Name: "KEY", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: named, Key: "key"}}},
		{Name: "ABSENT", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: named, Key: "no", Optional: new(true)}}},
		{Name: "JOINED", Value: "$(TIER)+$$(TIER)+$(UNKNOWN)"},
		{Name: "FROM_INIT", Value: "/data/relative"},
	}
	main.VolumeMounts = []corev1.VolumeMount{
		{Name: "data", MountPath: "/data"}, {Name: "secret", MountPath: "/secret"},
		{Name: "config", MountPath: "/etc/config"}, {Name: "info", MountPath: "/etc/podinfo"},
	}
	init := shell("init", `printf + >"$LODGE_ROOT/elsewhere/relative"`)
	init.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/elsewhere"}}
	pod := newPod(ns, corev1.RestartPolicyNever, main)
	pod.Labels, pod.Spec.InitContainers = map[string]string{"tier": "gold"}, []corev1.Container{init}
	pod.Spec.Volumes = []corev1.Volume{
		{Name: "data"},
		{Name: "secret", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: named.Name}}},
		{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: named, Items: []corev1.KeyToPath{{Key: "color", Path: "renamed"}},
		}}},
		{Name: "info", VolumeSource: corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{
			Items: []corev1.DownwardAPIVolumeFile{{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"}}},
		}}},
	}
	// The pod comes first, and has to wait for what it mounts.
	c.Create(t, pod,
		&corev1.Secret{ObjectMeta: framework.Meta(ns, named.Name), StringData: map[string]string{"key": "hush"}},
		&corev1.ConfigMap{ObjectMeta: framework.Meta(ns, named.Name), Data: map[string]string{"color": "red"}})

	awaitPhase(t, c, pod, corev1.PodSucceeded)
	awaitLog(t, c, pod, corev1.PodLogOptions{Container: "main"}, pod.Name+" gold hush red gold+$(TIER)+$(UNKNOWN) absent\nhushred"+ns+"+++")
}

func TestTokenAndPorts(t *testing.T) {
	c, ns := setUp(t)
	main := shell("main", `echo "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT $LODGE_PORTS $PORT"
		cat "$LODGE_ROOT/var/run/secrets/kubernetes.io/serviceaccount/token"`)
	main.Ports = []corev1.ContainerPort{{ContainerPort: 80}}
	pod := newPod(ns, corev1.RestartPolicyNever, main)
	c.Create(t, pod)
	awaitPhase(t, c, pod, corev1.PodSucceeded)

	ports := regexp.MustCompile(`^80=(\d+),8888=\d+$`).FindStringSubmatch(pod.Annotations[lodgev1.AnnotationPorts])
	if ports == nil || pod.Status.PodIP != "127.0.0.1" {
		t.Fatalf("annotations are %v and the IP is %q", pod.Annotations, pod.Status.PodIP)
	}
	log, err := c.Clientset.CoreV1().Pods(ns).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(t.Context())
	framework.Must(t, err)
	got, token, _ := strings.Cut(string(log), "\n")
	if want := c.REST.Host + " " + ports[0] + " " + ports[1]; got != want {
		t.Errorf("the container saw %q, want %q", got, want)
	}
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	c.Create(t, review)
	if want := "system:serviceaccount:" + ns + ":default"; review.Status.User.Username != want {
		t.Errorf("the token is reviewed as %+v, want %s", review.Status, want)
	}
}

func TestTermination(t *testing.T) {
	tests := map[string]struct {
		command []string
		phase   corev1.PodPhase
		want    string
	}{
		"success":           {[]string{"sh", "-c", "echo fine"}, corev1.PodSucceeded, "0 Completed "},
		"end of the log":    {[]string{"sh", "-c", "echo boom >&2; exit 3"}, corev1.PodFailed, "3 Error boom\n"},
		"message in a file": {[]string{"sh", "-c", `echo boom; printf why >"$LODGE_ROOT/dev/termination-log"; exit 1`}, corev1.PodFailed, "1 Error why"},
		"signal":            {[]string{"sh", "-c", "kill -9 $$$$"}, corev1.PodFailed, "137 Error "},
		"no such program":   {[]string{"no-such-program"}, corev1.PodFailed, `128 StartError exec: "no-such-program": executable file not found in $PATH`},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c, ns := setUp(t)
			pod := newPod(ns, corev1.RestartPolicyNever, corev1.Container{
				Name: "main", Image: shellImage, Command: tt.command, TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
			})
			c.Create(t, pod)
			awaitPhase(t, c, pod, tt.phase)
			end := pod.Status.ContainerStatuses[0].State.Terminated
			if got := fmt.Sprint(end.ExitCode, " ", end.Reason, " ", end.Message); got != tt.want {
				t.Errorf("ended with %q, want %q", got, tt.want)
			}
		})
	}
}

func TestFailedInitContainerFailsThePod(t *testing.T) {
	c, ns := setUp(t)
	sidecar := shell("sidecar", "exec sleep 900")
	sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	pod := newPod(ns, corev1.RestartPolicyNever, shell("main", "true"))
	pod.Spec.InitContainers = []corev1.Container{sidecar, shell("init", "exit 1")}
	c.Create(t, pod)

	awaitPhase(t, c, pod, corev1.PodFailed)
	if pod.Status.InitContainerStatuses[0].State.Terminated == nil || pod.Status.ContainerStatuses[0].State.Waiting == nil {
		t.Errorf("want the sidecar stopped and the main container never started, have %v", pod.Status)
	}
}

func TestActiveDeadline(t *testing.T) {
	c, ns := setUp(t)
	pod := newPod(ns, corev1.RestartPolicyAlways, shell("main", "exec sleep 900"))
	pod.Spec.ActiveDeadlineSeconds = new(int64(1))
	c.Create(t, pod)
	if awaitPhase(t, c, pod, corev1.PodFailed); pod.Status.Reason != "DeadlineExceeded" {
		t.Errorf("reason is %q, want DeadlineExceeded", pod.Status.Reason)
	}
}

func TestRestart(t *testing.T) {
	c, ns := setUp(t)
	main := shell("main", `echo run >>runs; n=$(grep -c run runs); echo "run $n"; [ "$n" = 3 ] && exec sleep 900; exit 7`)
	main.WorkingDir, main.VolumeMounts = "/data", []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	pod := newPod(ns, corev1.RestartPolicyAlways, main)
	pod.Spec.Volumes = []corev1.Volume{{Name: "data"}}
	c.Create(t, pod)

	status := awaitContainer(t, c, pod, func(s corev1.ContainerStatus) bool { return s.RestartCount == 2 && s.Ready })
	if last := status.LastTerminationState.Terminated; last == nil || last.ExitCode != 7 {
		t.Errorf("the last state is %v, want exit code 7", last)
	}
	awaitLog(t, c, pod, corev1.PodLogOptions{}, "run 3\n")
	awaitLog(t, c, pod, corev1.PodLogOptions{Previous: true}, "run 2\n")
}

func TestWaiting(t *testing.T) {
	tests := map[string]struct {
		edit            func(*corev1.PodSpec)
		reason, message string
	}{
		"unknown image": {func(s *corev1.PodSpec) { s.Containers[0].Image = "nginx:1" }, "ErrImagePull", `cannot run the image "nginx:1"`},
		"missing Secret": {func(s *corev1.PodSpec) {
			s.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "db"}}}}
		}, "CreateContainerConfigError", `secret "db" not found`},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c, ns := setUp(t)
			pod := newPod(ns, corev1.RestartPolicyNever, shell("main", "true"))
			tt.edit(&pod.Spec)
			c.Create(t, pod)
			awaitContainer(t, c, pod, func(s corev1.ContainerStatus) bool {
				return s.State.Waiting != nil && s.State.Waiting.Reason == tt.reason && strings.Contains(s.State.Waiting.Message, tt.message)
			})
			c.Delete(t, pod)
			c.AwaitGone(t, pod)
		})
	}
}

func TestFailedMountIsAnEvent(t *testing.T) {
	c, ns := setUp(t)
	pod := newPod(ns, corev1.RestartPolicyNever, shell("main", "true"))
	pod.Spec.Volumes = []corev1.Volume{{Name: "disk", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "disk"}}}}
	c.Create(t, pod)
	awaitContainer(t, c, pod, func(s corev1.ContainerStatus) bool {
		return s.State.Waiting != nil && *s.State.Waiting == corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	})
	framework.Eventually(t, func() error {
		var events corev1.EventList
		framework.Must(t, c.Client.List(t.Context(), &events, client.InNamespace(ns), client.MatchingFields{"reason": "FailedMount"}))
		if len(events.Items) != 1 || !strings.Contains(events.Items[0].Message, "supports only emptyDir") {
			return fmt.Errorf("the Events are %v", events.Items)
		}
		return nil
	})
	c.Delete(t, pod)
	c.AwaitGone(t, pod)
}

func TestUnschedulable(t *testing.T) {
	c, ns := setUp(t)
	pod := newPod(ns, corev1.RestartPolicyNever, shell("main", "true"))
	pod.Spec.NodeSelector = map[string]string{"gpu": "true"}
	c.Create(t, pod)
	if awaitPodCondition(t, c, pod, corev1.PodScheduled, corev1.ConditionFalse); pod.Spec.NodeName != "" {
		t.Errorf("the pod was bound to %q", pod.Spec.NodeName)
	}
}

func TestReadinessProbes(t *testing.T) {
	c, ns := setUp(t)
	flag := filepath.Join(t.TempDir(), "ready")
	runtime := corev1.Container{Name: "runtime", Image: shellImage, Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8888}}}
	runtime.ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString("http")}}}
	other := shell("other", "exec sleep 900")
	other.ReadinessProbe = &corev1.Probe{FailureThreshold: 1, ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"test", "-e", flag}}}}
	pod := newPod(ns, corev1.RestartPolicyAlways, runtime, other)
	c.Create(t, pod)

	awaitContainer(t, c, pod, func(s corev1.ContainerStatus) bool { return s.Ready })
	awaitPodCondition(t, c, pod, corev1.PodReady, corev1.ConditionFalse)
	framework.Update(t, c, pod, func(pod *corev1.Pod) { pod.Labels = map[string]string{"kept": "yes"} })
	framework.Must(t, os.WriteFile(flag, nil, 0o600))
	awaitPodCondition(t, c, pod, corev1.PodReady, corev1.ConditionTrue)
	framework.Must(t, os.Remove(flag))
	awaitPodCondition(t, c, pod, corev1.PodReady, corev1.ConditionFalse)
	if pod.Labels["kept"] != "yes" {
		t.Errorf("a status write changed the labels to %v", pod.Labels)
	}
}

func TestPreStopComesBeforeTheSignal(t *testing.T) {
	c, ns := setUp(t)
	record := filepath.Join(t.TempDir(), "record")
	wait, open := latch(t)
	main := shell("main", `trap 'echo signal >>"$RECORD"; exit' TERM; echo up; sleep 900 & wait`)
	main.Env = []corev1.EnvVar{{Name: "RECORD", Value: record}}
	main.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Exec: &corev1.ExecAction{
		Command: []string{"sh", "-c", `echo hook >>"$RECORD"; ` + wait + `echo hook ended >>"$RECORD"`},
	}}}
	pod := newPod(ns, corev1.RestartPolicyAlways, main)
	pod.Spec.TerminationGracePeriodSeconds = new(int64(900))
	c.Create(t, pod)
	awaitLog(t, c, pod, corev1.PodLogOptions{}, "up\n")

	c.Delete(t, pod)
	framework.Eventually(t, func() error { _, err := os.Stat(record); return err })
	open()
	c.AwaitGone(t, pod)
	if got, _ := os.ReadFile(record); string(got) != "hook\nhook ended\nsignal\n" {
		t.Errorf("the order was %q", got)
	}
}

func TestPreStopRequest(t *testing.T) {
	c, ns := setUp(t)
	main := shell("main", "exec sleep 900")
	main.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{HTTPGet: &corev1.HTTPGetAction{
		Path: "/drain", Port: intstr.FromInt32(8888), HTTPHeaders: []corev1.HTTPHeader{{Name: "X-Token", Value: "hush"}},
	}}}
	pod := newPod(ns, corev1.RestartPolicyAlways, main)
	c.Create(t, pod)
	awaitPhase(t, c, pod, corev1.PodRunning)

	// The test answers on the pod's port, in the container's place.
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strings.TrimPrefix(pod.Annotations[lodgev1.AnnotationPorts], "8888="))
	framework.Must(t, err)
	var got atomic.Value
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got.Store(r.URL.Path + " " + r.Header.Get("X-Token")) })}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	c.Delete(t, pod)
	c.AwaitGone(t, pod)
	if got.Load() != "/drain hush" {
		t.Errorf("the hook sent %v", got.Load())
	}
}

func TestInterpretedRuntimes(t *testing.T) {
	for _, language := range []string{"node", "python"} {
		t.Run(language, func(t *testing.T) {
			c, ns := setUp(t)
			pod := newPod(ns, corev1.RestartPolicyNever, corev1.Container{
				Name: "main", Image: c.Images[language].Image,
				ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(8888)}}},
			})
			c.Create(t, pod)
			status := awaitContainer(t, c, pod, func(s corev1.ContainerStatus) bool {
				missing := s.State.Waiting != nil && strings.Contains(s.State.Waiting.Message, "is not installed")
				return s.Ready || missing
			})
			if !status.Ready {
				t.Skip(status.State.Waiting.Message)
			}
		})
	}
}

func TestGracePeriodEnds(t *testing.T) {
	c, ns := setUp(t)
	processes := newWitness(t)
	main := shell("main", "trap '' TERM; "+processes.script()+"wait")
	main.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 1}}}
	pod := newPod(ns, corev1.RestartPolicyAlways, main)
	pod.Spec.TerminationGracePeriodSeconds = new(int64(2))
	c.Create(t, pod)
	processes.await(t, true)

	c.Delete(t, pod)
	c.AwaitGone(t, pod)
	processes.await(t, false)
}

func TestLogs(t *testing.T) {
	c, ns := setUp(t)
	wait, open := latch(t)
	pod := newPod(ns, corev1.RestartPolicyNever, shell("main", "echo one; echo two >&2; "+wait+"echo three"))
	c.Create(t, pod)
	awaitLog(t, c, pod, corev1.PodLogOptions{SinceTime: &pod.CreationTimestamp}, "one\ntwo\n")
	awaitLog(t, c, pod, corev1.PodLogOptions{SinceTime: new(metav1.NewTime(time.Now().Add(time.Hour)))}, "")

	stream, err := c.Clientset.CoreV1().Pods(ns).GetLogs(pod.Name, &corev1.PodLogOptions{Follow: true, TailLines: new(int64(1))}).Stream(t.Context())
	framework.Must(t, err)
	defer stream.Close()
	reader := bufio.NewReader(stream)
	first, _ := reader.ReadString('\n')
	open()
	if rest, err := io.ReadAll(reader); err != nil || first != "two\n" || string(rest) != "three\n" {
		t.Errorf("following gave %q, then %q and %v", first, rest, err)
	}
}
