package node

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"lodge.dev/lodge/internal/local/port"
)

// report writes the pod's status after each change, until it has written the last.
func (p *pod) report() {
	written := p.obj.Status.DeepCopy()
	for finished := false; !finished; {
		select {
		case <-p.dirty:
		case <-p.present.Done():
			return
		}
		p.node.retry(p.present, "write a pod's status", func() error {
			next := written.DeepCopy()
			p.mu.Lock()
			p.describe(next)
			finished = p.finished
			p.mu.Unlock()
			err := p.node.patchStatus(p.present, p.obj, written, next)
			if err == nil {
				written = next
			}
			return err
		})
	}
}

// describe fills in the node's part of status. The caller holds p.mu.
func (p *pod) describe(status *corev1.PodStatus) {
	status.StartTime = &p.started
	status.HostIP, status.HostIPs = port.Host, []corev1.HostIP{{IP: port.Host}}
	status.PodIP, status.PodIPs = port.Host, []corev1.PodIP{{IP: port.Host}}
	status.InitContainerStatuses, status.ContainerStatuses = statuses(p.inits), statuses(p.apps)
	status.Phase = p.phase()
	if p.expired && p.finished {
		status.Reason, status.Message = "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"
	}

	var unready []string
	for _, c := range slices.Concat(p.inits, p.apps) {
		if !c.status.Ready && !c.step() {
			unready = append(unready, c.spec.Name)
		}
	}
	setCondition(status, corev1.PodScheduled, true, "", "")
	setCondition(status, corev1.PodInitialized, p.initialized || len(p.inits) == 0, "ContainersNotInitialized", "")
	setReadiness(status, unready)
}

func (p *pod) phase() corev1.PodPhase {
	started, succeeded := p.initialized, !p.expired
	for _, c := range p.apps {
		state := c.status.State
		hasRun := state.Waiting == nil || c.status.LastTerminationState.Terminated != nil
		started = started && hasRun
		succeeded = succeeded && state.Terminated != nil && state.Terminated.ExitCode == 0
	}
	switch {
	case p.finished && succeeded:
		return corev1.PodSucceeded
	case p.finished:
		return corev1.PodFailed
	case started:
		return corev1.PodRunning
	}
	return corev1.PodPending
}

func statuses(containers []*container) []corev1.ContainerStatus {
	var list []corev1.ContainerStatus
	for _, c := range containers {
		list = append(list, *c.status.DeepCopy())
	}
	return list
}

func setReadiness(status *corev1.PodStatus, unready []string) {
	reason, message := "ContainersNotReady", fmt.Sprintf("containers with unready status: [%s]", strings.Join(unready, " "))
	switch status.Phase {
	case corev1.PodSucceeded:
		reason, message = "PodCompleted", ""
	case corev1.PodFailed:
		reason, message = "PodFailed", ""
	}
	setCondition(status, corev1.ContainersReady, len(unready) == 0, reason, message)
	setCondition(status, corev1.PodReady, len(unready) == 0, reason, message)
}

// setCondition gives the reason and message only to a condition that does not hold.
func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool, reason, message string) {
	next := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	if !holds {
		next.Status, next.Reason, next.Message = corev1.ConditionFalse, reason, message
	}
	for i, condition := range status.Conditions {
		if condition.Type == kind {
			if condition.Status == next.Status {
				next.LastTransitionTime = condition.LastTransitionTime
			}
			status.Conditions[i] = next
			return
		}
	}
	status.Conditions = append(status.Conditions, next)
}

// patchStatus sends only what changed, so it leaves labels and others' conditions alone.
func (n *Node) patchStatus(ctx context.Context, obj *corev1.Pod, before, after *corev1.PodStatus) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	from, err := json.Marshal(corev1.Pod{Status: *before})
	if err != nil {
		return err
	}
	// With the UID in it, the patch fails on a later pod of the same name.
	to, err := json.Marshal(corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: obj.UID}, Status: *after})
	if err != nil {
		return err
	}
	patch, err := strategicpatch.CreateTwoWayMergePatch(from, to, corev1.Pod{})
	if err != nil {
		return err
	}
	_, err = n.client.CoreV1().Pods(obj.Namespace).Patch(ctx, obj.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// reportLost records that the processes of an earlier run are gone. A pod that
// may not restart them has failed; the others start over, with new ports.
func (n *Node) reportLost(ctx context.Context) error {
	list, err := n.client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + Name})
	if err != nil {
		return err
	}
	for i := range list.Items {
		obj := &list.Items[i]
		if terminal(obj) {
			continue
		}
		if err := n.patchStatus(ctx, obj, &obj.Status, lost(obj)); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func lost(obj *corev1.Pod) *corev1.PodStatus {
	status := obj.Status.DeepCopy()
	final := obj.Spec.RestartPolicy == corev1.RestartPolicyNever
	var names []string
	for _, list := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i := range list {
			c := &list[i]
			names = append(names, c.Name)
			if final && c.State.Waiting == nil {
				status.Phase = corev1.PodFailed
			}
			if c.State.Running == nil {
				continue
			}
			end := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
				ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container ended with lodge-dev",
				StartedAt: c.State.Running.StartedAt, FinishedAt: metav1.Now(),
			}}
			c.State, c.Ready, c.Started = end, false, new(false)
			if !final {
				c.State, c.LastTerminationState = waiting(reasonCreating, ""), end
			}
		}
	}
	if len(names) > 0 {
		// The old ports may be anyone's by now, so the pod has no address until it has new ones.
		status.PodIP, status.PodIPs = "", nil
		setReadiness(status, names)
	}
	return status
}
