package fleet

import "lodge.dev/lodge/internal/protocol/lease"

// Reserve holds room within limit for a Deployment's replicas before their pods
// exist. It returns how many of want the Deployment may have, and never takes
// back any of the have that it already asks for. Wanting none ends the reservation.
func (f *Fleet) Reserve(fn lease.Function, have, want, limit int) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	reserved := f.reserved[fn.Namespace]
	if reserved == nil {
		reserved = map[string]int{}
		f.reserved[fn.Namespace] = reserved
	}
	reserved[string(fn.UID)] = have
	granted := min(want, have+max(limit-f.used(fn.Namespace), 0))
	if reserved[string(fn.UID)] = granted; granted == 0 {
		delete(reserved, string(fn.UID))
	}
	if len(reserved) == 0 {
		delete(f.reserved, fn.Namespace)
	}
	return granted
}

// used counts a namespace's pods, and the replicas that are reserved but do not exist yet.
func (f *Fleet) used(namespace string) int {
	used := len(f.pods[namespace])
	if len(f.reserved[namespace]) == 0 {
		return used
	}
	present := map[string]int{}
	for _, r := range f.pods[namespace] {
		if !r.Pooled() && !r.Leaving {
			present[r.Assignment.FunctionUID]++
		}
	}
	for uid, replicas := range f.reserved[namespace] {
		used += max(replicas-present[uid], 0)
	}
	return used
}
