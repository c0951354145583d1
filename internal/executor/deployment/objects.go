// Package deployment gives a newdeploy or container Function its Deployment and
// its HPA. There is no Service: routers call the pods directly.
package deployment

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/model/releases"
)

// Name is that of a Function's Deployment and HPA. The UID keeps a namesake's apart.
func Name(function string, uid types.UID) string {
	return fmt.Sprintf("fn-%.36s-%.8s", function, uid)
}

func meta(fn *fissionv1.Function) metav1.ObjectMeta {
	owner := metav1.OwnerReference{APIVersion: fissionv1.GroupVersion().String(), Kind: "Function", Name: fn.Name, UID: fn.UID, Controller: new(true)}
	if version := releases.VersionOf(fn); version != nil {
		owner = *version
	}
	return metav1.ObjectMeta{
		Namespace: fn.Namespace,
		Name:      Name(fn.Name, fn.UID),
		Labels: map[string]string{
			lodgev1.LabelRole:                lodgev1.RoleDeployment,
			fissionv1.LabelFunctionName:      fn.Name,
			fissionv1.LabelFunctionNamespace: fn.Namespace,
			fissionv1.LabelFunctionUID:       string(fn.UID),
		},
		OwnerReferences: []metav1.OwnerReference{owner},
	}
}

func newDeployment(fn *fissionv1.Function, template *corev1.PodTemplateSpec, replicas int) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: meta(fn),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(replicas)),
			// The selector can never change, so it says nothing of the executor type.
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{
				lodgev1.LabelRole:          lodgev1.RoleDeployment,
				fissionv1.LabelFunctionUID: string(fn.UID),
			}},
			Template: *template,
			// New pods all start at once, so that a change is live in one pod's start-up time.
			Strategy: appsv1.DeploymentStrategy{
				Type: appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{
					MaxSurge:       new(intstr.FromString("100%")),
					MaxUnavailable: new(intstr.FromInt32(0)),
				},
			},
			RevisionHistoryLimit: new(int32(0)),
		},
	}
}

// newAutoscaler returns nil when the range leaves an HPA nothing to decide.
func newAutoscaler(fn *fissionv1.Function, scale capacity.Scale) *autoscalingv2.HorizontalPodAutoscaler {
	if scale.Max <= scale.Min {
		return nil
	}
	strategy := &fn.Spec.InvokeStrategy.ExecutionStrategy
	var metrics []autoscalingv2.MetricSpec
	if percent := strategy.TargetCPUPercent; percent > 0 && percent < 100 {
		metrics = append(metrics, autoscalingv2.MetricSpec{
			Type: autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{
				Name:   corev1.ResourceCPU,
				Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(percent))},
			},
		})
	}
	hpa := &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: meta(fn),
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: Name(fn.Name, fn.UID)},
			MinReplicas:    new(int32(max(scale.Min, 1))),
			MaxReplicas:    int32(scale.Max),
			Metrics:        slices.Concat(metrics, strategy.Metrics),
			Behavior:       strategy.Behavior,
		},
	}
	return hpa.DeepCopy() // the Function's metrics are the cache's
}
