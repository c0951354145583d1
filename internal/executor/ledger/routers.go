package ledger

import (
	"errors"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// lostAfter is the silence after which the pods that a router may hold are fenced.
	lostAfter = 10 * time.Second
	// forgetAfter is the least silence after which a router is struck off the roster.
	forgetAfter = time.Minute
	// maxTickGap tells a pause of this process from the silence of others.
	maxTickGap = time.Second
)

// ErrStale rejects a declaration that a newer one has overtaken.
var ErrStale = errors.New("the router has declared again since")

// router is a Ledger's state for one router.
type router struct {
	lease.Router
	session *Session // nil while it is not connected
	attempt uint64
	heard   time.Time
	// declared is false for a router that is known from an earlier leader's roster alone.
	declared, leaving, lost bool
}

func (r *router) connected() bool { return r.session != nil }
func (r *router) staying() bool   { return r.connected() && !r.leaving }

// Open names the routers to which earlier leaders may have granted anything. It must precede every Join.
func (l *Ledger) Open(roster []lease.Router) {
	l.lock()
	defer l.unlock()
	l.opened, l.ticked = true, l.now
	for _, r := range roster {
		l.routers = append(l.routers, &router{Router: r, heard: l.now})
	}
	l.settleAll()
}

// Roster returns the routers that the next leader must wait for.
func (l *Ledger) Roster() []lease.Router {
	return l.listRouters(func(*router) bool { return true })
}

// Absent returns the routers of the roster that are not connected.
func (l *Ledger) Absent() []lease.Router {
	return l.listRouters(func(r *router) bool { return !r.connected() })
}

// Routers returns the mesh addresses of the connected routers that are not leaving.
func (l *Ledger) Routers() []string {
	var addresses []string
	for _, r := range l.listRouters((*router).staying) {
		addresses = append(addresses, r.Address)
	}
	return addresses
}

func (l *Ledger) listRouters(keep func(*router) bool) []lease.Router {
	l.lock()
	defer l.unlock()
	var routers []lease.Router
	for _, r := range l.routers {
		if keep(r) {
			routers = append(routers, r.Router)
		}
	}
	return routers
}

// Dead takes back all that an absent router held. The caller must have proof that it can send no more calls.
func (l *Ledger) Dead(id string) {
	l.lock()
	defer l.unlock()
	if r := l.router(id); r != nil && !r.connected() {
		l.remove(r)
	}
}

// Join connects a router, which must already be in the stored roster, and ends its earlier session.
func (l *Ledger) Join(d lease.Declaration) (*Session, error) {
	l.lock()
	defer l.unlock()
	r := l.router(d.Router.ID)
	if r == nil {
		// No leader counts on this router, so whatever it declares is void.
		r = &router{Router: d.Router, declared: true}
		l.routers = append(l.routers, r)
	}
	if d.Attempt <= r.attempt {
		return nil, ErrStale
	}
	l.detach(r)
	inherits := !r.declared
	r.session = &Session{ledger: l, router: r, wake: make(chan struct{}, 1)}
	r.attempt, r.heard, r.declared, r.leaving, r.lost = d.Attempt, l.now, true, d.Leaving, false

	reports := make(map[lease.Function]lease.Report, len(d.Reports))
	for _, report := range d.Reports {
		reports[report.Function] = report
		l.account(report.Function).share(r, l.now)
	}
	for _, a := range l.accounts {
		if s := a.findShare(r); s != nil {
			if inherits {
				l.inherit(a, s, reports[a.fn])
			}
			a.restate(s, reports[a.fn], l.now)
		}
		l.settle(a)
	}
	return r.session, nil
}

// inherit lets a router keep what an earlier leader granted it.
func (l *Ledger) inherit(a *account, s *share, report lease.Report) {
	s.inherited = report.Holders
	for _, h := range report.Pods {
		if _, gone := l.gone[h.UID]; gone || h.Lease == nil {
			continue
		}
		p := a.pod(h.UID)
		if p == nil {
			p = a.addPod(h.UID, l.now)
			p.Pod, p.Shared, p.Once, p.inherited = h.Lease.Pod, h.Lease.Shared, h.Lease.Once, true
			a.news = true
		}
		p.declared += h.Held()
		s.claim(p).target = h.Granted
	}
}

// restate replaces what the Ledger believes of a router with what it declares.
func (a *account) restate(s *share, report lease.Report, now time.Time) {
	granted := make(map[string]int, len(report.Pods))
	for _, h := range report.Pods {
		granted[h.UID] = h.Granted
		if p := a.pod(h.UID); p != nil {
			s.claim(p)
		}
	}
	for p, c := range s.claims {
		c.granted = granted[p.Pod.UID]
		// The report that it was used may have been lost with the connection.
		if p.Once && c.granted == 0 {
			p.spent = true
		}
	}
	a.record(s, report, now)
	s.touch(a)
}

func (l *Ledger) router(id string) *router {
	for _, r := range l.routers {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// inDoubt reports whether some router may hold what the Ledger does not know of.
func (l *Ledger) inDoubt() bool {
	return !l.opened || slices.ContainsFunc(l.routers, func(r *router) bool { return !r.declared })
}

// detach ends a router's session. It keeps what it was granted, but not what was on its way.
func (l *Ledger) detach(r *router) {
	if !r.connected() {
		return
	}
	r.session = nil
	for _, a := range l.accounts {
		if s := a.findShare(r); s != nil {
			*s = share{router: r, claims: s.claims}
			for _, c := range s.claims {
				c.target, c.busy = c.granted, 0
			}
		}
	}
}

func (l *Ledger) remove(r *router) {
	r.session = nil
	l.routers = slices.DeleteFunc(l.routers, func(other *router) bool { return other == r })
	for _, a := range l.accounts {
		if s := a.findShare(r); s != nil {
			for p, c := range s.claims {
				if p.Once && c.bound > 0 {
					p.spent = true
				}
			}
			a.shares = slices.DeleteFunc(a.shares, func(other *share) bool { return other == s })
		}
		l.settle(a)
	}
}

func (l *Ledger) reviewRouters() {
	gap := l.now.Sub(l.ticked)
	l.ticked = l.now
	for _, r := range slices.Clone(l.routers) {
		if gap > maxTickGap {
			r.heard = r.heard.Add(min(gap, l.now.Sub(r.heard)))
		}
		switch silence := l.now.Sub(r.heard); {
		case r.connected():
		case !r.lost && silence >= lostAfter:
			r.lost = true
			l.settleAll()
		case silence >= forgetAfter && !l.holdsLimited(r):
			l.remove(r)
		}
	}
	if !l.inDoubt() {
		clear(l.gone)
	}
}

// holdsLimited reports whether a pod with a limit still exists that r may hold.
// While one does, r stays in the roster, so that the next leader fences it too.
func (l *Ledger) holdsLimited(r *router) bool {
	for _, a := range l.accounts {
		if s := a.findShare(r); s != nil {
			for p := range s.claims {
				if !p.Shared {
					return true
				}
			}
		}
	}
	return false
}
