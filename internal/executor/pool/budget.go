package pool

import "time"

// displaceAfter is how much staler a pool must be to lose a spare to another.
// Without it, more active pools than the budget holds would trade pods forever.
const displaceAfter = 30 * time.Second

// allot gives a pool the spares that it asks for, within its plan and the cluster's budget.
func (p *Pools) allot(pl *pool, asked, planLimit int) {
	p.grant(pl, -pl.share)
	siblings := p.active[pl.key.Namespace]
	inTenant := 0
	for _, sibling := range siblings {
		inTenant += sibling.share
	}
	for pl.share < min(asked, planLimit) {
		switch {
		case inTenant+pl.share >= planLimit:
			if !p.displace(pl, stalest(pl, siblings)) {
				return
			}
			inTenant--
		case p.allotted >= p.Budget:
			victim := stalest(pl, p.holders)
			if !p.displace(pl, victim) {
				return
			}
			if victim.key.Namespace == pl.key.Namespace {
				inTenant--
			}
		default:
			p.grant(pl, 1)
		}
	}
}

// grant changes a pool's share.
func (p *Pools) grant(pl *pool, spares int) {
	pl.share += spares
	p.allotted += spares
	if pl.share > 0 {
		p.holders[pl.key] = pl
	} else {
		delete(p.holders, pl.key)
	}
}

// stalest returns the least recently active of the other pools that have a share.
func stalest[K comparable](except *pool, pools map[K]*pool) (found *pool) {
	for _, other := range pools {
		if other == except || other.share == 0 {
			continue
		}
		if found == nil || other.activeAt.Before(found.activeAt) {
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
	p.grant(victim, -1)
	p.loop.Add(victim.key)
	return true
}
