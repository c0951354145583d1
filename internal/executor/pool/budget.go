package pool

import "time"

// displaceAfter is how much staler a pool must be to lose a spare to another.
// Without it, more active pools than the budget holds would trade pods forever.
const displaceAfter = 30 * time.Second

// allot gives a pool the spares that it asks for, within its plan and the cluster's budget.
func (p *Pools) allot(pl *pool, asked, planLimit int) {
	p.allotted -= pl.share
	pl.share = 0
	siblings := p.active[pl.key.Namespace]
	inTenant := 0
	for _, sibling := range siblings {
		inTenant += sibling.share
	}
	for pl.share < min(asked, planLimit) {
		switch {
		case inTenant+pl.share >= planLimit:
			if !p.displace(pl, stalest(nil, pl, siblings)) {
				return
			}
			inTenant--
		case p.allotted >= p.Budget:
			var victim *pool
			for _, pools := range p.active {
				victim = stalest(victim, pl, pools)
			}
			if !p.displace(pl, victim) {
				return
			}
			if victim.key.Namespace == pl.key.Namespace {
				inTenant--
			}
		default:
			pl.share++
			p.allotted++
		}
	}
}

// stalest returns the least recently active pool with a share, of found and the others in pools.
func stalest(found, except *pool, pools map[string]*pool) *pool {
	for _, other := range pools {
		if other != except && other.share > 0 && (found == nil || other.activeAt.Before(found.activeAt)) {
			found = other
		}
	}
	return found
}

// displace frees one of victim's spares for pl. Only a call earns that; being created does not.
func (p *Pools) displace(pl, victim *pool) bool {
	if victim == nil || !victim.activeAt.Add(displaceAfter).Before(pl.calledAt) {
		return false
	}
	victim.share--
	p.allotted--
	p.loop.Add(victim.key)
	return true
}
