package deploy

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Manifests returns the objects of a dry run as they belong in Git: without status or what the API server adds.
func Manifests(scheme *runtime.Scheme, changes []Change) ([]*unstructured.Unstructured, error) {
	var manifests []*unstructured.Unstructured
	for _, change := range changes {
		if change.Outcome == Deleted {
			continue
		}
		if pkg, ok := change.Object.(*fissionv1.Package); ok && unstored(pkg) {
			return nil, refusef("the code is more than the %d KiB that a manifest can hold; deploy it once, and the manifest will name the stored archive",
				fissionv1.MaxLiteralBytes>>10)
		}
		// A new cluster would take a deployment beside a source for its result.
		if pkg, ok := change.Object.(*fissionv1.Package); ok && pkg.Spec.Source.Type != "" {
			pkg.Spec.Deployment = fissionv1.Archive{}
		}
		gvk, err := apiutil.GVKForObject(change.Object, scheme)
		if err != nil {
			return nil, err
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(change.Object)
		if err != nil {
			return nil, err
		}
		dropNulls(fields)

		manifest := &unstructured.Unstructured{Object: map[string]any{"spec": fields["spec"]}}
		manifest.SetGroupVersionKind(gvk)
		manifest.SetNamespace(change.Object.GetNamespace())
		manifest.SetName(change.Object.GetName())
		manifest.SetLabels(change.Object.GetLabels())
		annotations := maps.Clone(change.Object.GetAnnotations())
		for _, passing := range []string{corev1.LastAppliedConfigAnnotation, lodgev1.AnnotationUpload, lodgev1.AnnotationAwaitsCode,
			annotationPackage, annotationAttempt, annotationFirst, annotationOrigin} {
			delete(annotations, passing)
		}
		if len(annotations) > 0 {
			manifest.SetAnnotations(annotations)
		}
		manifests = append(manifests, manifest)
	}
	return manifests, nil
}

func unstored(pkg *fissionv1.Package) bool {
	return slices.ContainsFunc([]fissionv1.Archive{pkg.Spec.Source, pkg.Spec.Deployment}, func(archive fissionv1.Archive) bool {
		return archive.Type == fissionv1.ArchiveURL && archive.URL == ""
	})
}

func dropNulls(fields map[string]any) {
	for key, value := range fields {
		if value == nil {
			delete(fields, key)
		} else if nested, ok := value.(map[string]any); ok {
			dropNulls(nested)
		}
	}
}
