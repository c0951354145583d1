package cli_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/test/framework"
)

// pauseExecutor lets a test write status itself, so the test must not be parallel.
func pauseExecutor(t *testing.T, c *framework.Cluster) (resume func()) {
	executor := c.Lodge.Executors[0]
	executor.Stop()
	return sync.OnceFunc(func() { c.Lodge.Restart(t, executor) })
}

func setFault(t *testing.T, c *framework.Cluster, tenant, name, reason string, incident *fissionv1.Incident) {
	t.Helper()
	fn := framework.Await(t, c, &fissionv1.Function{ObjectMeta: framework.Meta(tenant, name)}, nil)
	message := "no call is answered"
	if fn.Status.LastIncident = incident; incident != nil {
		message = incident.Message
	}
	status.Set(fn, lodgev1.ConditionReady, metav1.ConditionFalse, reason, message)
	status.Set(fn, lodgev1.ConditionLoaded, metav1.ConditionTrue, reason, message)
	framework.Must(t, c.Client.Status().Update(t.Context(), fn))
}

// runPod runs a script in a pod of the function "hello", until its container is as wanted.
func runPod(t *testing.T, c *framework.Cluster, tenant string, policy corev1.RestartPolicy, script string, want func(corev1.ContainerStatus) bool) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: framework.Meta(tenant, framework.Unique("pod")), Spec: corev1.PodSpec{
		RestartPolicy: policy, Volumes: []corev1.Volume{{Name: "data"}}, TerminationGracePeriodSeconds: new(int64(0)),
		Containers: []corev1.Container{{
			Name: "main", Image: c.Images["binary"].Image, Command: []string{"sh", "-c", script},
			WorkingDir: "/data", VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}},
		}},
	}}
	pod.Labels = map[string]string{fissionv1.LabelFunctionName: "hello"}
	c.Create(t, pod)
	return framework.Await(t, c, pod, func(pod *corev1.Pod) error {
		if len(pod.Status.ContainerStatuses) == 0 || !want(pod.Status.ContainerStatuses[0]) {
			return fmt.Errorf("the containers are %v", pod.Status.ContainerStatuses)
		}
		return nil
	})
}

func TestCrashTrace(t *testing.T) {
	c, tenant, me := newCustomer(t)
	me.ok("deploy", save(t, t.TempDir(), "hello.sh", "echo hello"))
	defer pauseExecutor(t, c)()

	ended := runPod(t, c, tenant, corev1.RestartPolicyNever, "echo first words; echo more words; echo last words; exit 3",
		func(s corev1.ContainerStatus) bool { return s.State.Terminated != nil })
	setFault(t, c, tenant, "hello", lodgev1.ReasonCrashed, &fissionv1.Incident{
		Time: metav1.NewTime(time.Now().Add(-time.Hour)), Pod: ended.Name, Reason: lodgev1.ReasonCrashed,
		Message: `container "main" exited with code 3: ` + "more words\nlast words",
	})
	incident := "Crashed in pod " + ended.Name + `: container "main" exited with code 3`

	following := me.start("logs", "hello", "-f")
	following.awaits(incident, "last words")
	out := me.ok("logs", "hello").says("[" + ended.Name + "] first words").stdout.String()
	if strings.Count(out, "last words") != 1 || !strings.HasSuffix(out, incident+"\n") {
		t.Errorf("want the pod's output once, and then the incident:\n%s", out)
	}
	me.ok("logs", "hello", "--since", "1m").omits("[incident]").says("[status] Crashed")
	me.ok("list").says("hello False Crashed")

	c.Delete(t, ended)
	c.AwaitGone(t, ended)
	me.ok("logs", "hello").says(incident + ": more words [incident] last words").omits("first words")

	restarted := runPod(t, c, tenant, corev1.RestartPolicyAlways, `[ -e ran ] && { echo second life; exec sleep 900; }; : >ran; echo first life; exit 1`,
		func(s corev1.ContainerStatus) bool { return s.RestartCount == 1 && s.State.Running != nil })
	framework.Eventually(t, func() error {
		return me.ok("logs", "hello").has(fmt.Sprintf("[%s previous] first life [%[1]s] second life", restarted.Name))
	})
	following.awaits("first life", "second life")
	if out := following.stdout.String(); strings.Count(out, "first life") != 1 || strings.Count(out, incident) != 1 {
		t.Errorf("want each thing once: %s", following)
	}
	c.Delete(t, restarted)
}

func TestDeployRestartsAFunctionThatDoesNotAnswer(t *testing.T) {
	c, tenant, me := newCustomer(t)
	file := save(t, t.TempDir(), "hello.sh", "echo hello")
	reasons := []string{lodgev1.ReasonCrashed, lodgev1.ReasonPodStuck, lodgev1.ReasonPodSilent, lodgev1.ReasonCallsUnanswered}
	revision := func(name string) string {
		return framework.Await(t, c, &fissionv1.Function{ObjectMeta: framework.Meta(tenant, name)}, nil).Status.Revision
	}
	before := map[string]string{}
	for _, reason := range reasons {
		name := strings.ToLower(reason)
		me.ok("deploy", file, "--name", name)
		before[name] = revision(name)
	}
	resume := pauseExecutor(t, c)
	defer resume()

	deploys := map[string]*command{}
	for _, reason := range reasons {
		name := strings.ToLower(reason)
		setFault(t, c, tenant, name, reason, nil)
		me.ok("list").says(name + " False " + reason)
		deploys[name] = me.start("deploy", file, "--name", name)
		deploys[name].awaits("package/"+name+" unchanged", "function/"+name+" configured")
	}
	resume()
	for name, cmd := range deploys {
		if cmd.exits(0); revision(name) == before[name] {
			t.Errorf("%s was not restarted", name)
		}
	}
}
