package routing

import (
	"cmp"
	"slices"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// Check returns why no table would serve a trigger, so that a client can refuse to write it.
func Check(trigger *fissionv1.HTTPTrigger) error {
	r := newRoute(trigger)
	if fault := cmp.Or(r.invalid, r.badCORS); fault != nil {
		return fault
	}
	return nil
}

// Contested returns the methods for which two triggers of a tenant take the very same requests. The older gets those.
func Contested(a, b *fissionv1.HTTPTrigger) []string {
	first, second := newRoute(a), newRoute(b)
	if first.invalid != nil || second.invalid != nil || a.Spec.Host != b.Spec.Host || first.template.key != second.template.key {
		return nil
	}
	return slices.DeleteFunc(first.methods, func(method string) bool { return !slices.Contains(second.methods, method) })
}
