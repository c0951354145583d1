package revision

import (
	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
)

// lostCode returns the problem of a revision whose archive has gone from storage,
// so that its Function says so before a pod has tried to load it.
func (r *Resolver) lostCode(rev *Revision) *problem.Problem {
	pkg, ok := r.Packages.Get(rev.pkg.Namespace, rev.pkg.Name)
	switch {
	case !ok || !code.Lost(pkg, rev.archive):
		return nil
	case pkg.Status.BuildStatus == fissionv1.BuildFailed:
		return broken(lodgev1.ReasonPackageNotReady, "Package %q has lost its code: %s", pkg.Name, code.Loss(rev.archive))
	default:
		return unavailable(lodgev1.ReasonPackageNotReady, "Package %q has lost its code, and is to be built again: %s", pkg.Name, code.Loss(rev.archive))
	}
}
