package doctor

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"lodge.dev/lodge/internal/protocol/netprobe"
)

const (
	// labelProbe has the id of one run, and labelProbeEnd one of the two ends.
	labelProbe    = "lodge.dev/network-probe"
	labelProbeEnd = "lodge.dev/network-probe-end"

	endListener = "listener"
	endDialer   = "dialer"
)

// networkProbe makes the objects of one run. Its policies select only its own pods.
type networkProbe struct {
	executor *appsv1.Deployment
	id       string
}

func (p networkProbe) meta(end string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: p.executor.Namespace, Name: "lodge-probe-" + p.id + "-" + end,
		Labels: map[string]string{labelProbe: p.id, labelProbeEnd: end},
	}
}

// policies each leave open the port that the other closes, so that a refusal has one cause.
func (p networkProbe) policies() []*networkingv1.NetworkPolicy {
	ports := netprobe.PodPorts()
	controlAnd := func(port int) []networkingv1.NetworkPolicyPort {
		return []networkingv1.NetworkPolicyPort{{Port: new(intstr.FromInt(ports.Control))}, {Port: new(intstr.FromInt(port))}}
	}
	policy := func(end string, direction networkingv1.PolicyType) *networkingv1.NetworkPolicy {
		return &networkingv1.NetworkPolicy{ObjectMeta: p.meta(end), Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: p.meta(end).Labels}, PolicyTypes: []networkingv1.PolicyType{direction},
		}}
	}
	in, out := policy(endListener, networkingv1.PolicyTypeIngress), policy(endDialer, networkingv1.PolicyTypeEgress)
	in.Spec.Ingress = []networkingv1.NetworkPolicyIngressRule{{Ports: controlAnd(ports.Egress)}}
	out.Spec.Egress = []networkingv1.NetworkPolicyEgressRule{{Ports: controlAnd(ports.Ingress)}}
	return []*networkingv1.NetworkPolicy{in, out}
}

// pod runs where and as the executor does, without its account. It ends by itself if the doctor is killed.
func (p networkProbe) pod(end string, args ...string) *corev1.Pod {
	like := p.executor.Spec.Template.Spec.DeepCopy()
	server := like.Containers[0]
	size := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi")}
	return &corev1.Pod{ObjectMeta: p.meta(end), Spec: corev1.PodSpec{
		Containers: []corev1.Container{{
			Name: end, Image: server.Image, ImagePullPolicy: server.ImagePullPolicy, Args: append([]string{netprobe.Command}, args...),
			SecurityContext: server.SecurityContext, Resources: corev1.ResourceRequirements{Requests: size},
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		}},
		ImagePullSecrets: like.ImagePullSecrets, SecurityContext: like.SecurityContext, NodeSelector: like.NodeSelector, Tolerations: like.Tolerations,
		RestartPolicy:                 corev1.RestartPolicyNever,
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		ActiveDeadlineSeconds:         new(int64(probeTimeout.Seconds())),
		TerminationGracePeriodSeconds: new(int64(1)),
	}}
}
