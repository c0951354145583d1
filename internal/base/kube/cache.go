package kube

import (
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
)

// CacheOptions configures cluster-wide watches. Namespaces and the custom kinds
// are seen whole; of any other kind, only objects with Lodge's label are.
//
// Cached objects are trimmed, so they are written back by patch, never by update.
func CacheOptions() cache.Options {
	own, err := labels.NewRequirement(lodgev1.LabelRole, selection.Exists, nil)
	utilruntime.Must(err)
	whole := map[client.Object]cache.ByObject{&corev1.Namespace{}: {Label: labels.Everything()}}
	for _, kind := range Kinds() {
		whole[kind.Object] = cache.ByObject{Label: labels.Everything()}
	}
	return cache.Options{
		Scheme:               Scheme(),
		DefaultLabelSelector: labels.NewSelector().Add(*own),
		DefaultTransform:     trim,
		ByObject:             whole,
		NewInformer:          newInformer,
	}
}

// trim drops what is large and of no use in a cache.
func trim(obj any) (any, error) {
	if o, ok := obj.(metav1.Object); ok {
		o.SetManagedFields(nil)
		delete(o.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
	if o, ok := obj.(interface{ Observation() *fissionv1.Observed }); ok {
		shareText(o.Observation().Conditions)
	}
	if pkg, ok := obj.(*fissionv1.Package); ok {
		code.Trim(pkg)
	}
	return obj, nil
}

// shareText keeps few copies of what thousands of objects say alike.
func shareText(conditions []metav1.Condition) {
	for i := range conditions {
		for _, text := range []*string{&conditions[i].Type, &conditions[i].Reason, &conditions[i].Message} {
			*text = unique.Make(*text).Value()
		}
	}
}
