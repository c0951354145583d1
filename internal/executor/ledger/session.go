package ledger

import "lodge.dev/lodge/internal/protocol/lease"

// Session is the Ledger's end of one connection to a router. Once it is closed
// or replaced, its methods do nothing.
type Session struct {
	ledger *Ledger
	router *router
	wake   chan struct{}

	// Guarded by the Ledger's lock.
	seq   uint64
	dirty []*account
}

// Due signals that [Session.Grants] has something to return.
func (s *Session) Due() <-chan struct{} { return s.wake }

// Grants returns a batch of the grants that are due. They must be sent in the order returned.
func (s *Session) Grants() []lease.Grant {
	var grants []lease.Grant
	s.do(func(*Ledger) {
		for weight := 0; len(s.dirty) > 0 && weight < lease.BatchWeight; {
			grant := s.issue(s.dirty[0])
			s.dirty[0] = nil
			s.dirty = s.dirty[1:]
			grants = append(grants, grant)
			weight += 1 + len(grant.Leases)
		}
		if len(s.dirty) > 0 {
			lease.Signal(s.wake)
		}
	})
	return grants
}

func (s *Session) issue(a *account) lease.Grant {
	share := a.findShare(s.router)
	s.seq++
	share.seq, share.dirty = s.seq, false
	if share.asking {
		share.askSeq, share.asking = s.seq, false
	}
	grant := lease.Grant{Function: a.fn, Seq: s.seq, Holders: share.holders, Eager: share.stance.eager}
	for _, p := range a.pods {
		if slots := share.peek(p).granted; slots > 0 {
			grant.Leases = append(grant.Leases, lease.Lease{Pod: p.Pod, Slots: slots, Shared: p.Shared, Once: p.Once, Paused: share.peek(p).paused})
		}
	}
	if share.waiting > 0 && a.refusing() {
		grant.Refusal, grant.Through, share.refused = a.refusal, share.ticket, share.ticket
	}
	return grant
}

// Receive takes in a router's reports. With none it notes that the router is alive.
func (s *Session) Receive(reports []lease.Report) {
	s.do(func(l *Ledger) {
		s.router.heard = l.now
		for _, report := range reports {
			a := l.account(report.Function)
			a.record(a.share(s.router, l.now), report, l.now)
			l.settle(a)
		}
	})
}

// Drain moves the router's slots to the others as its calls finish, and has no more calls passed to it.
func (s *Session) Drain() {
	s.do(func(l *Ledger) {
		if !s.router.leaving {
			s.router.leaving = true
			l.settleAll()
		}
	})
}

// Leave removes a router that has given up its slots and finished its calls.
func (s *Session) Leave() {
	s.do(func(l *Ledger) { l.remove(s.router) })
}

// Close notes that the connection is lost. The router keeps what it holds.
func (s *Session) Close() {
	s.do(func(l *Ledger) {
		l.detach(s.router)
		l.settleAll()
	})
}

func (s *Session) do(action func(*Ledger)) {
	s.ledger.lock()
	defer s.ledger.unlock()
	if s.router.session == s {
		action(s.ledger)
	}
}
