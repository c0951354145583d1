package deploy

import (
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestOnlyFissionsImagesRefuseAnApp(t *testing.T) {
	for _, tt := range []struct {
		image, follows string
		refused        bool
	}{
		{"ghcr.io/fission/node-env", "", true},
		{"ghcr.io/fission/node-env", "node", false},
		{"lodge/node-env:1", "", false},
		{"mine/node:1", "", false},
	} {
		d := &deployment{tenant: &lodgev1.Tenant{}}
		d.tenant.Status.Runtimes = map[string]lodgev1.RuntimeImages{"node": {Image: "lodge/node-env:1", Native: true}}
		d.env.Spec.Runtime.Image = tt.image
		annotate(&d.env, lodgev1.AnnotationRuntime, tt.follows)
		err := d.requireNative("a web app", "node")
		if refused := err != nil && strings.Contains(err.Error(), "lodge.dev/runtime=node"); refused != tt.refused {
			t.Errorf("%+v: %v", tt, err)
		}
	}
}
