package build

import (
	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/runtimes"
)

// formerBuilder returns the effective Environment with the builder that pkg was last built by, or nil if
// the catalogue has not moved on from that. Stored is the Environment as its tenant has written it.
func formerBuilder(pkg *fissionv1.Package, stored, effective *fissionv1.Environment) *fissionv1.Environment {
	current := builderOf(effective)
	if current == nil {
		return nil
	}
	last := pkg.Status.Builder
	// An earlier release recorded no builder, but a deploy has left the catalogue's of that time in the Environment.
	written := stored.Spec.Builder.Image
	if sameLine := runtimes.ImageName(written) == runtimes.ImageName(current.Image); last == nil && sameLine {
		last = &fissionv1.RuntimeImage{Name: current.Name, Image: written}
	}
	if !runtimes.Behind(last, current) {
		return nil
	}
	former := *effective
	former.Spec.Builder.Image = last.Image
	return &former
}

// builderOf is nil unless an effective Environment has its builder from the catalogue.
func builderOf(env *fissionv1.Environment) *fissionv1.RuntimeImage {
	if env == nil || env.Spec.Builder.Image == "" || env.Annotations[lodgev1.AnnotationRuntime] == "" {
		return nil
	}
	return &fissionv1.RuntimeImage{Name: env.Annotations[lodgev1.AnnotationRuntime], Image: env.Spec.Builder.Image}
}

// staysWith reports whether the Package needs no other build than it has by the former builder.
// A new builder alone is no reason for one, which would be a pod and new code for every idle tenant.
func staysWith(pkg *fissionv1.Package, former *fissionv1.Environment) bool {
	return former != nil && newRecipe(pkg, former).inputs == pkg.Status.BuildInputs
}

// noteBuilder records the builder of a build that has ended.
func noteBuilder(pkg *fissionv1.Package, env *fissionv1.Environment) {
	if meta.FindStatusCondition(pkg.Status.Conditions, lodgev1.ConditionBuilt) != nil {
		pkg.Status.Builder = builderOf(env)
	}
}

// turnBack hands a build to the former builder if the catalogue's cannot be pulled, or is not allowed.
func turnBack(pkg *fissionv1.Package, former *fissionv1.Environment) {
	reason := status.Ready(pkg).Reason
	unusable := reason == lodgev1.ReasonImagePullFailed || reason == lodgev1.ReasonImageNotAllowed
	if former == nil || !unusable || staysWith(pkg, former) {
		return
	}
	pkg.Status.BuildInputs = newRecipe(pkg, former).inputs
	underWay(pkg, fissionv1.BuildPending, lodgev1.ReasonBuildQueued, "the runtime's new builder cannot be started, so "+former.Spec.Builder.Image+" is used")
}
