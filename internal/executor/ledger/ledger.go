// Package ledger is the executor's half of the protocol in package lease: it
// leases pods' slots to routers, and sums up what they report.
package ledger

import (
	"maps"
	"slices"
	"sync"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// Config configures a [Ledger].
type Config struct {
	// Changed says that something in a function's Usage needs action: more calls
	// wait or run, a pod has drained or is broken, stuck, spent or fenced, a call got
	// no answer or the first one since did, or a router has declared a pod that
	// nobody offered. It must not block. It is called without
	// the Ledger's lock, but possibly from within any of its methods.
	Changed func(lease.Function)
	Now     func() time.Time
}

// Ledger leases pods' slots to routers. It is safe for concurrent use and never blocks.
// It serves one term of leadership.
type Ledger struct {
	config Config

	mu       sync.Mutex
	now      time.Time // read once for each operation
	accounts map[lease.Function]*account
	timed    map[*account]struct{} // those that Tick must visit
	routers  []*router
	opened   bool
	ticked   time.Time
	// gone has the pods that were forgotten while a router could still declare them.
	gone    map[string]struct{}
	changed []lease.Function
}

// New returns a Ledger that leases no adopted pod until it is opened.
func New(config Config) *Ledger {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Changed == nil {
		config.Changed = func(lease.Function) {}
	}
	return &Ledger{config: config, accounts: map[lease.Function]*account{}, timed: map[*account]struct{}{}, gone: map[string]struct{}{}}
}

// Offer is a pod that is ready for calls.
type Offer struct {
	Pod fetcherapi.Pod
	// Slots is the most calls that the pod may have at once.
	Slots int
	// Shared pods have no limit, and go to every router.
	Shared bool
	// Once pods take one call in their life.
	Once bool
	// Adopted says that an earlier leader may have leased the pod.
	Adopted bool
}

// Usage is what the routers need and use of a function.
type Usage struct {
	// Demand counts the calls that run or wait. Unless calls wait it is a recent
	// peak, in which calls that follow one another on different routers count once.
	Demand int
	// Waiting counts the calls for which the pods have no room. One whose slot is on its way is not among them.
	Waiting  int
	LastCall time.Time
	Outcomes Outcomes
	// Pods also has those that routers declared and nobody offered. They stay leased until withdrawn or forgotten.
	Pods map[string]PodUsage
}

// Outcomes sums up how the calls that were sent to a function's pods have lately ended.
// Once the function has no pod and no calls, it is kept only for five minutes after a failure.
type Outcomes struct {
	// Answered is when a pod last answered a call, with whatever status.
	Answered time.Time
	// Unanswered counts the calls since then that got no answer, the last of them at Failed.
	Unanswered int
	Failed     time.Time
	// TimedOut says that the last of them ran out of time. Otherwise it lost its connection.
	TimedOut bool
}

// PodUsage is what is known of one pod.
type PodUsage struct {
	// Held says that some router may have a call there, or may still send one.
	Held bool
	// LastUsed is the present while the pod is busy, and at first the time of the offer.
	LastUsed time.Time
	// Broken says that a router failed to reach the pod in the last few seconds.
	Broken bool
	// Stuck says that a router has found the pod unable to answer after a call timed out. It stays set.
	Stuck bool
	// Spent says that a Once pod has had its call, or may have.
	Spent bool
	// Fenced says that a silent router may hold the pod. It is leased no more and
	// must be deleted, without waiting for Held to clear.
	Fenced bool
}

// Offer makes a pod available, or changes its Slots. It does not bring back one
// that is spent or stuck, nor a withdrawn or fenced one unless that is Shared.
func (l *Ledger) Offer(fn lease.Function, offer Offer) {
	l.lock()
	defer l.unlock()
	if offer.Shared || offer.Once || offer.Slots < 1 {
		offer.Slots = 1
	}
	a := l.account(fn)
	p := a.pod(offer.Pod.UID)
	switch {
	case p == nil:
		p = a.addPod(offer.Pod.UID, l.now)
		p.inherited = offer.Adopted || offer.Shared
	case p.withdrawn && !offer.Shared, p.offered && !p.withdrawn && p.Offer == offer:
		return
	}
	p.Offer, p.offered, p.withdrawn = offer, true, false
	p.fenced = p.fenced && !offer.Shared // it was fenced only to be rid of it
	l.settle(a)
}

// Withdraw recalls all of a pod's slots. Calls that run there finish.
func (l *Ledger) Withdraw(fn lease.Function, podUID string) {
	l.lock()
	defer l.unlock()
	a := l.account(fn)
	p := a.pod(podUID)
	if p == nil {
		p = a.addPod(podUID, l.now)
		p.inherited = true
	}
	if !p.withdrawn {
		p.withdrawn = true
		l.settle(a)
	}
}

// Forget removes a pod that no longer exists.
func (l *Ledger) Forget(fn lease.Function, podUID string) {
	l.lock()
	defer l.unlock()
	if l.inDoubt() {
		l.gone[podUID] = struct{}{}
	}
	if a := l.accounts[fn]; a != nil && a.pod(podUID) != nil {
		a.removePod(a.pod(podUID))
		l.settle(a)
	}
}

// Refuse answers the function's calls with p for as long as it has no pod. Those
// calls still count as demand. A nil p lifts the refusal.
func (l *Ledger) Refuse(fn lease.Function, p *problem.Problem) {
	l.lock()
	defer l.unlock()
	refused := l.accounts[fn] != nil && l.accounts[fn].refusal != nil
	if p == nil && !refused {
		return
	}
	a := l.account(fn)
	a.refusal = p
	l.settle(a)
}

// Usage returns what is known of a function.
func (l *Ledger) Usage(fn lease.Function) Usage {
	l.lock()
	defer l.unlock()
	a := l.accounts[fn]
	if a == nil {
		return Usage{}
	}
	usage := Usage{Demand: a.demand, Waiting: a.waiting, LastCall: a.lastCall, Outcomes: a.outcomes, Pods: make(map[string]PodUsage, len(a.pods))}
	for _, p := range a.pods {
		pod := p.status
		pod.LastUsed = p.lastUsed
		if slices.ContainsFunc(a.shares, func(s *share) bool { return s.peek(p).busy > 0 }) {
			pod.LastUsed, usage.LastCall = l.now, l.now
		}
		usage.Pods[p.Pod.UID] = pod
	}
	return usage
}

// Functions returns those of which the Ledger knows anything.
func (l *Ledger) Functions() []lease.Function {
	l.lock()
	defer l.unlock()
	return slices.Collect(maps.Keys(l.accounts))
}

// Tick gives up on silent routers and revisits decisions that depend on time.
func (l *Ledger) Tick() {
	l.lock()
	defer l.unlock()
	l.reviewRouters()
	for a := range l.timed {
		l.settle(a)
	}
}

func (l *Ledger) lock() {
	l.mu.Lock()
	l.now = l.config.Now()
}

func (l *Ledger) unlock() {
	changed := l.changed
	l.changed = nil
	l.mu.Unlock()
	for _, fn := range changed {
		l.config.Changed(fn)
	}
}

func (l *Ledger) account(fn lease.Function) *account {
	a := l.accounts[fn]
	if a == nil {
		a = &account{fn: fn, byUID: map[string]*pod{}}
		l.accounts[fn] = a
	}
	return a
}

func (l *Ledger) settleAll() {
	for _, a := range l.accounts {
		l.settle(a)
	}
}

// settle brings a function's grants and usage in line with all that is known. Every change ends here.
func (l *Ledger) settle(a *account) {
	l.assess(a)
	if a.served() {
		for _, r := range l.routers {
			if r.connected() {
				a.share(r, l.now)
			}
		}
	}
	a.allocate(l.now)
	a.grant(l.now, l.routers)
	if a.publish(l.now) {
		l.changed = append(l.changed, a.fn)
	}

	a.shares = slices.DeleteFunc(a.shares, (*share).void)
	switch unused := len(a.pods) == 0 && len(a.shares) == 0 && a.refusal == nil; {
	case unused && !a.failedLately(l.now):
		delete(l.accounts, a.fn)
		delete(l.timed, a)
	case unused, a.timed(l.now):
		l.timed[a] = struct{}{}
	default:
		delete(l.timed, a)
	}
}

// assess works out what each pod has to lease, given the routers that are not heard from.
func (l *Ledger) assess(a *account) {
	doubt := l.inDoubt()
	for _, p := range a.pods {
		allDeclared := p.offered && !p.Shared && p.declared >= p.Slots
		p.inDoubt = doubt && p.inherited && !allDeclared
		for _, r := range l.routers {
			if !r.lost {
				continue
			}
			if p.inDoubt && !r.declared {
				a.share(r, l.now).claim(p).bound = 1
			}
			// A shared pod has no limit to protect, so it is fenced only to be rid of it.
			limited := p.offered && !p.Shared
			fenceable := limited || p.withdrawn
			if s := a.findShare(r); s != nil && s.peek(p).bound > 0 && fenceable {
				p.fenced = true
			}
		}
		if p.Once && p.inherited && !p.inDoubt && p.declared == 0 {
			p.spent = true // by a router that has died since, for all that is known
		}
	}
}
