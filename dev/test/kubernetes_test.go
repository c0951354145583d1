package test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"lodge.dev/lodge/test/framework"
)

func TestVersion(t *testing.T) {
	t.Parallel()
	version, err := framework.Shared(t).Clientset.Discovery().ServerVersion()
	framework.Must(t, err)
	if !regexp.MustCompile(`^v1\.` + version.Minor + `\.\d+$`).MatchString(version.GitVersion) {
		t.Errorf("version is %+v, want a release of Kubernetes", version)
	}
}

func TestDeploymentEndsWithItsFunction(t *testing.T) {
	c, ns := setUp(t)
	owner := framework.Function(ns, "owner", "binary")
	c.Create(t, owner)
	labels := map[string]string{"app": "web"}
	deployment := &appsv1.Deployment{ObjectMeta: framework.Meta(ns, "web"), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(2)),
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       newPod(ns, corev1.RestartPolicyAlways, shell("main", "exec sleep 900")).Spec,
		},
	}}
	framework.Must(t, controllerutil.SetControllerReference(owner, deployment, c.Client.Scheme()))
	c.Create(t, deployment)
	framework.Await(t, c, deployment, func(d *appsv1.Deployment) error {
		if d.Status.AvailableReplicas != 2 {
			return fmt.Errorf("%d replicas are available, want 2", d.Status.AvailableReplicas)
		}
		return nil
	})
	pods := c.Pods(t, ns, labels)

	c.Delete(t, owner)
	for _, obj := range []client.Object{deployment, &pods[0], &pods[1]} {
		c.AwaitGone(t, obj)
	}
}

func TestNamespaceDeletion(t *testing.T) {
	c, ns := setUp(t)
	processes := newWitness(t)
	c.Create(t, framework.Function(ns, "hello", "binary"), newPod(ns, corev1.RestartPolicyAlways, shell("main", processes.script()+"wait")))
	processes.await(t, true)

	namespace := &corev1.Namespace{ObjectMeta: framework.Meta("", ns)}
	c.Delete(t, namespace)
	c.AwaitGone(t, namespace)
	processes.await(t, false)
}

func TestAdmission(t *testing.T) {
	one := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}
	tests := map[string]struct {
		labels map[string]string
		limit  client.Object
		want   string
	}{
		"pod security": {labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}, want: "violates PodSecurity"},
		"quota": {
			limit: &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}}},
			want:  "exceeded quota",
		},
		"limit range": {
			limit: &corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Max: one}}}},
			want:  "maximum cpu usage",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			ns := c.Namespace(t, func(ns *corev1.Namespace) { ns.Labels = tt.labels })
			if tt.limit != nil {
				tt.limit.SetNamespace(ns)
				tt.limit.SetName("limit")
				c.Create(t, tt.limit)
			}
			framework.Eventually(t, func() error {
				pod := newPod(ns, corev1.RestartPolicyNever, shell("main", "true"))
				pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2")}
				if got := fmt.Sprint(c.Client.Create(t.Context(), pod, client.DryRunAll)); !strings.Contains(got, tt.want) {
					return fmt.Errorf("create gives %s, want %q", got, tt.want)
				}
				return nil
			})
		})
	}
}
