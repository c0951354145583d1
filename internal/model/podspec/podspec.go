// Package podspec makes the pods that run and build functions, and reads their state.
//
// It is pure: the same objects give the same template. A tenant's overlays are
// merged in first and the result is checked against allowlists afterwards, so no
// combination of overlays, and no field that Kubernetes gains later, gets past.
// Errors are of type *problem.Problem.
package podspec

import (
	"cmp"
	"crypto/ed25519"
	"maps"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// ServiceAccount is the account of every function and build pod.
const ServiceAccount = "fission-fetcher"

const defaultGraceSeconds, maxGraceSeconds = 90, 3600

// Config is what the install contributes to a pod.
type Config struct {
	FetcherImage string
	// PullPolicy defaults to IfNotPresent. An overlay may choose another for its own container.
	PullPolicy corev1.PullPolicy
	// PublicKey verifies load orders.
	PublicKey ed25519.PublicKey
}

// Pool returns the template of an Environment's spare pods.
func (c Config) Pool(env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	pod := c.runtimePod(env, fetcherapi.KindPool)
	pod.spec.RestartPolicy = corev1.RestartPolicyNever
	labels := environmentLabels(env)
	labels[lodgev1.LabelRole] = lodgev1.RolePool
	labels[fissionv1.LabelExecutorType] = string(fissionv1.ExecutorPool)
	labels[fissionv1.LabelManaged] = "true"
	return c.finish(pod, plan, labels, env)
}

// Deployment returns the template of a newdeploy or container Function's pods.
// A container Function has no Environment.
func (c Config) Deployment(fn *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	labels := map[string]string{
		lodgev1.LabelRole:                lodgev1.RoleDeployment,
		fissionv1.LabelExecutorType:      string(fn.Spec.Executor()),
		fissionv1.LabelFunctionName:      fn.Name,
		fissionv1.LabelFunctionNamespace: fn.Namespace,
		fissionv1.LabelFunctionUID:       string(fn.UID),
	}
	if fn.Spec.Executor() == fissionv1.ExecutorContainer {
		pod, err := c.containerPod(fn)
		if err != nil {
			return nil, err
		}
		return c.finish(pod, plan, labels, fn)
	}
	pod := c.runtimePod(env, fetcherapi.KindDeployment)
	pod.spec.RestartPolicy = corev1.RestartPolicyAlways
	overrideResources(&pod.main().Resources, fn.Spec.Resources)
	maps.Copy(labels, environmentLabels(env))
	return c.finish(pod, plan, labels, env, fn)
}

// runtimePod is an Environment's runtime beside a fetcher, with the overlays merged in.
func (c Config) runtimePod(env *fissionv1.Environment, kind fetcherapi.Kind) *draft {
	shared := []corev1.VolumeMount{
		{Name: volumeCode, MountPath: fetcherapi.DirCode},
		{Name: volumeSecrets, MountPath: fetcherapi.DirSecrets},
		{Name: volumeConfigs, MountPath: fetcherapi.DirConfigs},
	}
	runtime := corev1.Container{
		Name:         env.Name,
		Image:        env.Spec.Runtime.Image,
		Resources:    *env.Spec.Resources.DeepCopy(),
		VolumeMounts: append(slices.Clone(shared), podInfoMount()),
	}
	fetcher := c.sidecar(kind, fetcherapi.FetcherPort, fetcherapi.RuntimePort)
	fetcher.VolumeMounts = append(slices.Clone(shared), accountMount())

	pod := newDraft("spec.runtime", runtime, fetcher)
	pod.spec.Volumes = functionVolumes()
	pod.spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: env.Spec.ImagePullSecret}}
	pod.spec.TerminationGracePeriodSeconds = new(env.Spec.TerminationGracePeriod)
	pod.overlay(env.Spec.Runtime.Container, env.Spec.Runtime.PodSpec)
	pod.serve(fetcherapi.RuntimePort, fetcherapi.FetcherPort)
	return pod
}

// containerPod is the user's own server beside a fetcher that only vouches for it and drains it.
func (c Config) containerPod(fn *fissionv1.Function) (*draft, error) {
	given := fn.Spec.PodSpec
	if given == nil || len(given.Containers) != 1 {
		return nil, invalid("spec.podspec.containers: a container function needs exactly one container")
	}
	if len(given.Containers[0].Ports) != 1 {
		return nil, invalid("spec.podspec.containers[0].ports: a container function needs exactly one port")
	}
	port, fetcherPort := given.Containers[0].Ports[0].ContainerPort, int32(fetcherapi.FetcherPort)
	if port == fetcherPort {
		fetcherPort++
	}
	server := corev1.Container{Name: cmp.Or(given.Containers[0].Name, fn.Name)}
	for _, ref := range fn.Spec.ConfigMaps {
		server.EnvFrom = append(server.EnvFrom, corev1.EnvFromSource{
			ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: ref.Name}},
		})
	}
	for _, ref := range fn.Spec.Secrets {
		server.EnvFrom = append(server.EnvFrom, corev1.EnvFromSource{
			SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: ref.Name}},
		})
	}
	pod := newDraft("spec.podspec", server, c.sidecar(fetcherapi.KindContainer, fetcherPort, port))
	pod.overlay(nil, given)
	pod.spec.RestartPolicy = corev1.RestartPolicyAlways
	overrideResources(&pod.main().Resources, fn.Spec.Resources)
	pod.serve(port, fetcherPort)
	return pod, nil
}

// overrideResources sets each amount that over gives as more than zero.
func overrideResources(resources *corev1.ResourceRequirements, over corev1.ResourceRequirements) {
	over = *over.DeepCopy()
	dropZeros(&over)
	merge(resources, &over)
}

// dropZeros removes the amounts by which Fission's CLI means "not set".
func dropZeros(resources *corev1.ResourceRequirements) {
	for _, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
		for name, amount := range list {
			if amount.IsZero() {
				delete(list, name)
			}
		}
	}
}

func invalid(format string, args ...any) error {
	return problem.New(http.StatusInternalServerError, lodgev1.ReasonInvalidPodSpec, format, args...)
}
