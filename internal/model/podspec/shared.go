package podspec

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// Shared returns the template of the spares that all tenants of a plan can take. It is the pod
// of an Environment that has only an image, with no token, and with the size that a LimitRange would give it.
func (c Config) Shared(image string, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	bare := &fissionv1.Environment{}
	bare.Name, bare.Spec.Runtime.Image = renamedMain, image
	template, err := c.Pool(bare, plan)
	if err != nil {
		return nil, err
	}
	spec, fetcher := &template.Spec, fetcherOf(&template.Spec)
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == volumeAccount })
	fetcher.VolumeMounts = slices.DeleteFunc(fetcher.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volumeAccount })
	fillResources(spec, plan.Spec.Resources)
	for label := range environmentLabels(bare) {
		delete(template.Labels, label)
	}
	template.Labels[lodgev1.LabelEgress] = string(plan.Egress())
	return template, nil
}

// SharedTerms identifies all that a plan says of a shared spare. Such a pod has no
// namespace whose policies could follow the plan, so it is replaced when they change.
func SharedTerms(plan membership.Plan) string {
	spec := plan.Spec
	requests, limits := Defaults(spec.Resources)
	sizes := corev1.ResourceRequirements{Requests: requests, Limits: limits}
	sum := sha256.Sum256(fmt.Appendf(nil, "%t %s %s %s %s", spec.SharedSpares, Terms(plan), plan.Egress(), Frozen(spec.Tolerations), Frozen(sizes)))
	return fmt.Sprintf("%x", sum[:8])
}

// Unshareable returns the field of an Environment that a shared spare cannot honour, or "".
// Its poolsize, grace period, labels and annotations do not count, nor do the empty overlays of Fission's CLI.
func Unshareable(env *fissionv1.Environment) string {
	runtime, resources := env.Spec.Runtime, *env.Spec.Resources.DeepCopy()
	dropZeros(&resources)
	mainNames := []string{"", env.Name}
	if runtime.Container != nil {
		mainNames = append(mainNames, runtime.Container.Name)
	}
	asksMore := func(container corev1.Container) bool {
		return !slices.Contains(mainNames, container.Name) || !onlyNames(container, runtime.Image)
	}
	switch {
	case !blank(resources):
		return "spec.resources"
	case env.Spec.ImagePullSecret != "":
		return "spec.imagepullsecret"
	case runtime.Container != nil && asksMore(*runtime.Container):
		return "spec.runtime.container"
	case runtime.PodSpec == nil:
		return ""
	}
	rest := *runtime.PodSpec
	rest.Containers, rest.TerminationGracePeriodSeconds = nil, nil
	if !blank(rest) || slices.ContainsFunc(runtime.PodSpec.Containers, asksMore) {
		return "spec.runtime.podspec"
	}
	return ""
}

// onlyNames reports whether an overlay says nothing but which container it means.
func onlyNames(overlay corev1.Container, image string) bool {
	overlay.Name, overlay.Resources = "", *overlay.Resources.DeepCopy()
	dropZeros(&overlay.Resources)
	if overlay.Image == image {
		overlay.Image = ""
	}
	return blank(overlay)
}

// blank reports whether merging an overlay would change nothing.
func blank[T any](overlay T) bool {
	var merged T
	merge(&merged, &overlay)
	return reflect.ValueOf(merged).IsZero()
}

// Defaults returns what a plan gives a container that names no amount: the later of its fields wins.
func Defaults(plan lodgev1.Resources) (requests, limits corev1.ResourceList) {
	limits = overlaid(plan.Max, plan.DefaultLimits)
	return overlaid(limits, plan.DefaultRequests), limits
}

// SizeUnder measures a pod that is yet to be created, as the plan's LimitRange will leave it.
func SizeUnder(spec *corev1.PodSpec, plan membership.Plan) Size {
	spec = spec.DeepCopy()
	fillResources(spec, plan.Spec.Resources)
	return SizeOf(spec)
}

// fillResources does what the API server does to a new pod: a request follows its own limit before any default.
func fillResources(spec *corev1.PodSpec, plan lodgev1.Resources) {
	requests, limits := Defaults(plan)
	for _, container := range containers(spec) {
		own := container.Resources
		container.Resources.Requests = overlaid(requests, own.Limits, own.Requests)
		container.Resources.Limits = overlaid(limits, own.Limits)
	}
}

func overlaid(lists ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range lists {
		maps.Copy(merged, list)
	}
	return merged
}
