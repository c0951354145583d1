package queue

import (
	"cmp"
	"time"

	"lodge.dev/lodge/internal/model/membership"
)

const (
	// maxInFlight bounds a replica's deliveries, and so its memory.
	maxInFlight = 512
	// maxPerTenant bounds a tenant's deliveries by all replicas.
	maxPerTenant = 64
	// maxClaims bounds one transaction.
	maxClaims = 32

	firstPause = 100 * time.Millisecond
	longPause  = 5 * time.Second
)

// tenantLimit leaves half of the plan's calls in flight to callers who wait for their answer.
func tenantLimit(plan membership.Plan) int {
	return min(maxPerTenant, max(1, plan.CallsInFlight/2))
}

// contender is a tenant, or one of its functions, that has calls due.
type contender struct {
	// lane is a function's, and functions are a tenant's.
	lane      lane
	functions []*contender
	// limit bounds running. For a tenant, window also does, but keeps no reserve.
	running, limit, window int
	// served is the number of its last turn, or 0.
	served uint64
}

// turns gives out room one call at a time, to the tenant that runs the fewest and within it to the function that does.
// It counts what it gives out in its arguments.
func turns(tenants []*contender, inFlight int) map[lane]int {
	grants := map[lane]int{}
	for granted := range maxClaims {
		var tenant, function *contender
		for _, t := range tenants {
			mayGo := t.running < t.window && fits(t.running, inFlight+granted, maxInFlight)
			if !mayGo || !t.before(tenant) {
				continue
			}
			if f := t.next(); f != nil {
				tenant, function = t, f
			}
		}
		if tenant == nil {
			break
		}
		tenant.running++
		function.running++
		grants[function.lane]++
	}
	return grants
}

func (c *contender) next() (first *contender) {
	for _, f := range c.functions {
		if f.running < f.window && fits(f.running, c.running, c.limit) && f.before(first) {
			first = f
		}
	}
	return first
}

func (c *contender) before(other *contender) bool {
	return other == nil || cmp.Or(cmp.Compare(c.running, other.running), cmp.Compare(c.served, other.served)) < 0
}

// fits keeps the last quarter of the room for those who run nothing, so that others' slow calls cannot shut them out.
func fits(own, all, room int) bool {
	if own == 0 {
		return all < room
	}
	return all < room*3/4
}

// throttle slows a tenant or a function that routers refuse. The zero value holds nothing back.
type throttle struct {
	until time.Time
	pause time.Duration
	// closed is how much of maxPerTenant is withheld.
	closed int
}

func (t throttle) window() int { return maxPerTenant - t.closed }

// refused doubles the pause and allows half of the calls that ran. Refusals during a pause are of calls sent before it.
func (t throttle) refused(now time.Time, running int) throttle {
	if now.Before(t.until) {
		return t
	}
	pause := min(longPause, max(firstPause, 2*t.pause))
	return throttle{until: now.Add(pause), pause: pause, closed: maxPerTenant - max(1, min(running, t.window())/2)}
}

// answered allows one call more.
func (t throttle) answered() throttle {
	return throttle{until: t.until, closed: max(0, t.closed-1)}
}
