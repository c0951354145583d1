package summary

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

func TestOfFunctions(t *testing.T) {
	function := func(name string, ready metav1.ConditionStatus, reason string) *fissionv1.Function {
		fn := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if ready != "" {
			status.Set(fn, lodgev1.ConditionReady, ready, reason, "")
		}
		return fn
	}
	tests := map[string]struct {
		functions []*fissionv1.Function
		want      lodgev1.TenantSummary
	}{
		"none": {},
		"idle, new and updating functions are not broken": {
			[]*fissionv1.Function{
				function("idle", metav1.ConditionTrue, lodgev1.ReasonNotLoadedYet), function("new", "", ""),
				function("updating", metav1.ConditionUnknown, lodgev1.ReasonUpdating),
			},
			lodgev1.TenantSummary{Functions: 3},
		},
		"a suspension breaks nothing": {
			[]*fissionv1.Function{function("a", metav1.ConditionFalse, lodgev1.ReasonSuspended)},
			lodgev1.TenantSummary{Functions: 1},
		},
		"a build that runs is no fault, and one that has failed is": {
			[]*fissionv1.Function{
				function("building", metav1.ConditionFalse, lodgev1.ReasonPackageNotReady),
				function("failed", metav1.ConditionFalse, lodgev1.ReasonPackageNotReady),
			},
			lodgev1.TenantSummary{Functions: 2, BrokenFunctions: 1, FirstBroken: "failed", FirstBrokenReason: lodgev1.ReasonPackageNotReady},
		},
		"the first goes by name": {
			[]*fissionv1.Function{
				function("b", metav1.ConditionFalse, lodgev1.ReasonCrashed), function("a", metav1.ConditionFalse, lodgev1.ReasonLoadFailed),
				function("c", metav1.ConditionFalse, lodgev1.ReasonCrashed),
			},
			lodgev1.TenantSummary{Functions: 3, BrokenFunctions: 3, FirstBroken: "a", FirstBrokenReason: lodgev1.ReasonLoadFailed},
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			got := ofFunctions(tt.functions, func(fn *fissionv1.Function) bool { return fn.Name == "building" })
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
