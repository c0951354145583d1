// Package fair shares work between tenants in turn.
package fair

import "slices"

// Queue is first-in-first-out within a tenant and round-robin between tenants.
// The zero value is empty. It is not safe for concurrent use.
type Queue[T any] struct {
	turns []string // tenants that have items, next first
	items map[string][]T
	size  int
}

// Len returns the number of items of all tenants.
func (q *Queue[T]) Len() int { return q.size }

// Push adds an item behind the tenant's others.
func (q *Queue[T]) Push(tenant string, item T) {
	if q.items == nil {
		q.items = map[string][]T{}
	}
	if len(q.items[tenant]) == 0 {
		q.turns = append(q.turns, tenant)
	}
	q.items[tenant] = append(q.items[tenant], item)
	q.size++
}

// Remove takes out the newest of a tenant's items that matches, if one does.
func (q *Queue[T]) Remove(tenant string, matches func(T) bool) (item T, found bool) {
	for i, item := range slices.Backward(q.items[tenant]) {
		if !matches(item) {
			continue
		}
		if q.items[tenant] = slices.Delete(q.items[tenant], i, i+1); len(q.items[tenant]) == 0 {
			delete(q.items, tenant)
			q.turns = slices.DeleteFunc(q.turns, func(other string) bool { return other == tenant })
		}
		q.size--
		return item, true
	}
	return item, false
}

// Pop removes the oldest item of the tenant whose turn it is. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	tenant := q.turns[0]
	q.turns = q.turns[1:]
	items := q.items[tenant]
	item := items[0]
	clear(items[:1])
	if len(items) == 1 {
		delete(q.items, tenant)
	} else {
		q.items[tenant] = items[1:]
		q.turns = append(q.turns, tenant)
	}
	if q.size--; q.size == 0 {
		*q = Queue[T]{} // a map never gives back the room of its fullest time
	}
	return item
}
