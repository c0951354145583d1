package podspec

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// fetcher returns a container of Lodge's own. It passes the restricted level
// whatever the pod's security context says.
func (c Config) fetcher(name, command string) corev1.Container {
	container := corev1.Container{
		Name:  name,
		Image: c.FetcherImage,
		Args:  []string{command},
		Env: []corev1.EnvVar{
			fieldEnv(fetcherapi.EnvPodName, "metadata.name"),
			fieldEnv(fetcherapi.EnvPodNamespace, "metadata.namespace"),
			fieldEnv(fetcherapi.EnvPodUID, "metadata.uid"),
		},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("5m"), corev1.ResourceMemory: resource.MustParse("12Mi")},
			// The memory is for the index of a zip with as many files as one may have.
			Limits: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m"), corev1.ResourceMemory: resource.MustParse("96Mi")},
		},
		SecurityContext: &corev1.SecurityContext{
			RunAsUser:              new(int64(nonRootUser)),
			RunAsGroup:             new(int64(nonRootUser)),
			ReadOnlyRootFilesystem: new(true),
		},
	}
	harden(&container, nil, true)
	return container
}

// sidecar returns the fetcher of a function pod.
func (c Config) sidecar(kind fetcherapi.Kind, port, runtimePort int32) corev1.Container {
	container := c.fetcher(fetcherapi.ContainerName, fetcherapi.CommandServe)
	container.Ports = []corev1.ContainerPort{{ContainerPort: port, Protocol: corev1.ProtocolTCP}}
	container.Lifecycle = &corev1.Lifecycle{PreStop: drainHook(port)}
	setEnv(&container, fetcherapi.EnvKind, string(kind))
	setEnv(&container, fetcherapi.EnvFetcherPort, strconv.Itoa(int(port)))
	setEnv(&container, fetcherapi.EnvRuntimePort, strconv.Itoa(int(runtimePort)))
	if kind != fetcherapi.KindContainer {
		setEnv(&container, fetcherapi.EnvPublicKey, base64.StdEncoding.EncodeToString(c.PublicKey))
	}
	// Nothing waits for a pool pod's readiness, so the kubelet is spared its probes.
	if kind != fetcherapi.KindPool {
		container.ReadinessProbe = &corev1.Probe{
			ProbeHandler:   corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: fetcherapi.PathReady, Port: intstr.FromInt32(port)}},
			PeriodSeconds:  1,
			TimeoutSeconds: 5,
		}
	}
	return container
}

// serve declares the main container's port, and holds back its SIGTERM until its
// calls have ended. A container has one preStop hook, so the tenant's own wins.
func (d *draft) serve(port, fetcherPort int32) {
	main := d.main()
	if !slices.ContainsFunc(main.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port }) {
		main.Ports = append(main.Ports, corev1.ContainerPort{ContainerPort: port, Protocol: corev1.ProtocolTCP})
	}
	if main.Lifecycle == nil {
		main.Lifecycle = &corev1.Lifecycle{}
	}
	if main.Lifecycle.PreStop == nil {
		main.Lifecycle.PreStop = drainHook(fetcherPort)
	}
}

func drainHook(port int32) *corev1.LifecycleHandler {
	return &corev1.LifecycleHandler{HTTPGet: &corev1.HTTPGetAction{Path: fetcherapi.PathDrain, Port: intstr.FromInt32(port)}}
}

// SetToken gives a function pod's token to its fetcher and to the hooks that drain it.
func SetToken(spec *corev1.PodSpec, token string) {
	fetcher := fetcherOf(spec)
	setEnv(fetcher, fetcherapi.EnvToken, token)
	port := fetcher.Lifecycle.PreStop.HTTPGet.Port
	for _, container := range []*corev1.Container{&spec.Containers[0], fetcher} {
		if hook := container.Lifecycle.PreStop.HTTPGet; hook != nil && hook.Path == fetcherapi.PathDrain && hook.Port == port {
			hook.HTTPHeaders = []corev1.HTTPHeader{{Name: fetcherapi.HeaderToken, Value: token}}
		}
	}
}

// SetAnnounce has a pool pod's fetcher post a [fetcherapi.Announcement] to url once it
// listens. A url without a path gets [fetcherapi.PathAnnounce].
func SetAnnounce(spec *corev1.PodSpec, url string) {
	setEnv(fetcherOf(spec), fetcherapi.EnvAnnounce, url)
}

// Token returns what [SetToken] set, or "" for a pod that has no fetcher.
func Token(spec *corev1.PodSpec) string {
	return getEnv(fetcherOf(spec), fetcherapi.EnvToken)
}

func fetcherOf(spec *corev1.PodSpec) *corev1.Container {
	for i := range spec.Containers {
		if spec.Containers[i].Name == fetcherapi.ContainerName {
			return &spec.Containers[i]
		}
	}
	return nil
}

// clampResources keeps Lodge's own container within the plan's greatest, which a LimitRange enforces.
func clampResources(resources *corev1.ResourceRequirements, greatest corev1.ResourceList) {
	for _, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
		for name, amount := range list {
			if most, ok := greatest[name]; ok && amount.Cmp(most) > 0 {
				list[name] = most.DeepCopy()
			}
		}
	}
}

func fieldEnv(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: path}}}
}

func setEnv(container *corev1.Container, name, value string) {
	container.Env = slices.DeleteFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == name })
	container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: verbatim(value)})
}

func getEnv(container *corev1.Container, name string) string {
	if container != nil {
		for _, v := range container.Env {
			if v.Name == name {
				return v.Value
			}
		}
	}
	return ""
}

// verbatim keeps the kubelet from expanding $(NAME) in text.
func verbatim(text string) string { return strings.ReplaceAll(text, "$", "$$") }
