package references

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// source is an object that variables come from.
type source struct {
	Config

	optional bool
}

// Sources returns, each once, the objects that fn's env and envFrom name.
func Sources(fn *fissionv1.Function) []Config {
	return distinct(sourcesOf(fn.Spec.Env, fn.Spec.EnvFrom))
}

// PodSources is [Sources] for the containers of a pod's overlays, either of which may be nil.
func PodSources(container *corev1.Container, pod *corev1.PodSpec) []Config {
	var sources []source
	if container != nil {
		sources = sourcesOf(container.Env, container.EnvFrom)
	}
	if pod != nil {
		for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
			sources = append(sources, sourcesOf(c.Env, c.EnvFrom)...)
		}
	}
	return distinct(sources)
}

// Required returns, each once, the objects without which fn cannot run.
func Required(fn *fissionv1.Function) []Config {
	var sources []source
	for _, config := range Configs(fn) {
		sources = append(sources, source{Config: config})
	}
	sources = append(sources, sourcesOf(fn.Spec.Env, fn.Spec.EnvFrom)...)
	return distinct(slices.DeleteFunc(sources, func(s source) bool { return s.optional }))
}

func sourcesOf(env []corev1.EnvVar, envFrom []corev1.EnvFromSource) (sources []source) {
	for _, from := range envFrom {
		sources = append(sources, sourceOfAll(from))
	}
	for _, variable := range env {
		if s, _, ok := sourceOfKey(variable); ok {
			sources = append(sources, s)
		}
	}
	return sources
}

func distinct(sources []source) (configs []Config) {
	for _, s := range sources {
		if !slices.Contains(configs, s.Config) {
			configs = append(configs, s.Config)
		}
	}
	return configs
}

func sourceOfAll(from corev1.EnvFromSource) source {
	if ref := from.SecretRef; ref != nil {
		return source{Config{Secret, ref.Name}, ptr.Deref(ref.Optional, false)}
	}
	ref := ptr.Deref(from.ConfigMapRef, corev1.ConfigMapEnvSource{})
	return source{Config{ConfigMap, ref.Name}, ptr.Deref(ref.Optional, false)}
}

// sourceOfKey is false unless the variable comes from one key of one object.
func sourceOfKey(variable corev1.EnvVar) (s source, key string, ok bool) {
	from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
	if ref := from.SecretKeyRef; ref != nil && from == (corev1.EnvVarSource{SecretKeyRef: ref}) {
		return source{Config{Secret, ref.Name}, ptr.Deref(ref.Optional, false)}, ref.Key, true
	}
	if ref := from.ConfigMapKeyRef; ref != nil && from == (corev1.EnvVarSource{ConfigMapKeyRef: ref}) {
		return source{Config{ConfigMap, ref.Name}, ptr.Deref(ref.Optional, false)}, ref.Key, true
	}
	return source{}, "", false
}

func (s source) selector(key string) *corev1.EnvVarSource {
	object := corev1.LocalObjectReference{Name: s.Name}
	if s.Kind == Secret {
		return &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: object, Key: key, Optional: &s.optional}}
	}
	return &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: object, Key: key, Optional: &s.optional}}
}
