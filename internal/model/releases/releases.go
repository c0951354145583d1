// Package releases relates Functions to their versions. It is pure, and changes none of its arguments.
//
// A version has its own copy of the Package, so it keeps its code whatever becomes of the Function's.
package releases

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Name returns that of a function's version.
func Name(function string, sequence int64) string { return fmt.Sprintf("%s-v%d", function, sequence) }

// PackageName returns that of a version's own Package. It must be a DNS label, so a long one ends in a hash.
func PackageName(version string) string {
	if name := version + "-pkg"; len(name) <= validation.DNS1123LabelMaxLength {
		return name
	}
	return fmt.Sprintf("%.48s-%.5x-pkg", version, sha256.Sum256([]byte(version)))
}

// Digest spells the digest of some code as a version does.
func Digest(code string) string { return "sha256:" + code }

// StillServes is in the Ready condition's message of a Function for which a version stands in.
func StillServes(version string) string { return "version " + version + " still serves" }

// Automatic reports whether the executor publishes fn's versions.
func Automatic(fn *fissionv1.Function) bool {
	return fn.Spec.Versioning != nil && fn.Spec.Versioning.Mode != fissionv1.VersioningManual
}

// Of returns fn's versions among those of its namespace, oldest first. A deleted namesake's are not among them.
func Of(fn *fissionv1.Function, all []*fissionv1.FunctionVersion) (versions []*fissionv1.FunctionVersion) {
	for _, v := range all {
		if v.Spec.FunctionName == fn.Name && v.Spec.FunctionUID == string(fn.UID) {
			versions = append(versions, v)
		}
	}
	slices.SortFunc(versions, func(a, b *fissionv1.FunctionVersion) int { return cmp.Compare(a.Spec.Sequence, b.Spec.Sequence) })
	return versions
}

// Current returns the name of the version that fn is with this code: the newest if that
// matches, and otherwise the one that is to be published next.
func Current(fn *fissionv1.Function, code string, all []*fissionv1.FunctionVersion) (name string, published bool) {
	if own := Of(fn, all); len(own) > 0 && Matches(fn, code, own[len(own)-1]) {
		return own[len(own)-1].Name, true
	}
	return Name(fn.Name, NextSequence(fn, all)), false
}

// NextSequence also counts the versions of a deleted namesake, whose names may still be taken.
func NextSequence(fn *fissionv1.Function, all []*fissionv1.FunctionVersion) int64 {
	var highest int64
	for _, v := range all {
		if v.Spec.FunctionName == fn.Name {
			highest = max(highest, v.Spec.Sequence)
		}
	}
	return highest + 1
}

// Matches reports whether v is a snapshot of fn with this code, but for the settings that make no new version.
func Matches(fn *fissionv1.Function, code string, v *fissionv1.FunctionVersion) bool {
	return v.Spec.PackageDigest == Digest(code) && maps.Equal(Settings(fn), Settings(v)) &&
		equality.Semantic.DeepEqual(Essence(fn.Spec), Essence(v.Spec.Snapshot))
}

// Essence returns a spec without what makes no new version. It shares memory with its argument.
func Essence(spec fissionv1.FunctionSpec) fissionv1.FunctionSpec {
	spec.Versioning, spec.IdleTimeout, spec.RetainPods, spec.Package.PackageRef = nil, nil, 0, fissionv1.PackageReference{}
	return spec
}

// SettingKeys returns the keys of [Settings].
func SettingKeys() []string { return []string{lodgev1.AnnotationCommand, lodgev1.AnnotationOwnPod} }

// Settings returns the annotations that say how a Function runs. A version has them as its own.
func Settings(obj metav1.Object) map[string]string {
	settings := map[string]string{}
	for _, key := range SettingKeys() {
		if value, ok := obj.GetAnnotations()[key]; ok {
			settings[key] = value
		}
	}
	return settings
}

// Restored returns fn as it was at v, running the version's Package.
func Restored(fn *fissionv1.Function, v *fissionv1.FunctionVersion) *fissionv1.Function {
	restored := fn.DeepCopy()
	restored.Spec = *v.Spec.Snapshot.DeepCopy()
	restored.Spec.Versioning = fn.Spec.Versioning.DeepCopy()
	for _, key := range SettingKeys() {
		delete(restored.Annotations, key)
	}
	for key, value := range Settings(v) {
		metav1.SetMetaDataAnnotation(&restored.ObjectMeta, key, value)
	}
	return restored
}

// AsFunction returns what answers the calls to v by its name or an alias. It has the function's name
// and the version's UID, and so pods of its own. It has none while it is not called.
func AsFunction(v *fissionv1.FunctionVersion) *fissionv1.Function {
	fn := &fissionv1.Function{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: v.Namespace, Name: v.Spec.FunctionName, UID: v.UID,
			ResourceVersion: v.ResourceVersion, Generation: v.Generation, CreationTimestamp: v.CreationTimestamp,
			Labels: map[string]string{fissionv1.LabelFunctionVersion: LabelValue(v.Name)}, Annotations: Settings(v),
		},
		Spec:   *v.Spec.Snapshot.DeepCopy(),
		Status: *v.Status.DeepCopy(),
	}
	fn.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: fissionv1.GroupVersion().String(), Kind: "FunctionVersion", Name: v.Name, UID: v.UID, Controller: new(true),
	}}
	fn.Spec.Versioning, fn.Spec.RetainPods, fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale = nil, 0, 0
	return fn
}

// VersionOf returns the version that a Function from [AsFunction] stands for, and nil for any other.
func VersionOf(fn *fissionv1.Function) *metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(fn); owner != nil && owner.UID == fn.UID {
		return owner
	}
	return nil
}

// LabelValue shortens a version's name from the front, since it can be longer than a label's value.
func LabelValue(version string) string {
	const most = 63
	return strings.TrimLeft(version[max(len(version)-most, 0):], "-")
}
