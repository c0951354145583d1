package podspec

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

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
