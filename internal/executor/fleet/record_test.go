package fleet

import (
	"context"
	"fmt"
	"net/http"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// step is one thing that happens to a pod.
type step func(t *testing.T, r *record, now time.Time)

func poolPod() *record {
	return &record{Pod: Pod{Key: client.ObjectKey{Namespace: "acme", Name: "p"}, Role: lodgev1.RolePool, Phase: Starting}}
}

func deploymentPod() *record {
	r := poolPod()
	r.Role = lodgev1.RoleDeployment
	return r
}

func anOrder() fetcherapi.Order {
	return fetcherapi.Order{Assignment: fetcherapi.Assignment{FunctionUID: "f"}}
}

// kubelet reports the runtime's container status, and more of the pod's.
func kubelet(container, more string) step {
	return func(t *testing.T, r *record, now time.Time) {
		t.Helper()
		pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "n", Containers: []corev1.Container{{Name: "c"}}}}
		if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "{containerStatuses: [{name: c, %s}], %s}", container, more), &pod.Status); err != nil {
			t.Fatal(err)
		}
		r.Running = running(pod)
		r.see(pod, now)
	}
}

func says(state fetcherapi.State) step {
	return func(_ *testing.T, r *record, now time.Time) {
		r.learn(answer{status: fetcherapi.Status{State: state}}, now, now)
	}
}

func fails(err error) step {
	return func(_ *testing.T, r *record, now time.Time) { r.learn(answer{err: err}, now, now) }
}

func events(fault *problem.Problem, waited time.Duration) step {
	return func(_ *testing.T, r *record, now time.Time) { r.seeStall(fault, waited, now) }
}

// traced ends the tracing of a crash, with "log" as the container's output.
func traced(_ *testing.T, r *record, now time.Time) {
	if r.Tracing {
		r.conclude(r.crash.open, "log", now)
	}
}

func describe(p Pod) string {
	text := string(p.Phase)
	if p.Fault != nil {
		text += " " + p.Fault.Reason
	}
	if p.Tracing {
		text += ", tracing"
	}
	if p.Incident != nil {
		text += ", " + p.Incident.Reason + ": " + p.Incident.Message
	}
	return text
}

func TestTransitions(t *testing.T) {
	var (
		creating  = kubelet("state: {waiting: {reason: ContainerCreating}}", "phase: Pending")
		runs      = kubelet("state: {running: {}}", "")
		exits     = kubelet("state: {terminated: {exitCode: 0, reason: Completed}}", "")
		oom       = kubelet("state: {terminated: {exitCode: 137, reason: OOMKilled}}", "")
		evicted   = kubelet("state: {terminated: {exitCode: 137}}", "phase: Failed, reason: Evicted")
		drained   = kubelet("state: {terminated: {exitCode: 143}}", "conditions: [{type: DisruptionTarget, status: 'True'}]")
		rebooted  = kubelet("state: {terminated: {exitCode: 255, reason: Unknown}}", "phase: Failed")
		runsAgain = kubelet("state: {running: {}}, lastState: {terminated: {exitCode: 0, reason: Completed}}", "")
		killed    = kubelet("state: {running: {}}, lastState: {terminated: {exitCode: 137, containerID: second}}", "")

		loaded  = says(fetcherapi.Loaded)
		refused = fails(syscall.ECONNREFUSED)
		silent  = fails(errSilent)
		timeout = fails(context.DeadlineExceeded)
		ordered = step(func(_ *testing.T, r *record, _ time.Time) { r.order, r.Phase = new(anOrder()), Loading })
		forget  = step(func(_ *testing.T, r *record, _ time.Time) { r.Incident = nil })

		noSecret = problem.New(http.StatusInternalServerError, lodgev1.ReasonSecretNotFound, "")
	)
	const exited = `Crashed: container "c" exited with code 0: log`
	for name, tt := range map[string]struct {
		pod   *record
		steps []step
		want  string
	}{
		"exit code 0 is a crash":              {poolPod(), []step{runs, loaded, exits, traced}, "loaded ContainerFailed, " + exited},
		"a closed port fails the pod at once": {poolPod(), []step{runs, loaded, refused}, "failed ContainerFailed, tracing"},
		"the kubelet explains a closed port": {poolPod(), []step{runs, loaded, refused, oom, traced},
			`failed ContainerFailed, Crashed: container "c" exited with code 137 (OOMKilled): log`},
		"the kubelet never explains": {poolPod(), []step{runs, loaded, refused, traced},
			"failed ContainerFailed, Crashed: the pod has closed its port, and its node has not said why: log"},
		"the exit overtakes the load's answer": {poolPod(), []step{runs, ordered, exits, loaded, traced}, "loaded ContainerFailed, " + exited},
		"a spare's exit is no incident":        {poolPod(), []step{runs, says(fetcherapi.Empty), exits, traced}, "spare ContainerFailed"},
		"an eviction is no incident":           {poolPod(), []step{runs, loaded, refused, evicted, traced}, "failed ContainerFailed"},
		"a drain is no incident":               {poolPod(), []step{runs, loaded, drained, refused, traced}, "loaded ContainerFailed"},
		"a node's restart is no incident":      {poolPod(), []step{runs, loaded, refused, rebooted, traced}, "failed ContainerFailed"},
		"a draining pod's exit is no incident": {poolPod(), []step{runs, loaded, says(fetcherapi.Draining), exits, traced}, "loaded"},

		"a restart shows only in lastState":  {deploymentPod(), []step{runs, loaded, runsAgain, traced}, "loaded, " + exited},
		"one exit is one incident":           {deploymentPod(), []step{runs, loaded, exits, traced, forget, runsAgain, traced}, "loaded"},
		"an exit before the load is not one": {deploymentPod(), []step{runsAgain, loaded, runsAgain, traced}, "loaded"},
		"a restarting fetcher is waited for": {deploymentPod(), []step{runs, loaded, refused}, "starting"},
		"the next exit is the next incident": {deploymentPod(), []step{runs, loaded, runsAgain, traced, killed, traced},
			`loaded, Crashed: container "c" exited with code 137 (SIGKILL): log`},

		"a silent pod":                         {poolPod(), []step{runs, loaded, silent}, "failed PodSilent, PodSilent: the pod has fallen silent: no answer"},
		"a silent replica stays failed":        {deploymentPod(), []step{runs, loaded, silent, forget, runs}, "failed PodSilent"},
		"a spare is silent at its order":       {poolPod(), []step{runs, says(fetcherapi.Empty), ordered, silent}, "failed PodSilent"},
		"two misses do not fail a start":       {poolPod(), []step{runs, timeout, timeout}, "starting"},
		"a running pod that never answers":     {poolPod(), []step{runs, timeout, timeout, timeout}, "failed ContainerFailed"},
		"a pod need not answer before it runs": {poolPod(), []step{creating, timeout, timeout, timeout}, "starting"},

		"an Event's cause outlasts updates": {poolPod(), []step{creating, events(noSecret, firstLook), creating}, "starting SecretNotFound"},
		"it clears when the pod runs":       {poolPod(), []step{creating, events(noSecret, firstLook), runs}, "starting"},
		"it clears when the pod answers":    {poolPod(), []step{creating, events(noSecret, firstLook), says(fetcherapi.Empty), creating}, "spare"},
		"it clears when the node pulls":     {poolPod(), []step{creating, events(noSecret, firstLook), events(nil, lastLook)}, "starting"},
		"Events that come late are ignored": {poolPod(), []step{creating, runs, events(noSecret, firstLook)}, "starting"},
		"a hiccup is no fault":              {poolPod(), []step{creating, events(lost("no IP"), firstLook)}, "starting"},
		"a hiccup that lasts is":            {poolPod(), []step{creating, events(lost("no IP"), hiccupLimit)}, "starting ContainerFailed"},
	} {
		t.Run(name, func(t *testing.T) {
			now := time.Unix(0, 0)
			for _, step := range tt.steps {
				now = now.Add(time.Minute)
				step(t, tt.pod, now)
				tt.pod.takeClue()
			}
			if got := describe(tt.pod.Pod); got != tt.want {
				t.Errorf("got  %s\nwant %s", got, tt.want)
			}
		})
	}
}

func TestFail(t *testing.T) {
	for name, tt := range map[string]struct {
		snapshot, now Phase
		want          string
	}{
		"a loading pod":               {Loading, Loading, "failed PodStuck"},
		"a loaded pod":                {Loaded, Loaded, "failed PodStuck, PodStuck: why"},
		"a pod that loaded meanwhile": {Loading, Loaded, "loaded"},
	} {
		t.Run(name, func(t *testing.T) {
			f := &Fleet{life: t.Context(), config: Config{Changed: func(Pod) {}}, pods: index[string]{}, held: index[client.ObjectKey]{}}
			r := f.add(deploymentPod().Pod)
			r.enter(tt.snapshot, nil, time.Now())
			snapshot := r.Pod
			r.enter(tt.now, nil, time.Now())
			f.Fail(snapshot, transient(lodgev1.ReasonPodStuck, "why"))
			if got := describe(r.Pod); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
