package node

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/local/port"
)

// runtimePort is mapped in every pod, since runtimes listen on it without declaring it.
const runtimePort = 8888

// schedulable tells whether to bind a pod here. It reports a pod that asks for another node.
func (n *Node) schedulable(ctx context.Context, obj *corev1.Pod) bool {
	spec := &obj.Spec
	if spec.NodeName != "" || spec.SchedulerName != corev1.DefaultSchedulerName || len(spec.SchedulingGates) > 0 || obj.DeletionTimestamp != nil {
		return false
	}
	if k8slabels.SelectorFromSet(spec.NodeSelector).Matches(k8slabels.Set(labels())) {
		return true
	}
	status := obj.Status.DeepCopy()
	setCondition(status, corev1.PodScheduled, false, corev1.PodReasonUnschedulable,
		"0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.")
	n.running.Go(func() {
		n.retry(ctx, "report an unschedulable pod", func() error { return n.patchStatus(ctx, obj, &obj.Status, status) })
	})
	return false
}

// portMap holds the real port of each container port.
type portMap map[int32]*port.Reservation

// reserve adds the ports of spec that are still missing.
func (m portMap) reserve(spec *corev1.PodSpec) error {
	wanted := []int32{runtimePort}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, p := range c.Ports {
			wanted = append(wanted, p.ContainerPort)
		}
	}
	for _, number := range wanted {
		if m[number] != nil {
			continue
		}
		reservation, err := port.Reserve()
		if err != nil {
			return err
		}
		m[number] = reservation
	}
	return nil
}

func (m portMap) release() {
	for _, reservation := range m {
		reservation.Release()
	}
}

func (m portMap) String() string {
	var pairs []string
	for _, number := range slices.Sorted(maps.Keys(m)) {
		pairs = append(pairs, fmt.Sprintf("%d=%d", number, m[number].Number))
	}
	return strings.Join(pairs, ",")
}

// admit binds the pod and publishes its ports, which must be known before it has an IP.
func (p *pod) admit(ctx context.Context) error {
	if err := p.ports.reserve(&p.obj.Spec); err != nil {
		return err
	}
	meta := metav1.ObjectMeta{Name: p.obj.Name, UID: p.obj.UID, Annotations: map[string]string{lodgev1.AnnotationPorts: p.ports.String()}}
	pods := p.node.client.CoreV1().Pods(p.obj.Namespace)
	if p.latest.Load().Spec.NodeName != Name {
		return pods.Bind(ctx, &corev1.Binding{ObjectMeta: meta, Target: corev1.ObjectReference{Kind: "Node", Name: Name}}, metav1.CreateOptions{})
	}
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: meta})
	if err != nil {
		return err
	}
	_, err = pods.Patch(ctx, p.obj.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}
