//go:build e2e

package upgrade_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/deploy"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/test/framework"
)

// kept is what an upgrade must leave as it is in one object.
type kept struct {
	UID        types.UID
	Generation int64
	Spec       any
	Ready      metav1.ConditionStatus
	// Of a Function.
	Revision, Code string
	// Of a Package.
	Artifact *fissionv1.Artifact
	BuildLog string
}

// snapshot has objects by "Kind namespace/name".
type snapshot map[string]kept

func (l lodge) list(t *testing.T, apiVersion, kind string) []unstructured.Unstructured {
	var list unstructured.UnstructuredList
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind + "List")
	framework.Must(t, l.Client.List(t.Context(), &list))
	return list.Items
}

func nameOf(obj *unstructured.Unstructured) string {
	return obj.GetKind() + " " + client.ObjectKeyFromObject(obj).String()
}

// snapshot waits until every object of Lodge's kinds has a verdict. It adds the one
// pod that outlasts a restart of lodge-dev, which is a Deployment's.
func (l lodge) snapshot(t *testing.T) (objects snapshot) {
	framework.Eventually(t, func() error {
		objects = snapshot{}
		for _, crd := range l.list(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition") {
			group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
			kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
			stored := l.list(t, group+"/v1", kind)
			if len(stored) == 0 && l.programs == releaseFolder() {
				t.Fatalf("the test stores no %s", kind)
			}
			for _, obj := range stored {
				if obj.GetNamespace() == corev1.NamespaceDefault {
					continue
				}
				var err error
				if objects[nameOf(&obj)], err = l.keptOf(&obj); err != nil {
					return fmt.Errorf("%s: %w", nameOf(&obj), err)
				}
			}
		}
		return nil
	})
	for _, pod := range l.Pods(t, cliTenant, map[string]string{fissionv1.LabelFunctionName: "steady"}) {
		objects["Pod "+client.ObjectKeyFromObject(&pod).String()] = kept{UID: pod.UID}
	}
	return objects
}

// keptOf fails for an object with a field that today's Go types lack.
func (l lodge) keptOf(obj *unstructured.Unstructured) (kept, error) {
	typed, err := l.Client.Scheme().New(obj.GroupVersionKind())
	if err != nil {
		return kept{}, err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(obj.Object, typed, true); err != nil {
		return kept{}, err
	}
	k := kept{UID: obj.GetUID(), Generation: obj.GetGeneration(), Spec: obj.Object["spec"]}
	switch typed := typed.(type) {
	case *lodgev1.TenantPlan:
		return k, nil
	case *fissionv1.Function:
		k.Revision, k.Code = typed.Status.Revision, typed.Status.Code
	case *fissionv1.Package:
		k.Artifact, k.BuildLog = typed.Status.Artifact, typed.Status.BuildLog
	}
	ready := meta.FindStatusCondition(typed.(status.Object).Observation().Conditions, lodgev1.ConditionReady)
	if ready == nil || ready.Status == metav1.ConditionUnknown || ready.ObservedGeneration != k.Generation {
		return k, fmt.Errorf("has no verdict: %+v", ready)
	}
	k.Ready = ready.Status
	return k, nil
}

func (l lodge) awaitSnapshot(t *testing.T, want snapshot) {
	t.Helper()
	framework.Eventually(t, func() error { return differs(want, l.snapshot(t)) })
}

// checkVariety keeps the comparison from passing for lack of anything to compare.
func checkVariety(t *testing.T, stored snapshot) {
	has := func(name string, path ...string) bool {
		spec, _ := stored["Package "+cliTenant+"/"+name].Spec.(map[string]any)
		value, _, _ := unstructured.NestedString(spec, path...)
		return value != ""
	}
	pods := 0
	for name := range stored {
		if strings.HasPrefix(name, "Pod ") {
			pods++
		}
	}
	for what, found := range map[string]bool{
		"inline archive":   has("inline", "deployment", "literal"),
		"uploaded archive": has("uploaded", "deployment", "url"),
		"built archive":    stored["Package "+cliTenant+"/built"].Artifact != nil,
		"revision":         stored["Function "+cliTenant+"/built"].Revision != "",
		"warm pod":         pods == 1,
	} {
		if !found {
			t.Fatalf("the release stored no %s: %.200v", what, stored)
		}
	}
}

func decode(t *testing.T, manifests []byte) []*unstructured.Unstructured {
	objects, err := install.Decode(manifests)
	framework.Must(t, err)
	return objects
}

// checkManifests finds a kind, a right or a policy that is still the release's, or that today's manifests no longer have.
func (l lodge) checkManifests(t *testing.T) {
	shipped := map[string]*unstructured.Unstructured{}
	for _, obj := range decode(t, deploy.Install()) {
		shipped[nameOf(obj)] = obj
	}
	const rbac, admission = "rbac.authorization.k8s.io/v1", "admissionregistration.k8s.io/v1"
	for _, part := range []struct {
		apiVersion, kind string
		path             []string
	}{
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", []string{"spec", "versions"}},
		{rbac, "ClusterRole", []string{"rules"}},
		{rbac, "Role", []string{"rules"}},
		{rbac, "ClusterRoleBinding", []string{"roleRef"}},
		{rbac, "RoleBinding", []string{"roleRef"}},
		{admission, "ValidatingAdmissionPolicy", []string{"spec", "validations"}},
		{admission, "ValidatingAdmissionPolicyBinding", []string{"spec", "policyName"}},
	} {
		want, got := map[string]any{}, map[string]any{}
		for name, obj := range shipped {
			if obj.GetKind() == part.kind {
				want[name] = field(t, obj, part.path)
			}
		}
		for _, obj := range l.list(t, part.apiVersion, part.kind) {
			if slices.ContainsFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == install.FieldOwner }) {
				got[nameOf(&obj)] = field(t, &obj, part.path)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-manifests +cluster:\n%s", diff)
		}
	}
}

// field returns JSON, in which numbers have one type.
func field(t *testing.T, obj *unstructured.Unstructured, path []string) string {
	value, _, err := unstructured.NestedFieldNoCopy(obj.Object, path...)
	framework.Must(t, err)
	text, err := json.MarshalIndent(value, "", " ")
	framework.Must(t, err)
	return string(text)
}
