package node

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// warn records a Warning Event about the pod, and reports whether the API server took it.
func (p *pod) warn(reason, message string) bool {
	now := metav1.Now()
	_, err := p.node.client.CoreV1().Events(p.obj.Namespace).Create(p.wanted, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: p.obj.Name + "-"},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: p.obj.Namespace, Name: p.obj.Name, UID: p.obj.UID},
		Source:         corev1.EventSource{Component: "kubelet", Host: Name},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	return err == nil
}
