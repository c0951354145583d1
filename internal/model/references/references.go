// Package references follows what a Function refers to, and names the first
// reference that leads nowhere. It does no I/O, so the executor asks it about
// its caches and the doctor about its lists, and both give the same answer.
package references

import (
	"cmp"
	"net/http"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
)

// buildRetryAfter is how many seconds a caller should give a build that has not ended.
const buildRetryAfter = 5

// Objects finds what exists. A nil lookup stands for a kind that cannot be read; references to it are taken on trust.
type Objects struct {
	Environment func(namespace, name string) (*fissionv1.Environment, bool)
	Package     func(namespace, name string) (*fissionv1.Package, bool)
}

// Code is what a Function runs. It is empty for a container function, whose code is its image.
type Code struct {
	Environment *fissionv1.Environment
	Package     *fissionv1.Package
	// Archive is the Package's runnable code.
	Archive fissionv1.Archive
}

// Follow returns fn's code, or why it has none. Of its Secrets and ConfigMaps it checks
// only how they are named, since each has to be asked for by itself.
func Follow(fn *fissionv1.Function, objects Objects) (Code, *problem.Problem) {
	p := cmp.Or(foreign(fn), checkVariables(fn), checkFolders(fn, "secrets", fn.Spec.Secrets), checkFolders(fn, "configmaps", fn.Spec.ConfigMaps))
	if p != nil || fn.Spec.Executor() == fissionv1.ExecutorContainer {
		return Code{}, p
	}
	var (
		found Code
		ok    bool
	)
	if name := fn.Spec.Environment.Name; objects.Environment != nil {
		if found.Environment, ok = objects.Environment(fn.Namespace, name); !ok {
			return Code{}, broken(lodgev1.ReasonEnvironmentNotFound, "Environment %q does not exist", name)
		}
	}
	if name := fn.Spec.Package.PackageRef.Name; objects.Package != nil {
		if found.Package, ok = objects.Package(fn.Namespace, name); !ok {
			return Code{}, broken(lodgev1.ReasonPackageNotFound, "Package %q does not exist", name)
		}
		if found.Archive, ok = code.Runnable(found.Package); !ok {
			return Code{}, unbuilt(found.Package)
		}
	}
	return found, nil
}

// foreign returns the problem of a Function that refers outside its namespace.
func foreign(fn *fissionv1.Function) *problem.Problem {
	pkg := fn.Spec.Package.PackageRef
	for _, field := range []struct {
		name string
		refs []fissionv1.Reference
	}{
		{"environment", []fissionv1.Reference{fn.Spec.Environment}},
		{"package.packageref", []fissionv1.Reference{{Name: pkg.Name, Namespace: pkg.Namespace}}},
		{"secrets", fn.Spec.Secrets},
		{"configmaps", fn.Spec.ConfigMaps},
	} {
		for _, ref := range field.refs {
			if ref.Name != "" && !ref.Within(fn.Namespace) {
				return broken(lodgev1.ReasonForeignReference,
					"spec.%s refers to %q in another namespace; a Function can use only its own namespace's objects", field.name, ref.Name)
			}
		}
	}
	return nil
}

// unbuilt is the problem of a Package without runnable code. It is transient until the build has failed.
func unbuilt(pkg *fissionv1.Package) *problem.Problem {
	cause := "it has not been built yet"
	if ready := status.Ready(pkg); ready.ObservedGeneration == pkg.Generation && ready.Message != "" {
		cause = ready.Reason + ": " + ready.Message
	}
	p := broken(lodgev1.ReasonPackageNotReady, "Package %q has no runnable code: %s", pkg.Name, cause)
	if pkg.Status.BuildStatus != fissionv1.BuildFailed {
		p.Status, p.RetryAfter = http.StatusServiceUnavailable, buildRetryAfter
	}
	return p
}

func broken(reason, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusInternalServerError, reason, format, args...)
}
