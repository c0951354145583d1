package framework

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
		if got == nil || got.Status != want || got.ObservedGeneration != obj.GetGeneration() || (reason != "" && got.Reason != reason) {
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
