package status

import "strconv"

// Arrival orders objects of one kind that were created in the same second. It is
// the resourceVersion that an object had until its first status, which [Update] keeps
// there. So the record changes no order, and nobody has to wait for the executor.
//
// It is 0 for an object whose first status is from a release that kept none.
func Arrival(obj Object) int64 {
	if observed := obj.Observation(); observed.ObservedGeneration > 0 {
		return observed.Arrival
	}
	version, _ := strconv.ParseInt(obj.GetResourceVersion(), 10, 64) // 0 for an object that was never stored
	return version
}
