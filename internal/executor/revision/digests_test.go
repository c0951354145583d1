package revision

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

func TestARememberedDigestFollowsItsInputs(t *testing.T) {
	var digests poolDigests
	env := &fissionv1.Environment{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "node", UID: "uid", ResourceVersion: "1"}}
	plan, seen := membership.PlanOf(nil), map[string]bool{}
	for _, change := range []func(){
		func() { env.Spec.Runtime.Image = "node:1" },
		func() { env.Spec.Runtime.Image = "node:2" },
		func() { env.Spec.TerminationGracePeriod, env.ResourceVersion = 7, "2" },
		func() {
			plan = membership.PlanOf(&lodgev1.TenantPlan{
				ObjectMeta: metav1.ObjectMeta{Name: "placed"}, Spec: lodgev1.TenantPlanSpec{NodeSelector: map[string]string{"pool": "b"}},
			})
		},
	} {
		change()
		want, _ := podspec.PoolDigest(env, plan)
		for range 2 {
			if got, err := digests.of(env, plan); got != want || err != nil || seen[got] {
				t.Fatalf("digest %q, %v; want %q, which is new", got, err, want)
			}
		}
		seen[want] = true
	}
}
