package podspec

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/broker"
)

// annotationConnector is the digest of a connector's pod, token and all.
const annotationConnector = "lodge.dev/template"

// ConnectorGraceSeconds lets a connector acknowledge the messages whose calls are about to end.
const ConnectorGraceSeconds = 30

// Connector is what the install contributes to the pod that consumes a tenant's brokers.
type Connector struct {
	Image      string
	PullPolicy corev1.PullPolicy
	RouterURL  string
	Platform   Platform
}

// Pod returns a tenant's connector. Nothing in it is the tenant's, so it passes the restricted level under any plan.
func (c Connector) Pod(namespace, name, token string, plan membership.Plan) *corev1.Pod {
	health := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: broker.HealthPath, Port: intstr.FromInt32(broker.Port)}}
	container := corev1.Container{
		Name:            broker.Command,
		Image:           c.Image,
		ImagePullPolicy: cmp.Or(c.PullPolicy, corev1.PullIfNotPresent),
		Args:            []string{broker.Command},
		Ports:           []corev1.ContainerPort{{ContainerPort: broker.Port, Protocol: corev1.ProtocolTCP}},
		VolumeMounts:    []corev1.VolumeMount{accountMount()},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi")},
			Limits:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m"), corev1.ResourceMemory: resource.MustParse("256Mi")},
		},
		LivenessProbe:            &corev1.Probe{ProbeHandler: health, InitialDelaySeconds: 10, PeriodSeconds: 10, TimeoutSeconds: 5, FailureThreshold: 6},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			RunAsUser: new(int64(nonRootUser)), RunAsGroup: new(int64(nonRootUser)), ReadOnlyRootFilesystem: new(true),
		},
	}
	harden(&container, nil, true)
	clampResources(&container.Resources, plan.Spec.Resources.Max)
	setEnv(&container, broker.EnvNamespace, namespace)
	setEnv(&container, broker.EnvToken, token)
	setEnv(&container, broker.EnvRouterURL, c.RouterURL)

	spec := newDraft("", container).spec
	spec.Volumes = []corev1.Volume{accountVolume()}
	// The executor replaces a pod that has ended, and so sees why it did.
	spec.RestartPolicy = corev1.RestartPolicyNever
	spec.TerminationGracePeriodSeconds = new(int64(ConnectorGraceSeconds))
	place(&spec, plan)

	pod := &corev1.Pod{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: name,
		Labels:      map[string]string{lodgev1.LabelRole: lodgev1.RoleConnector},
		Annotations: map[string]string{AnnotationTerms: Terms(plan)},
	}}
	c.Platform.adapt(&pod.ObjectMeta, &pod.Spec)
	digest := sha256.Sum256(Frozen(&corev1.PodTemplateSpec{Spec: pod.Spec}))
	pod.Annotations[annotationConnector] = fmt.Sprintf("%x", digest[:16])
	return pod
}

// Current reports whether pod is the one that [Connector.Pod] would make now. Whoever lacks the token cannot forge that.
func (c Connector) Current(pod *corev1.Pod, token string, plan membership.Plan) bool {
	return pod.Annotations[annotationConnector] == c.Pod(pod.Namespace, pod.Name, token, plan).Annotations[annotationConnector]
}

// ConnectorAddress returns the host:port of a connector, once it has one.
func ConnectorAddress(pod *corev1.Pod) (string, bool) { return addressOf(pod, broker.Port) }
