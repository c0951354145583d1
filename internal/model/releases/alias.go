package releases

import (
	"net/http"
	"slices"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Resolve returns the versions that an alias stands for, among its function's own from [Of].
// Secondary is nil if the alias names none. With a problem, one of the two may still be known.
func Resolve(alias *fissionv1.FunctionAlias, own []*fissionv1.FunctionVersion) (primary, secondary *fissionv1.FunctionVersion, p *problem.Problem) {
	spec := &alias.Spec
	for _, v := range own {
		sameCode := spec.PackageDigest != "" && strings.EqualFold(v.Spec.PackageDigest, spec.PackageDigest)
		if v.Name == spec.Version || sameCode {
			primary = v
		}
	}
	secondary = Find(own, spec.SecondaryVersion)
	switch {
	case primary == nil && spec.Version == "":
		p = problem.New(http.StatusNotFound, lodgev1.ReasonDigestUnmatched, "no version of Function %q has the code %s", spec.FunctionName, spec.PackageDigest)
	case primary == nil:
		p = NotFound(spec.FunctionName, spec.Version)
	case secondary == nil && spec.SecondaryVersion != "":
		p = NotFound(spec.FunctionName, spec.SecondaryVersion)
	}
	return primary, secondary, p
}

// Find returns the version of that name, or nil.
func Find(versions []*fissionv1.FunctionVersion, name string) *fissionv1.FunctionVersion {
	if i := slices.IndexFunc(versions, func(v *fissionv1.FunctionVersion) bool { return v.Name == name }); i >= 0 {
		return versions[i]
	}
	return nil
}

// NotFound is the problem of whatever names a version that its function does not have.
func NotFound(function, version string) *problem.Problem {
	return problem.New(http.StatusNotFound, lodgev1.ReasonVersionNotFound, "Function %q has no version %q", function, version)
}
