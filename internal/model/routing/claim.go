package routing

import (
	"cmp"
	"math"
	"strconv"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// A route's age is the resourceVersion at which its trigger came to have that
// host, path and method. The creation time would not do: it counts whole seconds,
// and an old trigger can be edited to take a path that another tenant serves.
//
// Until the executor has recorded the age in status, which tenants cannot write,
// it is the trigger's present resourceVersion. That is the value which gets
// recorded, so the record changes no winner and no route waits for the executor.

// youngest is the age of a route that was last seen out of service, in a namespace
// that was no tenant for example. Its old resourceVersion must not count.
const youngest = math.MaxInt64

// claim is a route's bid for one method.
type claim struct {
	route  *route
	method string
	since  int64
	leaf   *leaf
	// position is the claim's place in its heap.
	position int
}

func versionOf(trigger *fissionv1.HTTPTrigger) int64 {
	version, err := strconv.ParseInt(trigger.ResourceVersion, 10, 64)
	if err != nil {
		return youngest
	}
	return version
}

// claimed is what a claim is for. A change of it makes the route new.
func (r *route) claimed() string { return r.Spec.Host + r.template.key }

func (r *route) since(method string) int64 {
	recorded, version := r.Status.Claim, versionOf(r.HTTPTrigger)
	if recorded == nil {
		if r.Status.ObservedGeneration > 0 {
			return youngest
		}
		return version
	}
	if since, ok := recorded.Since[method]; ok && recorded.Route == r.claimed() {
		// A record from the future was restored from another cluster.
		return min(since, version)
	}
	return version
}

// record returns the route's claims for status. Latest is the greatest resourceVersion of any trigger.
func (r *route) record(latest int64) *fissionv1.RouteClaim {
	recorded := &fissionv1.RouteClaim{Route: r.claimed(), Since: make(map[string]int64, len(r.own))}
	for _, c := range r.own {
		recorded.Since[c.method] = min(c.since, latest+1)
	}
	return recorded
}

// byAge orders claims oldest first.
func byAge(a, b *claim) int {
	if a.since != b.since {
		return cmp.Compare(a.since, b.since)
	}
	return membership.ByAge(a.route.HTTPTrigger, b.route.HTTPTrigger)
}

// byShape orders claims most specific first: with a host, then segment by segment.
func byShape(a, b *claim) int {
	return cmp.Or(cmp.Compare(b.route.Spec.Host, a.route.Spec.Host), cmp.Compare(b.route.template.rank, a.route.template.rank))
}

// bySpecificity orders claims by shape, and then by age.
func bySpecificity(a, b *claim) int {
	if order := byShape(a, b); order != 0 {
		return order
	}
	return byAge(a, b)
}

// claims is a heap with the oldest on top.
type claims []*claim

func (h claims) Len() int           { return len(h) }
func (h claims) Less(i, j int) bool { return byAge(h[i], h[j]) < 0 }

func (h claims) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].position, h[j].position = i, j
}

func (h *claims) Push(x any) {
	c, _ := x.(*claim)
	c.position = len(*h)
	*h = append(*h, c)
}

func (h *claims) Pop() any {
	last := len(*h) - 1
	c := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return c
}
