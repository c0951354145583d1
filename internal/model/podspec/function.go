package podspec

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// AsksOwnPod reports whether fn is a poolmgr Function whose resources and podspec apply.
func AsksOwnPod(fn *fissionv1.Function) bool {
	return fn.Spec.Executor() == fissionv1.ExecutorPool && fn.Annotations[lodgev1.AnnotationOwnPod] == "true"
}

// OwnPod returns the template of the pods that are made for one poolmgr Function.
func (c Config) OwnPod(fn *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	return c.equipped(ownOutline(fn, env, plan))
}

// OwnPodDigest is [PoolDigest] for the pods of [Config.OwnPod].
func OwnPodDigest(fn *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (string, error) {
	return digestOf(ownOutline(fn, env, plan))
}

// Ignored returns a sentence for each part of fn's spec that has no effect on its pods.
func Ignored(fn *fissionv1.Function) (ignored []string) {
	const mend = `set the annotation ` + lodgev1.AnnotationOwnPod + `: "true"`
	var resources corev1.ResourceRequirements
	overrideResources(&resources, fn.Spec.Resources)
	shared := fn.Spec.Executor() == fissionv1.ExecutorPool && !AsksOwnPod(fn)
	if shared && len(resources.Requests)+len(resources.Limits) > 0 {
		ignored = append(ignored, "spec.resources has no effect on the Environment's pods: "+mend)
	}
	switch {
	case fn.Spec.PodSpec == nil:
	case shared:
		ignored = append(ignored, "spec.podspec has no effect on the Environment's pods: put variables in spec.env, or "+mend)
	case fn.Spec.Executor() == fissionv1.ExecutorDeployment:
		ignored = append(ignored, "spec.podspec has no effect on a newdeploy function: put variables in spec.env, and the rest in the Environment")
	}
	if value, set := fn.Annotations[lodgev1.AnnotationOwnPod]; set && shared && value != "false" {
		ignored = append(ignored, "the annotation "+lodgev1.AnnotationOwnPod+` has no effect unless it is "true"`)
	}
	return ignored
}

// SetVariables gives the main container of a function's pod the Function's own variables, over
// those of overlays, and Lodge's facts under them. Its own come first, so that $(NAME) finds no others.
func SetVariables(spec *corev1.PodSpec, own []corev1.EnvVar, facts map[string]string) {
	main := &spec.Containers[0]
	dropVariables(main, own)
	main.Env = slices.Concat(own, main.Env)
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		if !hasVariable(main.Env, name) {
			setEnv(main, name, facts[name])
		}
	}
	*main = *main.DeepCopy() // own is shared
}

func dropVariables(container *corev1.Container, replaced []corev1.EnvVar) {
	container.Env = slices.DeleteFunc(container.Env, func(v corev1.EnvVar) bool { return hasVariable(replaced, v.Name) })
}

func hasVariable(env []corev1.EnvVar, name string) bool {
	return slices.ContainsFunc(env, func(v corev1.EnvVar) bool { return v.Name == name })
}

// mountConfigs gives a container function the files that a fetcher writes for other functions.
// Where the tenant's own mount is in the way, that stays, which is an error only for a mountPath.
func mountConfigs(fn *fissionv1.Function, spec *corev1.PodSpec) error {
	main := &spec.Containers[0]
	for i, ref := range slices.Concat(fn.Spec.Secrets, fn.Spec.ConfigMaps) {
		root, source := fetcherapi.DirSecrets, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: ref.Name}}
		if i >= len(fn.Spec.Secrets) {
			object := corev1.LocalObjectReference{Name: ref.Name}
			root, source = fetcherapi.DirConfigs, corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: object}}
		}
		folder, name := path.Join(root, references.Folder(fn, ref)), "lodge-config-"+strconv.Itoa(i)
		taken := slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == name }) ||
			slices.ContainsFunc(main.VolumeMounts, func(m corev1.VolumeMount) bool {
				return references.Overlap(folder, strings.TrimSuffix(path.Join("/", m.MountPath), "/"))
			})
		switch {
		case taken && ref.MountPath != "":
			return invalid("spec.podspec: a volume is in the way of %s, the mountPath of %q", folder, ref.Name)
		case !taken:
			spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
			main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: folder, ReadOnly: true})
		}
	}
	return nil
}
