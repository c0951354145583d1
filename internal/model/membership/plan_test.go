package membership

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestNoPlanIsWithoutLimits(t *testing.T) {
	for field, value := range reflect.ValueOf(PlanOf(nil)).Fields() {
		if value.CanInt() && value.Int() <= 0 {
			t.Errorf("built-in %s = %d", field.Name, value.Int())
		}
	}
}

func TestPlanOf(t *testing.T) {
	got := PlanOf(&lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: "free"}, Spec: lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{
		Spares: new(int32(0)), CallsPerSecond: new(int32(7)), StoredBytes: new(resource.MustParse("1Mi")), TimeoutSeconds: new(int32(9)),
	}}})
	want := PlanOf(nil)
	want.Name, want.Spec = "free", got.Spec
	want.Spares, want.CallsPerSecond, want.Burst, want.StoredBytes, want.Timeout = 0, 7, 7, 1<<20, 9*time.Second
	if got != want {
		t.Errorf("PlanOf() = %+v, want %+v", got, want)
	}
}

func TestWithinLimit(t *testing.T) {
	at := func(name string, second int64) *metav1.ObjectMeta {
		return &metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.Unix(second, 0)}
	}
	siblings := []*metav1.ObjectMeta{at("a", 9), at("c", 5), at("b", 5), at("z", 1)}
	for limit, want := range [][]string{nil, {"z"}, {"b", "z"}, {"c", "b", "z"}, {"a", "c", "b", "z"}} {
		var got []string
		for _, obj := range siblings {
			if WithinLimit(obj, siblings, limit) {
				got = append(got, obj.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("limit %d admits %v, want %v", limit, got, want)
		}
	}
}
