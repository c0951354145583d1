package revision_test

import (
	"bytes"
	"testing"

	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/mesh"
)

// following returns plain objects whose Environment follows a runtime with this image.
func following(t *testing.T, image string) (*objects, *revision.Resolver) {
	t.Helper()
	o := &objects{}
	must(t, yaml.UnmarshalStrict([]byte(plainObjects), o))
	o.Environment.Annotations = map[string]string{lodgev1.AnnotationRuntime: "node"}
	return o, &revision.Resolver{
		Tenants: viewOf(t, &o.Tenant), Environments: viewOf(t, &o.Environment), Packages: viewOf(t, &o.Package),
		API: configs{}, Key: mesh.Key(bytes.Repeat([]byte("k"), 32)), Runtimes: map[string]lodgev1.RuntimeImages{"node": {Image: image, Native: true}},
	}
}

func TestAFormerImageKeepsItsID(t *testing.T) {
	o, before := following(t, "own/node-env:1")
	was, err := before.Resolve(t.Context(), &o.Function, membership.PlanOf(nil))
	must(t, err)
	_, after := following(t, "own/node-env:2")
	former, err := after.ResolveOn(t.Context(), &o.Function, membership.PlanOf(nil), was.Runtime)
	must(t, err)
	if former.ID != was.ID || !former.Former || !former.OwnPods() {
		t.Errorf("on its former image, %+v has become %+v", was, former)
	}

	strict := membership.PlanOf(&lodgev1.TenantPlan{Spec: lodgev1.TenantPlanSpec{AllowedImages: []string{"own/node-env:2"}}})
	forced, err := after.ResolveOn(t.Context(), &o.Function, strict, was.Runtime)
	must(t, err)
	if forced.Former || forced.Runtime.Image != "own/node-env:2" {
		t.Errorf("an image that the plan rules out is a way back: %+v", forced.Runtime)
	}
}

func TestDotnet8GetsTheZip(t *testing.T) {
	for image, want := range map[string]bool{"ghcr.io/fission/dotnet8-env:1.31.1": true, "ghcr.io/fission/node-env": false} {
		o, resolver := following(t, image)
		rev, err := resolver.Resolve(t.Context(), &o.Function, membership.PlanOf(nil))
		must(t, err)
		order, err := resolver.Order(t.Context(), rev)
		must(t, err)
		if order.KeepArchive != want {
			t.Errorf("%s: KeepArchive is %t, want %t", image, order.KeepArchive, want)
		}
	}
}
