package routing

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/releases"
)

// FullWeight is an alias's weight when its primary version gets every call.
const FullWeight = 100

// Reference names a function and, at most, one of its aliases and versions.
type Reference struct{ Function, Alias, Version string }

// ReferenceOf returns what a functionref of type name stands for.
func ReferenceOf(ref fissionv1.FunctionReference) Reference {
	return Reference{Function: ref.Name, Alias: ref.Alias, Version: ref.Version}
}

// ParseReference reads NAME, NAME:ALIAS or NAME:VERSION. A version's name is the function's with -v and a number.
func ParseReference(text string) Reference {
	name, qualifier, _ := strings.Cut(text, ":")
	rest, named := strings.CutPrefix(qualifier, name)
	number, marked := strings.CutPrefix(rest, "-v")
	if named && marked && number != "" && strings.Trim(number, "0123456789") == "" {
		return Reference{Function: name, Version: qualifier}
	}
	return Reference{Function: name, Alias: qualifier}
}

// String spells the reference as a call by name does.
func (r Reference) String() string {
	if !r.Pinned() {
		return r.Function
	}
	return r.Function + ":" + cmp.Or(r.Alias, r.Version)
}

// Pinned reports whether a version answers, and not the Function itself.
func (r Reference) Pinned() bool { return r.Alias != "" || r.Version != "" }

// Shelf finds the objects of one namespace. It returns nil for a name that it lacks.
type Shelf interface {
	Version(name string) *fissionv1.FunctionVersion
	Alias(name string) *fissionv1.FunctionAlias
}

// Split is the versions that share a reference's calls. One without a share is not named.
type Split struct {
	Primary, Secondary string
	// Weight is the primary's share of FullWeight.
	Weight int
}

// SplitOf returns the versions of fn that a pinned reference stands for. All that have a share must exist.
func SplitOf(fn *fissionv1.Function, ref Reference, shelf Shelf) (Split, *problem.Problem) {
	split := Split{Primary: ref.Version, Weight: FullWeight}
	if ref.Alias != "" {
		alias := shelf.Alias(ref.Alias)
		if alias == nil || !ownsAlias(fn, alias) {
			return Split{}, refusal(lodgev1.ReasonAliasNotFound, "function %q has no alias %q", fn.Name, ref.Alias)
		}
		if split = splitBy(alias); split.Primary == "" && split.Weight > 0 {
			return Split{}, refusal(lodgev1.ReasonVersionNotFound, "no version of function %q has the code that alias %q names", fn.Name, ref.Alias)
		}
	}
	for _, name := range [...]string{split.Primary, split.Secondary} {
		if name != "" && !ownsVersion(fn, shelf.Version(name)) {
			return Split{}, versionNotFound(ref, name)
		}
	}
	return split, nil
}

func versionNotFound(ref Reference, version string) *problem.Problem {
	if ref.Alias != "" {
		return refusal(lodgev1.ReasonVersionNotFound, "function %q has no version %q, which alias %q names", ref.Function, version, ref.Alias)
	}
	return releases.NotFound(ref.Function, version)
}

func splitBy(alias *fissionv1.FunctionAlias) Split {
	spec := &alias.Spec
	primary := cmp.Or(spec.Version, alias.Status.ResolvedVersion)
	switch {
	case spec.Weight == nil, spec.SecondaryVersion == "", *spec.Weight >= FullWeight:
		return Split{Primary: primary, Weight: FullWeight}
	case *spec.Weight <= 0:
		return Split{Secondary: spec.SecondaryVersion}
	default:
		return Split{Primary: primary, Secondary: spec.SecondaryVersion, Weight: *spec.Weight}
	}
}

// pick maps a uniformly random number to a version.
func (s Split) pick(random uint64) string {
	if int(random%FullWeight) < s.Weight {
		return s.Primary
	}
	return s.Secondary
}

func ownsVersion(fn *fissionv1.Function, v *fissionv1.FunctionVersion) bool {
	return v != nil && v.Spec.FunctionName == fn.Name && v.Spec.FunctionUID == string(fn.UID)
}

// ownsAlias is false for an alias that a deleted namesake has left to the garbage collector.
func ownsAlias(fn *fissionv1.Function, alias *fissionv1.FunctionAlias) bool {
	namesake := func(owner metav1.OwnerReference) bool {
		return owner.Kind == "Function" && owner.Name == fn.Name && owner.UID != fn.UID
	}
	return alias.Spec.FunctionName == fn.Name && !slices.ContainsFunc(alias.OwnerReferences, namesake)
}
