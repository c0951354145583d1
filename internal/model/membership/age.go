package membership

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/base/status"
)

// ByAge orders objects oldest first. Creation times count whole seconds, so within
// one the order is that of [status.Arrival]. Namespace and name settle what is left.
func ByAge[T metav1.Object](a, b T) int {
	if order := a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(arrival(a), arrival(b)),
		cmp.Compare(a.GetNamespace(), b.GetNamespace()),
		cmp.Compare(a.GetName(), b.GetName()),
	)
}

func arrival(obj metav1.Object) int64 {
	if reported, ok := obj.(status.Object); ok {
		return status.Arrival(reported)
	}
	return 0
}

// WithinLimit reports whether obj is among the oldest limit of its siblings,
// which include it. So a new object never displaces one that works.
func WithinLimit[T metav1.Object](obj T, siblings []T, limit int) bool {
	if len(siblings) <= limit {
		return true
	}
	older := 0
	for _, sibling := range siblings {
		if ByAge(sibling, obj) < 0 {
			older++
		}
	}
	return older < limit
}

// Overtakers returns the siblings that an edit has let past an object. That
// happens only before its first status, and may give one of them its place under a limit.
func Overtakers[T metav1.Object](before, after T, siblings func(namespace string) []T) []T {
	if ByAge(before, after) == 0 {
		return nil
	}
	var ahead []T
	for _, sibling := range siblings(after.GetNamespace()) {
		if ByAge(before, sibling) < 0 && ByAge(sibling, after) < 0 {
			ahead = append(ahead, sibling)
		}
	}
	return ahead
}
