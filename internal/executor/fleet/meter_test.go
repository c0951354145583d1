package fleet

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestOnlyLodgesOwnContainersAreFree(t *testing.T) {
	for role, want := range map[string]int64{lodgev1.RolePool: 2, lodgev1.RoleDeployment: 2, lodgev1.RoleBuild: 1} {
		var pod corev1.Pod
		pod.Labels = map[string]string{lodgev1.LabelRole: role}
		for _, name := range []string{"fetch", "fetcher", "other"} {
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{
				Name: name, Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1")}},
			})
		}
		if got := memory(&pod); got != want {
			t.Errorf("a %s pod is charged for %d bytes, want %d", role, got, want)
		}
	}
}
