package function

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/manage"
)

func TestState(t *testing.T) {
	for name, tt := range map[string]struct {
		status     metav1.ConditionStatus
		reason     string
		generation int64
		want       manage.Health
		remedy     bool
	}{
		"never called":             {metav1.ConditionTrue, lodgev1.ReasonNotLoadedYet, 2, manage.Ready, false},
		"updating":                 {metav1.ConditionUnknown, lodgev1.ReasonUpdating, 2, manage.Pending, false},
		"does not load":            {metav1.ConditionFalse, lodgev1.ReasonLoadFailed, 2, manage.Broken, true},
		"fault of an earlier spec": {metav1.ConditionFalse, lodgev1.ReasonLoadFailed, 1, manage.Pending, false},
		"success of an older spec": {metav1.ConditionTrue, lodgev1.ReasonLive, 1, manage.Pending, false},
		"suspended":                {metav1.ConditionFalse, lodgev1.ReasonSuspended, 2, manage.Suspended, true},
		"reason of a newer Lodge":  {metav1.ConditionFalse, "Novel", 2, manage.Broken, true},
	} {
		fn := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Generation: 2}}
		fn.Status.Conditions = []metav1.Condition{{Type: lodgev1.ConditionReady, Status: tt.status, Reason: tt.reason, ObservedGeneration: tt.generation}}
		if got := stateOf(fn); got.Health != tt.want || (got.Remedy != "") != tt.remedy {
			t.Errorf("%s: got %+v, want %s", name, got, tt.want)
		}
	}
}
