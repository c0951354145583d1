package kube

import (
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
// Cached objects are trimmed, so they are written back by patch, never by update. They
// have parts in common, also between tenants, so only a deep copy may be changed.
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
		DefaultTransform:     newTwins().trim,
		ByObject:             whole,
		NewInformer:          newInformer,
	}
}

// trim drops what is large and of no use in a cache, and shares what is left with other objects.
func (t *twins) trim(obj any) (any, error) {
	o, ok := obj.(metav1.Object)
	if !ok {
		return obj, nil
	}
	o.SetManagedFields(nil)
	o.SetAnnotations(without(o.GetAnnotations(), corev1.LastAppliedConfigAnnotation))
	switch o := obj.(type) {
	case *corev1.Pod:
		return obj, nil // it changes often and on a first call's path, and an idle tenant has none
	case *corev1.Namespace:
		o.Labels = without(o.Labels, corev1.LabelMetadataName)
	case *fissionv1.Package:
		code.Trim(o)
	}
	t.share(obj)
	return obj, nil
}

// without does not write to a map that lacks the key, since that one may be shared already.
func without(m map[string]string, key string) map[string]string {
	if _, has := m[key]; !has {
		return m
	}
	delete(m, key)
	return m
}
