package releases

import (
	"slices"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/code"
)

// AsBuilt returns all, in which fn's newest version has the digest of the code that it runs, for [Current].
// Fission's CLI publishes a source and gives the digest of that. Building says that its code is not known yet.
func AsBuilt(fn *fissionv1.Function, all []*fissionv1.FunctionVersion, packages func(namespace, name string) (*fissionv1.Package, bool)) (
	versions []*fissionv1.FunctionVersion, building bool,
) {
	own := Of(fn, all)
	if len(own) == 0 {
		return all, false
	}
	newest := own[len(own)-1]
	pkg, exists := packages(newest.Namespace, newest.Spec.Snapshot.Package.PackageRef.Name)
	if !exists || newest.Spec.PackageDigest != Digest(code.Digest(pkg.Spec.Source)) {
		return all, false
	}
	archive, runnable := code.Runnable(pkg)
	if !runnable {
		return all, pkg.Status.BuildStatus != fissionv1.BuildFailed
	}
	built := *newest
	built.Spec.PackageDigest = Digest(code.Digest(archive))
	versions = slices.Clone(all)
	versions[slices.Index(all, newest)] = &built
	return versions, false
}
