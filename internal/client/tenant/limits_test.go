package tenant

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

func TestLimitsHasEveryLimitOfAPlan(t *testing.T) {
	var got, want []string
	for _, limit := range Limits(membership.PlanOf(nil), nil) {
		got = append(got, limit.Name)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[lodgev1.Limits]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		want = append(want, name)
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLimitsOfResources(t *testing.T) {
	plan := membership.PlanOf(&lodgev1.TenantPlan{Spec: lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{
		Max:   corev1.ResourceList{"cpu": resource.MustParse("1.5")},
		Total: corev1.ResourceList{"requests.memory": resource.MustParse("1Ki"), "count/packages.fission.io": resource.MustParse("50")},
	}}})
	limits := Limits(plan, Use{"resources.total.requests.memory": 0})
	want := []manage.Limit{
		{Name: "resources.max.cpu", Title: "CPU millicores for one container", Allowed: new(int64(1500))},
		{Name: "resources.total.count/packages.fission.io", Title: "Stored packages in all", Allowed: new(int64(50))},
		{Name: "resources.total.requests.memory", Title: "Memory reserved in all", Unit: "bytes", Allowed: new(int64(1024)), Used: new(int64(0))},
	}
	if diff := cmp.Diff(want, limits[len(limits)-len(want):]); diff != "" {
		t.Error(diff)
	}
}

func TestMeasureDropsWhatAFailedMeterSays(t *testing.T) {
	use, errs := Measure(t.Context(),
		func(context.Context) (Use, error) { return Use{Routes: 2}, nil },
		func(context.Context) (Use, error) { return Use{Pods: 0}, errors.New("away") })
	if diff := cmp.Diff(Use{Routes: 2}, use); diff != "" || len(errs) != 1 {
		t.Errorf("errors %v, use %s", errs, diff)
	}
}
