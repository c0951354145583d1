package canary

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
)

// annotationSpec marks what `fission spec apply` manages, and so would set back.
const annotationSpec = "fission-uid"

// scale is the object that holds a rollout's weights: its HTTPTrigger, or the alias that this names.
type scale struct {
	kind    string
	object  client.Object
	weights weights
	// with returns a copy of the object that has other weights.
	with func(weights) client.Object
}

// scaleOf returns the scale of a rollout through route, or why it has none.
func (r *reconciler) scaleOf(route *fissionv1.HTTPTrigger, spec fissionv1.CanaryConfigSpec) (scale, *problem.Problem) {
	ref := route.Spec.FunctionReference
	if ref.Alias == "" {
		return r.triggerScale(route, spec)
	}
	for _, needed := range []routing.Reference{
		routing.ReferenceOf(ref), {Function: ref.Name, Version: spec.NewFunction}, {Function: ref.Name, Version: spec.OldFunction},
	} {
		if why := r.targets.Check(route.Namespace, needed); why != nil {
			return scale{}, why
		}
	}
	return aliasScale(r.targets.In(route.Namespace).Alias(ref.Alias), spec)
}

func (r *reconciler) triggerScale(route *fissionv1.HTTPTrigger, spec fissionv1.CanaryConfigSpec) (scale, *problem.Problem) {
	ref := route.Spec.FunctionReference
	for _, function := range []string{spec.NewFunction, spec.OldFunction} {
		if _, weighed := ref.FunctionWeights[function]; !weighed || ref.Type != fissionv1.FunctionReferenceWeights {
			return scale{}, invalid("HTTPTrigger %q must have type %s, and a weight for %q, or else name an alias", route.Name, fissionv1.FunctionReferenceWeights, function)
		}
		if why := r.targets.Check(route.Namespace, routing.Reference{Function: function}); why != nil {
			return scale{}, why
		}
	}
	now := weights{ref.FunctionWeights[spec.NewFunction], ref.FunctionWeights[spec.OldFunction]}
	return scale{kind: "HTTPTrigger", object: route, weights: now, with: func(next weights) client.Object {
		changed := route.DeepCopy()
		changed.Spec.FunctionReference.FunctionWeights[spec.NewFunction] = next.new
		changed.Spec.FunctionReference.FunctionWeights[spec.OldFunction] = next.old
		return changed
	}}, nil
}

// aliasScale has the old version as the alias's primary and the new one as its secondary, until the rollout ends.
func aliasScale(alias *fissionv1.FunctionAlias, spec fissionv1.CanaryConfigSpec) (scale, *problem.Problem) {
	if alias == nil {
		return scale{}, invalid("the alias of HTTPTrigger %q has just been deleted", spec.Trigger)
	}
	now, split := weights{0, fullWeight}, alias.Spec.Weight != nil && *alias.Spec.Weight < fullWeight
	switch {
	case alias.Spec.Version == "":
		return scale{}, invalid("alias %q goes by packageDigest, but a rollout needs one that names a version", alias.Name)
	case alias.Annotations[annotationSpec] != "":
		return scale{}, invalid("alias %q is managed by `fission spec`, which would undo the rollout", alias.Name)
	case alias.Spec.Version == spec.NewFunction && !split:
		now = weights{fullWeight, 0} // the last step was taken, but status could not be written
	case alias.Spec.Version != spec.OldFunction:
		return scale{}, invalid("alias %q names version %q, and not oldfunction %q", alias.Name, alias.Spec.Version, spec.OldFunction)
	case split && alias.Spec.SecondaryVersion != spec.NewFunction:
		return scale{}, invalid("alias %q already shares its calls with version %q", alias.Name, alias.Spec.SecondaryVersion)
	case split:
		now = weights{fullWeight - *alias.Spec.Weight, *alias.Spec.Weight}
	}
	return scale{kind: "FunctionAlias", object: alias, weights: now, with: func(next weights) client.Object {
		changed := alias.DeepCopy()
		changed.Spec = fissionv1.FunctionAliasSpec{FunctionName: alias.Spec.FunctionName, Version: spec.OldFunction}
		switch {
		case next.old == 0:
			changed.Spec.Version = spec.NewFunction
		case next.new > 0:
			changed.Spec.SecondaryVersion, changed.Spec.Weight = spec.NewFunction, &next.old
		}
		return changed
	}}, nil
}

// rivals reports whether two rollouts would move the same weights.
func (r *reconciler) rivals(a, b *fissionv1.CanaryConfig) bool {
	alias := r.referenceOf(a).Alias
	sameAlias := alias != "" && alias == r.referenceOf(b).Alias
	return sameAlias || a.Spec.Trigger == b.Spec.Trigger
}

// referenceOf returns what a rollout's trigger names, or nothing if there is no such trigger.
func (r *reconciler) referenceOf(c *fissionv1.CanaryConfig) routing.Reference {
	if route, exists := r.triggers.Get(c.Namespace, c.Spec.Trigger); exists {
		return routing.ReferenceOf(route.Spec.FunctionReference)
	}
	return routing.Reference{}
}
