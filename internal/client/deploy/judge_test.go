package deploy

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

func TestJudge(t *testing.T) {
	tests := map[string]struct {
		restart                       bool
		code, revision, ready, loaded string
		want                          stage
	}{
		"no status":                {want: unreported},
		"old code is live":         {false, "old", "r1", "True Live", "True Live", outdated},
		"old code has failed":      {false, "old", "r1", "False LoadFailed", "False LoadFailed", outdated},
		"nothing had to change":    {false, "new", "r1", "True Live", "True Live", live},
		"taking over":              {false, "new", "r2", "Unknown Updating", "Unknown Updating", underway},
		"no room yet":              {false, "new", "r2", "False Unschedulable", "Unknown Updating", underway},
		"the new code has failed":  {false, "new", "r2", "False LoadFailed", "False LoadFailed", failed},
		"a Secret is missing":      {false, "old", "r1", "False SecretNotFound", "Unknown SecretNotFound", doubtful},
		"the crash before restart": {true, "new", "r1", "False Crashed", "True Crashed", outdated},
		"restarted":                {true, "new", "r2", "True Live", "True Live", live},
		"crashed again":            {true, "new", "r2", "False Crashed", "True Crashed", doubtful},
		"loaded, but not ready":    {false, "new", "r2", "False CallsUnanswered", "True Live", doubtful},
	}
	for name, tt := range tests {
		fn := &fissionv1.Function{Status: fissionv1.FunctionStatus{Code: tt.code, Revision: tt.revision}}
		for conditionType, state := range map[string]string{lodgev1.ConditionReady: tt.ready, lodgev1.ConditionLoaded: tt.loaded} {
			if value, reason, ok := strings.Cut(state, " "); ok {
				status.Set(fn, conditionType, metav1.ConditionStatus(value), reason, "")
			}
		}
		if got := (expectation{code: "new", oldRevision: "r1", restart: tt.restart}).judge(fn); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}
