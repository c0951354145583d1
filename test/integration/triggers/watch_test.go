package triggers_test

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

const changeLine = "${h['x-kubernetes-event-type']} ${h['x-kubernetes-object-type']} ${r.body.metadata.name}"

func watchOf(tenant, name, kind, function string) *fissionv1.KubernetesWatchTrigger {
	return &fissionv1.KubernetesWatchTrigger{
		ObjectMeta: framework.Meta(tenant, name),
		Spec:       fissionv1.KubernetesWatchTriggerSpec{Namespace: tenant, Type: kind, FunctionReference: byName(function)},
	}
}

func service(namespace, name, app string) *corev1.Service {
	s := &corev1.Service{ObjectMeta: framework.Meta(namespace, name), Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}}
	s.Labels = map[string]string{"app": app}
	return s
}

func (j journal) want(t *testing.T, lines ...string) {
	t.Helper()
	if diff := cmp.Diff(lines, j.await(t, len(lines))); diff != "" {
		t.Errorf("calls (-want +got):\n%s", diff)
	}
}

func TestWatch(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, neighbour := c.Tenant(t), c.Tenant(t)
	calls := deployJournal(t, c, tenant, "note", changeLine)
	watch := watchOf(tenant, "shop", "SERVICE", "note")
	watch.Spec.LabelSelector = map[string]string{"app": "shop"}
	c.Create(t, service(tenant, "old", "shop"), watch)
	c.AwaitReady(t, watch)

	cart := service(tenant, "cart", "shop")
	c.Create(t, service(tenant, "blog", "blog"), service(neighbour, "theirs", "shop"), cart)
	framework.Update(t, c, cart, func(s *corev1.Service) { s.Labels["version"] = "2" })
	c.Delete(t, cart)
	calls.want(t, "ADDED Service cart", "MODIFIED Service cart", "DELETED Service cart")
	framework.Await(t, c, watch, func(got *fissionv1.KubernetesWatchTrigger) error {
		return wantResult(got.Status.LastResult, lodgev1.ReasonSucceeded, http.StatusOK)
	})
}

func TestWatchOfEachType(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	// No scheduler has this name, so the pod stays as it is.
	pod := corev1.PodSpec{SchedulerName: "none", RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "a", Image: "unused"}}}
	pod.SchedulingGates = []corev1.PodSchedulingGate{{Name: "test"}}
	replica := corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: pod.Containers}}
	replica.Labels = map[string]string{"app": "mine"}
	meta := framework.Meta(tenant, "mine")

	calls := deployJournal(t, c, tenant, "note", changeLine)
	objects := map[string]client.Object{
		"Pod":                   &corev1.Pod{ObjectMeta: meta, Spec: pod},
		"Job":                   &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{Suspend: new(true), Template: corev1.PodTemplateSpec{Spec: pod}}},
		"ReplicationController": &corev1.ReplicationController{ObjectMeta: meta, Spec: corev1.ReplicationControllerSpec{Replicas: new(int32(0)), Template: &replica}},
	}
	for kind := range objects {
		watch := watchOf(tenant, framework.Unique(kind), kind, "note")
		c.Create(t, watch)
		c.AwaitReady(t, watch)
	}
	// The function's own pod starts now, and must not be reported.
	c.AwaitStatus(t, tenant, "/note", http.StatusInternalServerError)
	for kind, obj := range objects {
		c.Create(t, obj)
		calls.awaitLine(t, "ADDED "+kind+" mine")
	}
	for _, line := range calls.lines() {
		wantIn(t, line, " mine")
	}
}

func TestRefusedWatches(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "note", "true")
	foreign, malformed := watchOf(tenant, "foreign", "pod", "note"), watchOf(tenant, "malformed", "pod", "note")
	foreign.Spec.Namespace = framework.LodgeNamespace
	malformed.Spec.LabelSelector = map[string]string{"app": "a,b=c"}
	c.Create(t, foreign, malformed)
	c.AwaitNotReady(t, foreign, lodgev1.ReasonForeignReference)
	wantIn(t, c.AwaitNotReady(t, malformed, lodgev1.ReasonInvalidWatch), "a,b=c")
}
