package release

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/releases"
)

// draft is a version that is due. Pkg is its copy of the code, which a container function does not have.
type draft struct {
	version *fissionv1.FunctionVersion
	pkg     *fissionv1.Package
}

// due returns the version that fn, running found, should get now, or nil. All are its versions and its namesakes'.
func due(fn *fissionv1.Function, found references.Code, all []*fissionv1.FunctionVersion, now time.Time) *draft {
	digest := code.Digest(found.Archive)
	if !releases.Automatic(fn) || !settled(fn, found) {
		return nil
	}
	if _, published := releases.Current(fn, digest, all); published {
		return nil
	}
	return newDraft(fn, found, releases.NextSequence(fn, all), now)
}

// settled reports whether the spec and the code belong together, and have loaded where the Function asks for that proof.
func settled(fn *fissionv1.Function, found references.Code) bool {
	digest := code.Digest(found.Archive)
	if pkg := found.Package; pkg != nil {
		// While a build runs, or after one has failed, the runnable code is an earlier source's.
		built := pkg.Status.ObservedGeneration == pkg.Generation && pkg.Status.BuildStatus == fissionv1.BuildSucceeded
		if !built || code.Lost(pkg, found.Archive) || fn.Annotations[lodgev1.AnnotationAwaitsCode] == digest {
			return false
		}
	}
	if !preloads(fn) {
		return true
	}
	loaded := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionLoaded)
	return loaded != nil && loaded.Status == metav1.ConditionTrue && loaded.ObservedGeneration == fn.Generation && fn.Status.Code == digest
}

func preloads(fn *fissionv1.Function) bool {
	return fn.Annotations[lodgev1.AnnotationPreload] == "true"
}

func newDraft(fn *fissionv1.Function, found references.Code, sequence int64, now time.Time) *draft {
	child := func(name string, annotations map[string]string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: fn.Namespace, Name: name, Annotations: annotations, OwnerReferences: ownedBy("Function", fn),
			Labels: map[string]string{fissionv1.LabelVersionFunction: fn.Name, fissionv1.LabelVersionFunctionUID: string(fn.UID)},
		}
	}
	v := &fissionv1.FunctionVersion{
		ObjectMeta: child(releases.Name(fn.Name, sequence), releases.Settings(fn)),
		Spec: fissionv1.FunctionVersionSpec{
			FunctionName: fn.Name, FunctionUID: string(fn.UID), FunctionGeneration: fn.Generation, Sequence: sequence,
			Snapshot: *fn.Spec.DeepCopy(), PackageDigest: releases.Digest(code.Digest(found.Archive)), PublishedAt: metav1.NewTime(now),
		},
	}
	v.Spec.Snapshot.Versioning = nil
	if found.Package == nil {
		return &draft{version: v}
	}
	pkg := &fissionv1.Package{
		ObjectMeta: child(releases.PackageName(v.Name), map[string]string{lodgev1.AnnotationVersion: v.Name}),
		Spec:       fissionv1.PackageSpec{Environment: fn.Spec.Environment, Deployment: found.Archive},
	}
	pkg.Labels[lodgev1.LabelRole] = lodgev1.RoleVersion
	if built := found.Package.Status.Artifact; built != nil && built.URL == found.Archive.URL {
		pkg.Annotations[lodgev1.AnnotationBuiltFrom] = built.Inputs
	}
	v.Annotations[fissionv1.AnnotationSourcePackage] = found.Package.Name
	v.Spec.Snapshot.Package.PackageRef.Name = pkg.Name
	v.Spec.EnvObservedGeneration, v.Spec.EnvRuntimeImage = found.Environment.Generation, found.Environment.Spec.Runtime.Image
	return &draft{version: v, pkg: pkg}
}

func ownedBy(kind string, owner metav1.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: fissionv1.GroupVersion().String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true),
	}}
}

// isCopy reports whether the executor has made pkg for a version.
func isCopy(pkg *fissionv1.Package) bool { return pkg.Labels[lodgev1.LabelRole] == lodgev1.RoleVersion }

// sameCode reports whether two Packages run the same archive from the same place.
func sameCode(a, b *fissionv1.Package) bool {
	return code.Digest(a.Spec.Deployment) == code.Digest(b.Spec.Deployment) && a.Spec.Deployment.URL == b.Spec.Deployment.URL
}
