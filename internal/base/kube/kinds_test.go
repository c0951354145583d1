package kube

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

func TestKindsAreTheCRDs(t *testing.T) {
	const folder = "../../../charts/lodge/crds"
	scheme := Scheme()
	var listed []string
	for _, kind := range Kinds() {
		listed = append(listed, filepath.Join(folder, kind.Group+"_"+kind.Resource+".yaml"))
		if list, err := apiutil.GVKForObject(kind.List, scheme); list != kind.GroupVersion().WithKind(kind.Kind+"List") {
			t.Errorf("the list of %s is %s: %v", kind.Kind, list, err)
		}
	}
	slices.Sort(listed)
	shipped, _ := filepath.Glob(folder + "/*.yaml")
	if diff := cmp.Diff(shipped, listed); diff != "" {
		t.Errorf("kinds.go must list each CRD once (-shipped +listed):\n%s", diff)
	}
}
