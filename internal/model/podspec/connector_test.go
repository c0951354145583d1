package podspec_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

func TestConnectorFollowsThePlanAndTheImage(t *testing.T) {
	strict := &lodgev1.TenantPlan{Spec: lodgev1.TenantPlanSpec{RuntimeClassName: "gvisor", NodeSelector: map[string]string{"pool": "tenants"}}}
	strict.Spec.Resources.Max = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("100Mi")}
	connector, plan := podspec.Connector{Image: "lodge:1"}, membership.PlanOf(strict)
	pod := connector.Pod("acme", "connector-a", "token", plan)
	if *pod.Spec.RuntimeClassName != "gvisor" || pod.Spec.NodeSelector["pool"] != "tenants" || podspec.SizeOf(&pod.Spec).Oversized(plan) {
		t.Errorf("the pod escapes its plan: %+v", pod.Spec)
	}
	if !connector.Current(pod, "token", plan) {
		t.Error("a new pod is not current")
	}
	for change, current := range map[string]bool{
		"image": podspec.Connector{Image: "lodge:2"}.Current(pod, "token", plan),
		"plan":  connector.Current(pod, "token", membership.PlanOf(nil)),
		"token": connector.Current(pod, "other", plan),
	} {
		if current {
			t.Errorf("the pod stays with another %s", change)
		}
	}
}
