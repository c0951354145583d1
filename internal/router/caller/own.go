package caller

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	byAddress = "address"
	// unreported files the pods that are on a node, and may have an address that the kubelet has yet to report.
	unreported = "unreported"
)

// Trim leaves of a pod what tells whose it is and where. It is for a cache that serves nothing but [Pods].
func Trim(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return
	}
	var labels map[string]string
	if uid, shared := pod.Labels[lodgev1.LabelTenantUID]; shared {
		labels = map[string]string{lodgev1.LabelTenantUID: uid, fissionv1.LabelFunctionNamespace: pod.Labels[fissionv1.LabelFunctionNamespace]}
	}
	*pod = corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, ResourceVersion: pod.ResourceVersion,
			DeletionTimestamp: pod.DeletionTimestamp, Labels: labels,
		},
		Spec:   corev1.PodSpec{NodeName: pod.Spec.NodeName, HostNetwork: pod.Spec.HostNetwork},
		Status: corev1.PodStatus{Phase: pod.Status.Phase, PodIPs: pod.Status.PodIPs},
	}
}

// addressesOf leaves out a finished pod, which still shows its old address, and a node's address, which is everyone's.
func addressesOf(pod *corev1.Pod) (addresses []string) {
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	if finished || pod.Spec.HostNetwork || pod.Spec.NodeName == "" {
		return nil
	}
	for _, reported := range pod.Status.PodIPs {
		if ip, err := netip.ParseAddr(reported.IP); err == nil {
			addresses = append(addresses, ip.Unmap().String())
		}
	}
	if addresses == nil {
		return []string{unreported}
	}
	return addresses
}

// staying returns the pods that are not being deleted.
func staying(pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}
