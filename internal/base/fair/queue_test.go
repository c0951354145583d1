package fair

import (
	"slices"
	"testing"
)

func TestTenantsTakeTurns(t *testing.T) {
	var q Queue[string]
	for _, item := range []string{"a1", "a2", "a3", "b1", "c1", "b2"} {
		q.Push(item[:1], item)
	}
	var got []string
	for q.Len() > 0 {
		got = append(got, q.Pop())
	}
	if want := []string{"a1", "b1", "c1", "a2", "b2", "a3"}; !slices.Equal(got, want) {
		t.Errorf("order = %v, want %v", got, want)
	}
	if len(q.items) != 0 {
		t.Errorf("an empty queue still remembers %v", q.items)
	}
}
