package watch

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
)

// target is what a trigger watches, and whom it tells.
type target struct {
	kind     string
	resource schema.GroupVersionResource
	selector string
	function string
}

func targetOf(obj *fissionv1.KubernetesWatchTrigger) (target, *problem.Problem) {
	spec := obj.Spec
	if spec.Namespace != "" && spec.Namespace != obj.Namespace {
		return target{}, problem.New(http.StatusForbidden, lodgev1.ReasonForeignReference,
			"a trigger can watch only its own namespace, %q, and not %q", obj.Namespace, spec.Namespace)
	}
	t := target{function: routing.ReferenceOf(spec.FunctionReference).String()}
	switch strings.ToLower(spec.Type) {
	case "pod":
		t.kind, t.resource = "Pod", corev1.SchemeGroupVersion.WithResource("pods")
	case "service":
		t.kind, t.resource = "Service", corev1.SchemeGroupVersion.WithResource("services")
	case "replicationcontroller":
		t.kind, t.resource = "ReplicationController", corev1.SchemeGroupVersion.WithResource("replicationcontrollers")
	case "job":
		t.kind, t.resource = "Job", batchv1.SchemeGroupVersion.WithResource("jobs")
	default:
		return target{}, invalid("type %q is not pod, service, replicationcontroller or job", spec.Type)
	}

	// Without Lodge's own pods: each call would start or keep one, whose changes would cause further calls.
	terms := []string{"!" + lodgev1.LabelRole}
	for _, key := range slices.Sorted(maps.Keys(spec.LabelSelector)) {
		term, err := labels.NewRequirement(key, selection.Equals, []string{spec.LabelSelector[key]})
		if err != nil {
			return target{}, invalid("labelselector: %v", err)
		}
		terms = append(terms, term.String())
	}
	t.selector = strings.Join(terms, ",")
	return t, nil
}

func invalid(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, lodgev1.ReasonInvalidWatch, format, args...)
}
