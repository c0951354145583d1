package backup

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/ticket"
)

var tenantsID = regexp.MustCompile(`^lodge_([a-z0-9-]+)_[0-9a-f]{32}$`)

// archiveOwner returns the tenant whose an id is, or "" for one of the operator's or Fission's.
func archiveOwner(id string) string {
	if match := tenantsID.FindStringSubmatch(id); match != nil {
		return match[1]
	}
	return ""
}

// rewriter turns one tenant's saved objects into those that are created. It is given them in the stream's order.
type rewriter struct {
	manifest Manifest
	tenant   string
	// alone is true if nothing outside the tenant may be written.
	alone bool
	// archives are the ids in the backup, and storageURL is the new storage's.
	archives   map[string]bool
	storageURL string

	// successors has each object that has been restored, by its old UID.
	successors map[types.UID]metav1.OwnerReference
	// generations has each Environment's old one.
	generations map[string]int64
}

// archiveID returns an archive's id after the restore. One that the tenant could only read becomes its own.
func (r *rewriter) archiveID(id string) string {
	if !r.alone || archiveOwner(id) == r.tenant {
		return id
	}
	return fmt.Sprintf("lodge_%s_%.16x", r.tenant, sha256.Sum256([]byte(id)))
}

// archiveURL changes as little as it can, since a URL without a checksum is an input of builds.
func (r *rewriter) archiveURL(address string) string {
	id, stored := ticket.ArchiveID(address, r.manifest.StorageURL)
	if !stored || !r.archives[id] {
		return address
	}
	if same, _ := ticket.ArchiveID(address, r.storageURL); same == r.archiveID(id) {
		return address
	}
	return ticket.ArchiveURL(r.storageURL, r.archiveID(id))
}

// object returns what is created, without owners, and the part of its status that nothing could work out again.
func (r *rewriter) object(saved *unstructured.Unstructured) (obj *unstructured.Unstructured, status map[string]any) {
	obj = saved.DeepCopy()
	labels, annotations := obj.GetLabels(), obj.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	if fn, ok := r.successors[types.UID(labels[fissionv1.LabelVersionFunctionUID])]; ok {
		labels[fissionv1.LabelVersionFunctionUID] = string(fn.UID)
	}
	text := func(field ...string) string {
		value, _, _ := unstructured.NestedString(obj.Object, field...)
		return value
	}
	// It fails only where the object has the wrong shape, which the API server then refuses.
	set := func(value any, field ...string) { _ = unstructured.SetNestedField(obj.Object, value, field...) }

	var kept []string
	switch obj.GetKind() {
	case "Environment":
		annotations[lodgev1.AnnotationRestored], r.generations[obj.GetName()] = r.manifest.ID, obj.GetGeneration()
	case "Package":
		kept = []string{"buildstatus", "buildlog", "buildInputs", "deployment", "artifact", "builder", "lastUpdateTimestamp"}
		for _, field := range urlFields() {
			if address := text(field...); address != "" {
				set(r.archiveURL(address), field...)
			}
		}
	case "Function":
		keepWayBack(obj)
		kept, annotations[lodgev1.AnnotationRestored] = []string{"version", "runtime"}, r.manifest.ID
		// Every revision is new here, so each would be loaded. The next deploy sets it again.
		delete(annotations, lodgev1.AnnotationPreload)
	case "FunctionVersion":
		keepWayBack(obj)
		kept = []string{"runtime"}
		if fn, ok := r.successors[types.UID(text("spec", "functionUID"))]; ok {
			set(string(fn.UID), "spec", "functionUID")
		}
		// The Environment starts again at generation 1, and has changed since the version only if it had before.
		if seen, _, _ := unstructured.NestedInt64(obj.Object, "spec", "envObservedGeneration"); seen != 0 {
			generation := int64(-1)
			if seen == r.generations[text("spec", "snapshot", "environment", "name")] {
				generation = 1
			}
			set(generation, "spec", "envObservedGeneration")
		}
	case "FunctionAlias":
		kept = []string{"resolvedVersion", "history"}
	case "CanaryConfig":
		kept = []string{"status", "weight"}
	}
	status = keptStatus(obj, kept)
	return anew(obj, labels, annotations), status
}

// keepWayBack puts into status.runtime the image on which a function is known to work. With it, the
// executor tries the install's image at the first call, and falls back as it did before.
func keepWayBack(obj *unstructured.Unstructured) {
	if previous, found, _ := unstructured.NestedMap(obj.Object, "status", "previousRuntime"); found {
		_ = unstructured.SetNestedMap(obj.Object, previous, "status", "runtime") // status is known to be a map
	}
}

func keptStatus(obj *unstructured.Unstructured, kept []string) map[string]any {
	status, _, _ := unstructured.NestedMap(obj.Object, "status")
	conditions, _ := status["conditions"].([]any)
	maps.DeleteFunc(status, func(field string, _ any) bool { return !slices.Contains(kept, field) })
	// An object has at most one of these verdicts: that its build has failed for good, or whether it may consume a queue.
	for _, item := range conditions {
		if condition, _ := item.(map[string]any); condition["type"] == lodgev1.ConditionBuilt || condition["type"] == lodgev1.ConditionConsented {
			condition["observedGeneration"], status["conditions"] = int64(1), []any{condition}
		}
	}
	return status
}

// anew leaves an object nothing of the cluster that it came from.
func anew(obj *unstructured.Unstructured, labels, annotations map[string]string) *unstructured.Unstructured {
	namespace, name := obj.GetNamespace(), obj.GetName()
	delete(obj.Object, "metadata")
	delete(obj.Object, "status")
	obj.SetNamespace(namespace)
	obj.SetName(name)
	obj.SetLabels(labels)
	obj.SetAnnotations(annotations)
	return obj
}

// owners returns the references to those owners that have been restored. Any other would have the object collected.
func (r *rewriter) owners(saved []metav1.OwnerReference) (owners []metav1.OwnerReference) {
	for _, old := range saved {
		if owner, ok := r.successors[old.UID]; ok {
			owner.Controller, owner.BlockOwnerDeletion = old.Controller, old.BlockOwnerDeletion
			owners = append(owners, owner)
		}
	}
	return owners
}

// namespaceKeys returns the labels or annotations that a Namespace gets, and the keys of those that it may not have.
// Others than Lodge's can open another namespace's policies, or lift pod security, so a tenant's restore sets none.
func namespaceKeys(saved map[string]string, alone bool) (kept map[string]string, dropped []string) {
	own := []string{
		fissionv1.LabelNamespaceManaged, fissionv1.LabelNamespaceEnabled, lodgev1.LabelCreatedBy, lodgev1.AnnotationSignUp, lodgev1.AnnotationPlan,
		lodgev1.AnnotationHosts, lodgev1.AnnotationHostClaims, lodgev1.Suspended, lodgev1.AnnotationSuspensionReason,
	}
	clusters := []string{corev1.LabelMetadataName, corev1.LastAppliedConfigAnnotation, lodgev1.AnnotationRestored, lodgev1.AnnotationRestoring}
	kept = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		switch {
		case slices.Contains(clusters, key), strings.HasPrefix(key, "openshift.io/sa.scc."):
		case alone && !slices.Contains(own, key):
			dropped = append(dropped, key)
		default:
			kept[key] = saved[key]
		}
	}
	return kept, dropped
}
