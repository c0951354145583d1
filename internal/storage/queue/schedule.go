package queue

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
)

// notice says that a lane has a queued call.
type notice struct {
	lane
	namespace string
	due       time.Time
}

// inbox carries news to the dispatcher, and never makes their sender wait.
type inbox struct {
	wake chan struct{}

	mu      sync.Mutex
	notices map[lane]notice
	changed bool
}

func newInbox() *inbox { return &inbox{wake: make(chan struct{}, 1), notices: map[lane]notice{}} }

// post is for calls that have been committed.
func (in *inbox) post(notices ...notice) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, n := range notices {
		if known, ok := in.notices[n.lane]; !ok || n.due.Before(known.due) {
			in.notices[n.lane] = n
		}
	}
	in.ring()
}

func (in *inbox) tenantChanged(string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.changed = true
	in.ring()
}

func (in *inbox) ring() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

func (in *inbox) take() (notices map[lane]notice, changed bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	notices, changed = in.notices, in.changed
	in.notices, in.changed = map[lane]notice{}, false
	return notices, changed
}

// schedule has the tenants with calls that are queued, or that this replica delivers. An idle tenant is not in it.
type schedule struct {
	lookup  func(namespace string) (membership.Tenant, bool)
	tenants map[types.UID]*tenantState
	turn    uint64
}

// standing is what tenants and functions take turns by.
type standing struct {
	running  int
	served   uint64
	throttle throttle
}

type tenantState struct {
	standing
	namespace string
	// tenant is the last that was known. While it is not active, its calls wait.
	tenant    membership.Tenant
	active    bool
	functions map[string]*functionState
}

type functionState struct {
	standing
	// due is no later than that of the first queued call, and zero if there is none.
	due time.Time
}

func (s *schedule) note(n notice) {
	t := s.tenants[n.tenant]
	if t == nil {
		t = &tenantState{namespace: n.namespace, functions: map[string]*functionState{}}
		s.tenants[n.tenant] = t
		s.look(n.tenant, t)
	}
	f := t.functions[n.function]
	if f == nil {
		f = &functionState{}
		t.functions[n.function] = f
	}
	f.due = earlier(f.due, n.due)
}

func (s *schedule) look(uid types.UID, t *tenantState) {
	tenant, ok := s.lookup(t.namespace)
	same := ok && tenant.UID == uid
	if same {
		t.tenant = tenant
	}
	t.active = same && !tenant.Suspended && tenant.Plan.Closed() == nil
}

func (s *schedule) lookAgain() {
	for uid, t := range s.tenants {
		s.look(uid, t)
	}
}

// reset replaces what is known of queued calls with a survey of the database.
func (s *schedule) reset(heads []notice) {
	for _, t := range s.tenants {
		for _, f := range t.functions {
			f.due = time.Time{}
		}
	}
	for _, head := range heads {
		s.note(head)
	}
	for uid, t := range s.tenants {
		for function := range t.functions {
			s.tidy(lane{uid, function})
		}
	}
}

// contenders returns who has calls due, and when the next of the others will. Running has the counts of all replicas, if there are others.
func (s *schedule) contenders(now time.Time, running map[lane]int) (due []*contender, next time.Time) {
	ofTenant := map[types.UID]int{}
	for l, count := range running {
		ofTenant[l.tenant] += count
	}
	for uid, t := range s.tenants {
		if !t.active {
			continue
		}
		var functions []*contender
		for name, f := range t.functions {
			if f.due.IsZero() {
				continue
			}
			if at := later(f.due, later(f.throttle.until, t.throttle.until)); at.After(now) {
				next = earlier(next, at)
				continue
			}
			l := lane{uid, name}
			functions = append(functions, &contender{lane: l, running: max(f.running, running[l]), window: f.throttle.window(), served: f.served})
		}
		if functions != nil {
			due = append(due, &contender{
				functions: functions, running: max(t.running, ofTenant[uid]),
				limit: tenantLimit(t.tenant.Plan), window: t.throttle.window(), served: t.served,
			})
		}
	}
	return due, next
}

// claimed records a lane's turn.
func (s *schedule) claimed(l lane, count int, next time.Time) {
	t := s.tenants[l.tenant]
	f := t.functions[l.function]
	s.turn++
	t.running, t.served = t.running+count, s.turn
	f.running, f.served, f.due = f.running+count, s.turn, next
	s.tidy(l)
}

// answered slows down or speeds up whom an outcome is about.
func (s *schedule) answered(l lane, o outcome, now time.Time) {
	t := s.tenants[l.tenant]
	f := t.functions[l.function]
	switch {
	case o.refused == theTenant:
		t.throttle = t.throttle.refused(now, t.running)
	case o.refused == theFunction:
		f.throttle = f.throttle.refused(now, f.running)
	case o.result != nil:
		t.throttle, f.throttle = t.throttle.answered(), f.throttle.answered()
	}
}

func (s *schedule) released(l lane) {
	t := s.tenants[l.tenant]
	t.running--
	t.functions[l.function].running--
	s.tidy(l)
}

func (s *schedule) tidy(l lane) {
	t := s.tenants[l.tenant]
	if f := t.functions[l.function]; f.running == 0 && f.due.IsZero() {
		delete(t.functions, l.function)
	}
	if len(t.functions) == 0 {
		delete(s.tenants, l.tenant)
	}
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() {
		return b
	}
	if b.IsZero() || a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
