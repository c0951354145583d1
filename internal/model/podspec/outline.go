package podspec

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// An outline is what the tenant and its plan ask for, around Lodge's part as the first
// release had it. Revision ids are digests of it, so this file and all that it calls are
// frozen: the same objects must give the same outline for ever. A new API field may
// show here when it is set. Any change to Lodge's own part goes into [Config.equip].

func poolOutline(env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	return finishPooled(runtimePod(env, fetcherapi.KindPool), env, plan)
}

// ownOutline is a spare, with the Function's podspec and resources over it if it asks for that.
func ownOutline(fn *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	pod := runtimePod(env, fetcherapi.KindPool)
	if !AsksOwnPod(fn) {
		return finishPooled(pod, env, plan)
	}
	if given := fn.Spec.PodSpec; given != nil {
		pod.field, pod.mainNames = "spec.podspec, over the Environment's spec.runtime", append(pod.mainNames, fn.Name)
		for _, container := range given.Containers {
			if slices.Contains(pod.mainNames, container.Name) {
				dropVariables(pod.main(), container.Env)
			}
		}
		pod.overlay(nil, given)
		pod.serve(fetcherapi.RuntimePort, fetcherapi.FetcherPort) // the overlay may have replaced the hooks
	}
	resize(&pod.main().Resources, fn.Spec.Resources)
	return finishPooled(pod, env, plan)
}

// resize is [overrideResources] that also moves an inherited amount which would put a request above its limit.
func resize(resources *corev1.ResourceRequirements, over corev1.ResourceRequirements) {
	overrideResources(resources, over)
	for name, limit := range resources.Limits {
		request, askedRequest, askedLimit := resources.Requests[name], over.Requests[name], over.Limits[name]
		switch {
		case limit.IsZero(), request.Cmp(limit) <= 0:
		case askedRequest.IsZero():
			resources.Requests[name] = limit
		case askedLimit.IsZero():
			resources.Limits[name] = request
		}
	}
}

func finishPooled(pod *draft, env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	pod.spec.RestartPolicy = corev1.RestartPolicyNever
	labels := environmentLabels(env)
	labels[lodgev1.LabelRole] = lodgev1.RolePool
	labels[fissionv1.LabelExecutorType] = string(fissionv1.ExecutorPool)
	labels[fissionv1.LabelManaged] = "true"
	return pod.finish(plan, labels, env)
}

func deploymentOutline(fn *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	labels := map[string]string{
		lodgev1.LabelRole:                lodgev1.RoleDeployment,
		fissionv1.LabelExecutorType:      string(fn.Spec.Executor()),
		fissionv1.LabelFunctionName:      fn.Name,
		fissionv1.LabelFunctionNamespace: fn.Namespace,
		fissionv1.LabelFunctionUID:       string(fn.UID),
	}
	if fn.Spec.Executor() == fissionv1.ExecutorContainer {
		pod, err := containerPod(fn)
		if err != nil {
			return nil, err
		}
		return pod.finish(plan, labels, fn)
	}
	pod := runtimePod(env, fetcherapi.KindDeployment)
	pod.spec.RestartPolicy = corev1.RestartPolicyAlways
	overrideResources(&pod.main().Resources, fn.Spec.Resources)
	maps.Copy(labels, environmentLabels(env))
	return pod.finish(plan, labels, env, fn)
}

// runtimePod is an Environment's runtime beside a fetcher, with the overlays merged in.
func runtimePod(env *fissionv1.Environment, kind fetcherapi.Kind) *draft {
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
	fetcher := sidecarOutline(kind, fetcherapi.FetcherPort, fetcherapi.RuntimePort)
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
func containerPod(fn *fissionv1.Function) (*draft, error) {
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
	pod := newDraft("spec.podspec", server, sidecarOutline(fetcherapi.KindContainer, fetcherPort, port))
	pod.overlay(nil, given)
	pod.spec.RestartPolicy = corev1.RestartPolicyAlways
	overrideResources(&pod.main().Resources, fn.Spec.Resources)
	pod.serve(port, fetcherPort)
	return pod, nil
}

// fetcherOutline returns a container of Lodge's own. It passes the restricted level
// whatever the pod's security context says.
func fetcherOutline(name, command string) corev1.Container {
	container := corev1.Container{
		Name: name,
		Args: []string{command},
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

// sidecarOutline returns the fetcher of a function pod.
func sidecarOutline(kind fetcherapi.Kind, port, runtimePort int32) corev1.Container {
	container := fetcherOutline(fetcherapi.ContainerName, fetcherapi.CommandServe)
	container.Ports = []corev1.ContainerPort{{ContainerPort: port, Protocol: corev1.ProtocolTCP}}
	container.Lifecycle = &corev1.Lifecycle{PreStop: drainHook(port)}
	setEnv(&container, fetcherapi.EnvKind, string(kind))
	setEnv(&container, fetcherapi.EnvFetcherPort, strconv.Itoa(int(port)))
	setEnv(&container, fetcherapi.EnvRuntimePort, strconv.Itoa(int(runtimePort)))
	if kind != fetcherapi.KindContainer {
		setEnv(&container, fetcherapi.EnvPublicKey, "")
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
