package framework

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

// Timeout bounds every wait. It is generous because it costs only a failing test anything.
const Timeout = 90 * time.Second

const (
	interval    = 20 * time.Millisecond
	maxInterval = 400 * time.Millisecond
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually repeats check until it returns nil, or ends the test with its last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	for start := time.Now(); ; {
		err := check()
		if err == nil {
			return
		}
		if time.Since(start) > Timeout {
			t.Fatalf("still after %s: %v", Timeout, err)
		}
		time.Sleep(min(interval+time.Since(start)/5, maxInterval))
	}
}

// Await reads obj again and again until it exists and check, which may be nil, accepts it.
func Await[T client.Object](t testing.TB, c *Cluster, obj T, check func(T) error) T {
	t.Helper()
	Eventually(t, func() error {
		if err := c.refresh(t, obj); err != nil || check == nil {
			return err
		}
		if err := check(obj); err != nil {
			return fmt.Errorf("%s: %w", identify(obj), err)
		}
		return nil
	})
	return obj
}

// AwaitCondition waits for a condition of obj's current generation, and returns
// it. An empty reason stands for any.
func (c *Cluster) AwaitCondition(t testing.TB, obj status.Object, conditionType string, want metav1.ConditionStatus, reason string) metav1.Condition {
	t.Helper()
	var got *metav1.Condition
	Await(t, c, obj, func(obj status.Object) error {
		got = meta.FindStatusCondition(obj.Observation().Conditions, conditionType)
		current := got != nil && got.ObservedGeneration == obj.GetGeneration()
		if !current || got.Status != want || got.Reason != cmp.Or(reason, got.Reason) {
			return fmt.Errorf("want %s=%s %s, have %s", conditionType, want, reason, conditions(obj))
		}
		return nil
	})
	return *got
}

// AwaitReady waits until each object is Ready.
func (c *Cluster) AwaitReady(t testing.TB, objects ...status.Object) {
	t.Helper()
	for _, obj := range objects {
		c.AwaitCondition(t, obj, lodgev1.ConditionReady, metav1.ConditionTrue, "")
	}
}

// AwaitNotReady waits until obj is not Ready for a reason, and returns the message.
func (c *Cluster) AwaitNotReady(t testing.TB, obj status.Object, reason string) string {
	t.Helper()
	return c.AwaitCondition(t, obj, lodgev1.ConditionReady, metav1.ConditionFalse, reason).Message
}

// AwaitGone waits until no object has obj's name.
func (c *Cluster) AwaitGone(t testing.TB, obj client.Object) {
	t.Helper()
	Eventually(t, func() error {
		err := c.refresh(t, obj)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(fmt.Errorf("%s is still there", identify(obj)), err)
	})
}

// refresh reads into a blank object, since decoding over obj would keep fields that are gone.
func (c *Cluster) refresh(t testing.TB, obj client.Object) error {
	blank := reflect.New(reflect.TypeOf(obj).Elem())
	fresh := blank.Interface().(client.Object)
	fresh.GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), fresh); err != nil {
		return err
	}
	reflect.ValueOf(obj).Elem().Set(blank.Elem())
	return nil
}

// AwaitIncident waits until a Function's status and a Warning Event both tell of an incident, and returns them.
func (c *Cluster) AwaitIncident(t testing.TB, fn *fissionv1.Function, reason string) (fissionv1.Incident, corev1.Event) {
	t.Helper()
	Await(t, c, fn, func(fn *fissionv1.Function) error {
		if last := fn.Status.LastIncident; last == nil || last.Reason != reason {
			return fmt.Errorf("the last incident is %+v, want %s", last, reason)
		}
		return nil
	})
	var events corev1.EventList
	Eventually(t, func() error {
		err := c.Client.List(t.Context(), &events, client.InNamespace(fn.Namespace),
			client.MatchingFields{"involvedObject.uid": string(fn.UID), "reason": reason, "type": corev1.EventTypeWarning})
		if err == nil && len(events.Items) == 0 {
			return fmt.Errorf("%s has no Warning %s", identify(fn), reason)
		}
		return err
	})
	return *fn.Status.LastIncident, events.Items[0]
}
