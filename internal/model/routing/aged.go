package routing

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/model/membership"
)

// aged holds a tenant's objects of one kind oldest first, the order in which a plan's limit admits them.
type aged[T metav1.Object] struct {
	byName map[string]T
	sorted []T
}

func (a *aged[T]) position(obj T) int {
	i, _ := slices.BinarySearchFunc(a.sorted, obj, membership.ByAge)
	return i
}

// put adds obj, or replaces the object that has its name and age.
func (a *aged[T]) put(obj T) {
	if a.byName == nil {
		a.byName = map[string]T{}
	}
	a.byName[obj.GetName()] = obj
	if i, found := slices.BinarySearchFunc(a.sorted, obj, membership.ByAge); found {
		a.sorted[i] = obj
	} else {
		a.sorted = slices.Insert(a.sorted, i, obj)
	}
}

func (a *aged[T]) remove(obj T) {
	i := a.position(obj)
	a.sorted = slices.Delete(a.sorted, i, i+1)
	delete(a.byName, obj.GetName())
}

// within is [membership.WithinLimit] without the scan.
func (a *aged[T]) within(obj T, limit int) bool {
	return len(a.sorted) <= limit || membership.ByAge(obj, a.sorted[limit]) < 0
}
