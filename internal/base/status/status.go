// Package status writes the status of any of Lodge's kinds: on change only, with
// the observed generation, and with an Event when a fault comes or goes.
package status

import (
	"context"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Object is any kind with conditions.
type Object interface {
	client.Object
	Observation() *fissionv1.Observed
}

// Writer carries what [Update] needs.
type Writer struct {
	Events record.EventRecorder

	client client.Client
	ending func(namespace string) bool
	// replaced has the versions that a write has lately replaced, and that a cache may still show.
	replaced *lru.Cache
}

const rememberedWrites = 4096

type version struct {
	uid             types.UID
	resourceVersion string
}

// NewWriter returns a Writer that leaves alone the objects of a namespace that is ending.
func NewWriter(c client.Client, events record.EventRecorder, ending func(namespace string) bool) Writer {
	return Writer{Events: plainEvents{events}, client: c, ending: ending, replaced: lru.New(rememberedWrites)}
}

// Update applies change to a copy of obj, which may be a cache's own, and writes
// the status if it differs. A write that loses to a newer version of the object
// is dropped without error, so the caller must reconcile on every change of it.
func Update[T Object](ctx context.Context, w Writer, obj T, change func(T)) error {
	next, _ := obj.DeepCopyObject().(T)
	change(next)
	makePlain(reflect.ValueOf(next).Elem().FieldByName("Status"))
	next.Observation().ObservedGeneration, next.Observation().Arrival = next.GetGeneration(), Arrival(obj)
	if equality.Semantic.DeepEqual(obj, next) || w.ending(obj.GetNamespace()) {
		return nil
	}
	base := version{obj.GetUID(), obj.GetResourceVersion()}
	if _, wouldLose := w.replaced.Get(base); wouldLose {
		return nil
	}
	err := w.client.Status().Patch(ctx, next, client.MergeFromWithOptions(obj, client.MergeFromWithOptimisticLock{}))
	switch {
	case apierrors.IsNotFound(err), apierrors.IsConflict(err):
		return nil
	case err != nil:
		return fmt.Errorf("write status of %q: %w", obj.GetName(), err)
	}
	if next.GetResourceVersion() != base.resourceVersion {
		w.replaced.Add(base, nil)
	}
	w.announce(next, Ready(obj), Ready(next))
	w.announceHindrances(obj, next)
	return nil
}

// announce records each new fault and each recovery. An object that has been
// well from the start gets no Event, which halves the writes of a large apply.
func (w Writer) announce(obj Object, before, after metav1.Condition) {
	reworded := after.Reason != before.Reason || after.Message != before.Message
	switch {
	case after.Status == metav1.ConditionFalse && reworded:
		w.Events.Event(obj, corev1.EventTypeWarning, after.Reason, after.Message)
	case after.Status == metav1.ConditionTrue && before.Status != "" && after.Reason != before.Reason:
		w.Events.Event(obj, corev1.EventTypeNormal, after.Reason, after.Message)
	}
}

// announceHindrances records each new fault that Ready does not show, because the object still works.
func (w Writer) announceHindrances(before, after Object) {
	for _, conditionType := range []string{
		lodgev1.ConditionScalable, lodgev1.ConditionApplied, lodgev1.ConditionSharedHost, lodgev1.ConditionIngress, lodgev1.ConditionStored, lodgev1.ConditionVersioned,
		lodgev1.ConditionRuntimeCurrent,
	} {
		was := meta.FindStatusCondition(before.Observation().Conditions, conditionType)
		is := meta.FindStatusCondition(after.Observation().Conditions, conditionType)
		if is == nil || is.Status != metav1.ConditionFalse || is.Reason == Ready(after).Reason ||
			is.Reason == lodgev1.ReasonRouteNotShared { // which is by choice
			continue
		}
		if was == nil || was.Reason != is.Reason {
			w.Events.Event(after, corev1.EventTypeWarning, is.Reason, is.Message)
		}
	}
}

// Ready returns obj's Ready condition, or the zero value if it has none.
func Ready(obj Object) metav1.Condition {
	if ready := meta.FindStatusCondition(obj.Observation().Conditions, lodgev1.ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

// Set sets a condition for obj's current generation.
func Set(obj Object, conditionType string, value metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&obj.Observation().Conditions, metav1.Condition{
		Type: conditionType, Status: value, Reason: reason, Message: plain(message), ObservedGeneration: obj.GetGeneration(),
	})
}

// SetReady marks obj as doing its job.
func SetReady(obj Object, reason, message string) {
	Set(obj, lodgev1.ConditionReady, metav1.ConditionTrue, reason, message)
}

// SetProblem marks obj as not ready because of p.
func SetProblem(obj Object, p *problem.Problem) {
	Set(obj, lodgev1.ConditionReady, metav1.ConditionFalse, p.Reason, p.Detail)
}
