package pool

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/protocol/lease"
)

func TestFits(t *testing.T) {
	var plain, mounted, own fissionv1.Function
	mounted.Spec.Secrets = []fissionv1.Reference{{Name: "db", MountPath: "db"}}
	own.Annotations = map[string]string{lodgev1.AnnotationOwnPod: "true"}
	madeFor := func(function types.UID, id string) fleet.Pod { return fleet.Pod{MadeFor: function, Template: id} }
	tests := map[string]struct {
		fn   *fissionv1.Function
		pod  fleet.Pod
		want bool
	}{
		"an old fetcher loads a plain function":       {&plain, fleet.Pod{Template: "spares", Adopted: true, Outdated: true}, true},
		"an old fetcher would ignore a mountPath":     {&mounted, fleet.Pod{Template: "spares", Adopted: true, Outdated: true}, false},
		"the last leader's new fetcher would not":     {&mounted, fleet.Pod{Template: "spares", Adopted: true}, true},
		"an install's old image gets to say so":       {&mounted, fleet.Pod{Template: "spares", Outdated: true}, true},
		"a function with own pods takes no spare":     {&own, fleet.Pod{Template: "spares"}, false},
		"it takes the pod that was made for it":       {&own, madeFor("fn", "id"), true},
		"but not one with the last revision's values": {&own, madeFor("fn", "older"), false},
		"and nobody else takes that":                  {&plain, madeFor("other", "spares"), false},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			tt.pod.Role, tt.pod.Phase = lodgev1.RolePool, fleet.Spare
			rev := &revision.Revision{ID: "id", Template: "spares", Function: tt.fn, Environment: &fissionv1.Environment{}}
			if got := fits(tt.pod, supply.Want{Function: lease.Function{UID: "fn"}, Revision: rev}); got != tt.want {
				t.Errorf("fits() = %t, want %t", got, tt.want)
			}
		})
	}
}
