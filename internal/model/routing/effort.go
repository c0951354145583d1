package routing

import "sync"

// The work of expressions is counted in bytes times instructions, over all searches of one request.
const (
	// tenantBudget is what one tenant's routes may cost.
	tenantBudget = 4 << 20
	// requestBudget is what all tenants' may cost together.
	requestBudget = 2 * tenantBudget
	// reserve comes on top for tenants that stay within modestCost, so that costly ones cannot crowd them out.
	reserve    = tenantBudget
	modestCost = 64 << 10
	// lockedBudget is what may be spent under the table's lock. A
	// writer that waits for one slow reader would hold up every other.
	lockedBudget = 16 << 10
)

// effort is what expressions have cost one request.
type effort struct {
	// lock, if set, is held for reading. What was read under it may be outdated after a try.
	lock     *sync.RWMutex
	spent    int
	byTenant map[string]int
	tried    map[trial]bool
}

// trial is an expression at a place in the path. Routes that have it in common run it once.
type trial struct {
	expression string
	fromEnd    int
}

// try matches the rest of the request's path, which fits the route's tail, against its expressions.
func (e *effort) try(r *route, rest string) (matches, affordable bool) {
	for _, p := range r.template.tail {
		at := len(rest)
		var input string
		if input, rest = p.cut(rest); p.expression == nil {
			continue
		}
		key := trial{p.expression.String(), at}
		if _, known := e.tried[key]; !known {
			if !e.spend(r.Namespace, p.size*len(input)) {
				return false, false
			}
			e.tried[key] = e.run(p, input)
		}
		if !e.tried[key] {
			return false, true
		}
	}
	return true, true
}

// spend charges a tenant, if it can afford the cost.
func (e *effort) spend(tenant string, cost int) bool {
	own, limit := e.byTenant[tenant]+cost, requestBudget
	if own <= modestCost {
		limit += reserve
	}
	if own > tenantBudget || e.spent+cost > limit {
		return false
	}
	if e.tried == nil {
		e.tried, e.byTenant = map[trial]bool{}, map[string]int{}
	}
	e.spent, e.byTenant[tenant] = e.spent+cost, own
	return true
}

func (e *effort) run(p part, input string) bool {
	if e.lock != nil && e.spent > lockedBudget {
		e.lock.RUnlock()
		defer e.lock.RLock()
	}
	return p.expression.MatchString(input)
}
