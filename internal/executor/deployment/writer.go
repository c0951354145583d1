package deployment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/utils/ptr"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/lease"
)

// annotationSource says what an HPA was made from. The API server fills in
// defaults, so comparing specs would find a change every time.
const annotationSource = "lodge.dev/source"

// Writer writes a Function's objects when they differ from what it should have.
// A write that loses a race is dropped, since the winner's event follows.
type Writer struct {
	API         client.Client
	Deployments kube.View[*appsv1.Deployment]
	Autoscalers kube.View[*autoscalingv2.HorizontalPodAutoscaler]
	Pods        podspec.Config
	Keys        fleet.Keys
}

// get returns the Function's Deployment, or nil. It is the cache's own.
func (w *Writer) get(fn lease.Function) *appsv1.Deployment {
	d, _ := w.Deployments.Get(fn.Namespace, Name(fn.Name, fn.UID))
	return d
}

// apply makes current, which may be nil, run rev. An error that is a [problem.Problem] is the tenant's to mend.
func (w *Writer) apply(ctx context.Context, current *appsv1.Deployment, rev *revision.Revision, plan membership.Plan, replicas int) error {
	// Waking from zero is the chance to take up a new fetcher without replacing a warm pod.
	waking := replicasOf(current) == 0 && replicas > 0
	if current != nil && fleet.RevisionOf(&current.Spec.Template) == rev.ID && !waking {
		return w.resize(ctx, current, replicas)
	}
	template, err := w.Pods.Deployment(rev.Function, rev.Environment, plan)
	if err != nil {
		return err
	}
	rev.Furnish(&template.Spec)
	w.Keys.Seal(template, rev.Function.Namespace, rev.Assignment())
	desired := newDeployment(rev.Function, template, replicas)
	if current == nil {
		return outcome("Deployment", lodgev1.ReasonPodRefused, w.API.Create(ctx, desired))
	}
	next := current.DeepCopy()
	next.Spec.Template, next.Spec.Replicas, next.Spec.Strategy = desired.Spec.Template, desired.Spec.Replicas, desired.Spec.Strategy
	return outcome("Deployment", lodgev1.ReasonPodRefused, w.patch(ctx, current, next))
}

// resize sets the number of replicas and nothing else.
func (w *Writer) resize(ctx context.Context, current *appsv1.Deployment, replicas int) error {
	if replicasOf(current) == replicas {
		return nil
	}
	next := current.DeepCopy()
	next.Spec.Replicas = new(int32(replicas))
	return outcome("Deployment", lodgev1.ReasonPodRefused, w.patch(ctx, current, next))
}

// squeeze lets a rollout that has no room for another pod take that of an old one. The next revision undoes it.
func (w *Writer) squeeze(ctx context.Context, current *appsv1.Deployment) error {
	if rolling := current.Spec.Strategy.RollingUpdate; rolling == nil || rolling.MaxUnavailable.IntValue() == 1 {
		return nil
	}
	next := current.DeepCopy()
	next.Spec.Strategy.RollingUpdate.MaxUnavailable = new(intstr.FromInt32(1))
	return outcome("Deployment", lodgev1.ReasonPodRefused, w.patch(ctx, current, next))
}

// autoscale gives rev's Function an HPA if its range calls for one, and removes it otherwise.
func (w *Writer) autoscale(ctx context.Context, rev *revision.Revision, scale capacity.Scale) error {
	fn := rev.Function
	current, exists := w.Autoscalers.Get(fn.Namespace, Name(fn.Name, fn.UID))
	desired := newAutoscaler(fn, scale)
	source := fmt.Sprintf("generation %d, at most %d", fn.Generation, scale.Max)
	// The least number follows the turns that the Deployment has had, so it changes within a generation.
	unchanged := exists && desired != nil && current.Annotations[annotationSource] == source &&
		ptr.Equal(current.Spec.MinReplicas, desired.Spec.MinReplicas)
	var err error
	switch {
	case desired == nil && exists:
		err = w.API.Delete(ctx, current.DeepCopy())
	case desired == nil, unchanged:
	case exists:
		next := current.DeepCopy()
		next.Spec = desired.Spec
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, annotationSource, source)
		err = w.patch(ctx, current, next)
	default:
		metav1.SetMetaDataAnnotation(&desired.ObjectMeta, annotationSource, source)
		err = w.API.Create(ctx, desired)
	}
	return outcome("HorizontalPodAutoscaler", lodgev1.ReasonAutoscalerRefused, err)
}

// remove removes the Function's Deployment and HPA, if it has them.
func (w *Writer) remove(ctx context.Context, fn lease.Function) error {
	var errs []error
	if hpa, ok := w.Autoscalers.Get(fn.Namespace, Name(fn.Name, fn.UID)); ok {
		errs = append(errs, client.IgnoreNotFound(w.API.Delete(ctx, hpa.DeepCopy())))
	}
	if d := w.get(fn); d != nil {
		errs = append(errs, client.IgnoreNotFound(w.API.Delete(ctx, d.DeepCopy())))
	}
	return errors.Join(errs...)
}

// patch fails if current is out of date, so it never undoes what the HPA has just set.
func (w *Writer) patch(ctx context.Context, current, next client.Object) error {
	return w.API.Patch(ctx, next, client.MergeFromWithOptions(current, client.MergeFromWithOptimisticLock{}))
}

func outcome(kind, reason string, err error) error {
	switch {
	case err == nil, apierrors.IsAlreadyExists(err), apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return nil
	case podspec.Refusal(err) != nil:
		return problem.New(http.StatusInternalServerError, reason, "Kubernetes refuses the function's %s: %v", kind, err)
	default:
		return fmt.Errorf("write %s: %w", kind, err)
	}
}

// replicasOf returns how many pods d asks for; a nil Deployment asks for none.
func replicasOf(d *appsv1.Deployment) int {
	if d == nil || d.Spec.Replicas == nil {
		return 0
	}
	return int(*d.Spec.Replicas)
}

// obstacleOf returns why d's controller cannot create its pods, if it cannot.
func obstacleOf(d *appsv1.Deployment) *problem.Problem {
	if d == nil {
		return nil
	}
	for _, c := range d.Status.Conditions {
		if c.Type != appsv1.DeploymentReplicaFailure || c.Status != corev1.ConditionTrue {
			continue
		}
		if strings.Contains(c.Message, "exceeded quota") {
			p := problem.New(http.StatusTooManyRequests, lodgev1.ReasonQuotaExceeded, "%s", c.Message)
			p.RetryAfter = 1
			return p
		}
		return problem.New(http.StatusInternalServerError, lodgev1.ReasonPodRefused, "%s", c.Message)
	}
	return nil
}
