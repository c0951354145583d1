package build

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/runtimes"
)

// chooseBuilder returns the effective Environment to judge pkg by, and its [formerBuilder].
func chooseBuilder(pkg *fissionv1.Package, stored, effective *fissionv1.Environment) (used, former *fissionv1.Environment) {
	if former = formerBuilder(pkg, stored, effective); staysWith(pkg, former) && !lacksBuilder(pkg) {
		return former, former
	}
	return effective, former
}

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
	return withBuilder(effective, last.Image)
}

func withBuilder(env *fissionv1.Environment, image string) *fissionv1.Environment {
	changed := *env
	changed.Spec.Builder.Image = image
	return &changed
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

// lacksBuilder reports whether status says that the build's image cannot be pulled, or is not allowed.
func lacksBuilder(pkg *fissionv1.Package) bool {
	reason := status.Ready(pkg).Reason
	return reason == lodgev1.ReasonImagePullFailed || reason == lodgev1.ReasonImageNotAllowed
}

// builderOfNeighbour gives a first build a way back too: the earlier builder of the newest Package in its Environment that has one.
func builderOfNeighbour(pkg *fissionv1.Package, neighbours []*fissionv1.Package, effective *fissionv1.Environment) *fissionv1.Environment {
	var newest *fissionv1.Package
	for _, other := range neighbours {
		related := other.Spec.Environment.Name == pkg.Spec.Environment.Name && status.Ready(other).Reason == lodgev1.ReasonBuilt
		newestYet := newest == nil || newer(other, newest)
		if related && newestYet && runtimes.Behind(other.Status.Builder, builderOf(effective)) {
			newest = other
		}
	}
	if newest == nil {
		return nil
	}
	return withBuilder(effective, newest.Status.Builder.Image)
}

// changeBuilder hands a build that lacks its builder from the catalogue's to the former one, which may be nil, and from
// that to the catalogue's for good. Status records the choice, so the two never take turns.
func changeBuilder(pkg *fissionv1.Package, neighbours []*fissionv1.Package, current, former *fissionv1.Environment) {
	lacking, next := current, former
	switch {
	case staysWith(pkg, former):
		lacking, next = former, current
	case pkg.Status.Builder == nil:
		next = cmp.Or(builderOfNeighbour(pkg, neighbours, current), former)
	}
	if next == nil {
		blameCatalogue(pkg, builderOf(current))
		return
	}
	pkg.Status.Builder, pkg.Status.BuildInputs = builderOf(next), newRecipe(pkg, next).inputs
	underWay(pkg, fissionv1.BuildPending, lodgev1.ReasonBuildQueued,
		fmt.Sprintf("the builder %s cannot be started, so %s is used", lacking.Spec.Builder.Image, next.Spec.Builder.Image))
}

// blameCatalogue keeps a tenant from looking for the fault in its own objects.
func blameCatalogue(pkg *fissionv1.Package, builder *fissionv1.RuntimeImage) {
	if ready := status.Ready(pkg); strings.Contains(ready.Message, builder.Image) {
		notReady(pkg, pkg.Status.BuildStatus, ready.Reason, fmt.Sprintf(
			"%s (it is this install's builder for %s, so only the operator can mend this; the build then starts by itself)", ready.Message, builder.Name))
	}
}
