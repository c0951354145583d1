package fleet

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// Tokens and seals are derived, not stored, so every executor knows them. Each is
// bound to one pod's name or one function's revision, and is worthless elsewhere.

func (k Keys) poolToken(pod client.ObjectKey) string {
	return k.Token("pool token", pod.Namespace, pod.Name)
}

func (k Keys) poolSeal(pod client.ObjectKey) string {
	return k.Token("pool seal", pod.Namespace, pod.Name)
}

func (k Keys) deploymentToken(a fetcherapi.Assignment) string {
	return k.Token("deployment token", a.FunctionUID, a.Revision)
}

func (k Keys) deploymentSeal(namespace string, a fetcherapi.Assignment) string {
	return k.Token("deployment seal", namespace, a.Function, a.FunctionUID, a.Revision)
}

// Seal makes a Deployment's template one whose pods the fleet will recognise.
func (k Keys) Seal(template *corev1.PodTemplateSpec, namespace string, a fetcherapi.Assignment) {
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, annotationRevision, a.Revision)
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, annotationSeal, k.deploymentSeal(namespace, a))
	if a.Version != "" {
		metav1.SetMetaDataLabel(&template.ObjectMeta, fissionv1.LabelFunctionVersion, a.Version)
	}
	podspec.SetToken(&template.Spec, k.deploymentToken(a))
}

// RevisionOf returns the revision that a template was sealed for.
func RevisionOf(template *corev1.PodTemplateSpec) string {
	return template.Annotations[annotationRevision]
}
