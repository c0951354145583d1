package podspec

import (
	"encoding/json"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// The steps of a build pod, which are containers that run one after another.
const (
	StepFetch  = "fetch"
	StepBuild  = "builder"
	StepUpload = fetcherapi.ContainerName
)

// buildGraceSeconds is short because a build that is stopped has nothing to save.
const buildGraceSeconds = 1

// Job is one build.
type Job struct {
	Source      fetcherapi.Source
	Command     []string
	Destination fetcherapi.Destination
	// Deadline has the kubelet end the pod, even while no executor runs.
	Deadline time.Duration
}

// Build returns the template of a build pod. The build command is the builder
// container's own process, so the image needs no agent, the container holds no
// credential, and nothing of the build still runs when its result is read.
func (c Config) Build(env *fissionv1.Environment, plan membership.Plan, job Job) (*corev1.PodTemplateSpec, error) {
	shared := corev1.VolumeMount{Name: volumeBuild, MountPath: fetcherapi.DirBuild}
	fetch := stepOutline(StepFetch, fetcherapi.CommandFetch, job.Source, shared)
	upload := stepOutline(StepUpload, fetcherapi.CommandUpload, job.Destination, shared)
	volumes := []corev1.Volume{emptyDir(volumeBuild, buildSize, corev1.StorageMediumDefault), podInfoVolume()}
	if job.Source.Package != "" {
		fetch.VolumeMounts = append(fetch.VolumeMounts, accountMount())
		volumes = append(volumes, accountVolume())
	}
	builder := corev1.Container{Name: StepBuild, Image: env.Spec.Builder.Image, VolumeMounts: []corev1.VolumeMount{shared, podInfoMount()}}

	pod := newDraft("spec.builder", builder, fetch, upload)
	pod.spec.Volumes = volumes
	pod.spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: env.Spec.ImagePullSecret}}
	pod.overlay(env.Spec.Builder.Container, env.Spec.Builder.PodSpec)
	runCommand(pod.main(), job.Command, restricted(plan) || c.Platform.OpenShift)
	c.Platform.setProxy(pod.main())
	if job.Source.Previous != nil {
		setEnv(pod.main(), "LODGE_PREVIOUS", path.Join(fetcherapi.DirBuild, fetcherapi.BuildPrevious))
	}
	pod.spec.RestartPolicy = corev1.RestartPolicyNever
	pod.spec.TerminationGracePeriodSeconds = new(int64(buildGraceSeconds))
	sequence(&pod.spec)

	// Without the Environment's labels, so that Fission's CLI does not list the pod as one of the pool.
	template, err := pod.finish(plan, map[string]string{lodgev1.LabelRole: lodgev1.RoleBuild}, env)
	if err != nil {
		return nil, err
	}
	template.Spec.ActiveDeadlineSeconds = new(max(1, int64(job.Deadline.Seconds())))
	c.equip(template)
	return template, nil
}

func stepOutline(name, command string, settings any, shared corev1.VolumeMount) corev1.Container {
	encoded, err := json.Marshal(settings)
	utilruntime.Must(err)
	container := fetcherOutline(name, command)
	container.VolumeMounts = []corev1.VolumeMount{shared}
	container.TerminationMessagePath = fetcherapi.OutcomePath
	setEnv(&container, fetcherapi.EnvStep, string(encoded))
	return container
}

// runCommand makes the builder run one build. What an overlay says about the
// build server that Fission runs there has no meaning, and is dropped.
func runCommand(builder *corev1.Container, command []string, unknownUser bool) {
	builder.Name = StepBuild
	builder.Command, builder.Args = nil, nil
	for _, word := range command {
		builder.Command = append(builder.Command, verbatim(word))
	}
	builder.LivenessProbe, builder.ReadinessProbe, builder.StartupProbe = nil, nil, nil
	builder.Lifecycle, builder.RestartPolicy = nil, nil
	builder.WorkingDir = path.Join(fetcherapi.DirBuild, fetcherapi.BuildWorkdir)
	setEnv(builder, "SRC_PKG", path.Join(fetcherapi.DirBuild, fetcherapi.BuildSource))
	setEnv(builder, "DEPLOY_PKG", path.Join(fetcherapi.DirBuild, fetcherapi.BuildOutput))
	// Package managers need a home, and the image has none for a user that it does not know.
	if unknownUser && !slices.ContainsFunc(builder.Env, func(v corev1.EnvVar) bool { return v.Name == "HOME" }) {
		setEnv(builder, "HOME", fetcherapi.DirBuild)
	}
}

// sequence orders the merged containers: fetch, the overlay's init containers,
// its other containers as sidecars that stay up for the build, build, upload.
func sequence(spec *corev1.PodSpec) {
	builder, fetch, upload, sidecars := spec.Containers[0], spec.Containers[1], spec.Containers[2], spec.Containers[3:]
	for i := range sidecars {
		sidecars[i].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	}
	spec.InitContainers = slices.Concat([]corev1.Container{fetch}, spec.InitContainers, sidecars, []corev1.Container{builder})
	spec.Containers = []corev1.Container{upload}
}
