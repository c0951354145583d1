package ledger

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/holder"
)

const step = 5 * time.Millisecond

// world runs a Ledger and Holders on a fake clock, with links that delay messages.
// It fails the test if a pod gets more calls than it may, or a call is sent twice.
type world struct {
	t        *testing.T
	rand     *rand.Rand
	now      time.Time
	maxDelay time.Duration
	// flaky is the chance that a call cannot be sent to a healthy pod.
	flaky float64

	ledger  *Ledger // nil while there is no leader
	roster  []lease.Router
	changed map[lease.Function]int
	routers []*node
	pods    []*testPod
	calls   []*call
	// eachStep runs after everything else in a step.
	eachStep func()
}

type node struct {
	lease.Router
	*holder.Holder
	link            *pipe
	dead, frozen    bool
	cutOff, leaving bool
	// provable says that a leader can find out that the router is dead.
	provable bool
	ended    []string
	// check, if set, takes the checks that the router asks for.
	check    func(holder.Check)
	findings []message
}

type pipe struct {
	session  *Session
	up, down []message
	heard    time.Time
	beaten   time.Time
}

type message struct {
	at      time.Time
	deliver func()
}

type testPod struct {
	Offer
	fn                 lease.Function
	running, served    int
	withdrawn, deleted bool
	// drained is set once the Ledger has said that no router can send a call there.
	drained bool
	// A stuck pod takes calls and answers none. A silent one's fetcher does not answer either.
	stuck, silent bool
}

type call struct {
	fn      lease.Function
	length  time.Duration
	node    *node
	origin  *call // the call on the router that passed this one
	began   time.Time
	arrives time.Time // zero once it has
	waiter  *holder.Waiter
	slot    holder.Slot
	pod     *testPod
	ends    time.Time
	ending  holder.Ending
	sends   int
	waited  time.Duration
	over    bool
	err     error
}

func newWorld(t *testing.T, seed uint64, routers int) *world {
	w := &world{t: t, rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0), maxDelay: 4 * step}
	w.elect()
	for range routers {
		w.addRouter()
	}
	w.run(time.Second)
	return w
}

func function(name string) lease.Function {
	return lease.Function{Namespace: "acme", Name: name, UID: types.UID("uid-" + name)}
}

func (w *world) clock() time.Time { return w.now }

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.rand.Int64N(int64(limit) + 1))
}

func (w *world) addRouter() *node {
	id := fmt.Sprint("router", len(w.routers))
	n := &node{Router: lease.Router{ID: id, Address: id + ":8891"}}
	n.Holder = holder.New(holder.Config{Now: w.clock, Ended: func(uid string) { n.ended = append(n.ended, uid) }, Check: func(c holder.Check) { w.check(n, c) }})
	w.routers = append(w.routers, n)
	return n
}

// elect starts a leader, which knows of nothing but the roster.
func (w *world) elect() {
	w.changed = map[lease.Function]int{}
	w.ledger = New(Config{Now: w.clock, Changed: func(fn lease.Function) { w.changed[fn]++ }})
	w.ledger.Open(w.roster)
}

func (w *world) killLeader() {
	w.roster, w.ledger = w.ledger.Roster(), nil
	for _, n := range w.routers {
		w.cut(n)
	}
}

// adopt tells a new leader of the pods that exist.
func (w *world) adopt() {
	for _, p := range w.pods {
		switch p.Adopted = true; {
		case p.deleted:
		case p.withdrawn:
			w.ledger.Withdraw(p.fn, p.Pod.UID)
		default:
			w.ledger.Offer(p.fn, p.Offer)
		}
	}
}

// cut ends a router's connection, and loses what was on its way.
func (w *world) cut(n *node) {
	if n.link == nil {
		return
	}
	if n.link.session != nil && w.ledger != nil {
		n.link.session.Close()
	}
	n.link = nil
	n.Disconnect()
}

func (w *world) kill(n *node, provable bool) {
	n.dead, n.provable = true, provable
	w.cut(n)
}

func (w *world) offer(fn lease.Function, offer Offer) *testPod {
	offer.Pod = fetcherapi.Pod{UID: fmt.Sprint("pod", len(w.pods))}
	p := &testPod{Offer: offer, fn: fn}
	w.pods = append(w.pods, p)
	w.ledger.Offer(fn, offer)
	return p
}

func (w *world) withdraw(p *testPod) {
	p.withdrawn = true
	w.ledger.Withdraw(p.fn, p.Pod.UID)
}

func (w *world) delete(p *testPod) {
	p.deleted = true
	w.ledger.Forget(p.fn, p.Pod.UID)
}

func (w *world) pod(uid string) *testPod {
	return w.pods[slices.IndexFunc(w.pods, func(p *testPod) bool { return p.Pod.UID == uid })]
}

func (w *world) check(n *node, c holder.Check) {
	if n.check != nil {
		n.check(c)
		return
	}
	finding, takes := holder.Alive, step
	switch p := w.pod(c.Pod.UID); {
	case p.silent, p.stuck && c.Part == holder.Runtime:
		finding, takes = holder.Mute, time.Second
	}
	n.findings = append(n.findings, message{w.now.Add(takes), func() { c.Done(finding) }})
}

func (w *world) usage(p *testPod) PodUsage { return w.ledger.Usage(p.fn).Pods[p.Pod.UID] }

func (w *world) call(n *node, fn lease.Function, length time.Duration) *call {
	c := &call{fn: fn, length: length, node: n, began: w.now, arrives: w.now}
	w.calls = append(w.calls, c)
	return c
}

func (w *world) run(d time.Duration) {
	for end := w.now.Add(d); w.now.Before(end); {
		w.step()
	}
}

// await runs until done, which must come within limit.
func (w *world) await(what string, limit time.Duration, done func() bool) {
	w.t.Helper()
	for end := w.now.Add(limit); !done(); w.step() {
		if !w.now.Before(end) {
			w.t.Fatalf("not within %s: %s", limit, what)
		}
	}
}

// finish runs until the calls are over, and checks that each was served.
func (w *world) finish(limit time.Duration, calls ...*call) {
	w.t.Helper()
	w.await("the calls end", limit, func() bool { return !slices.ContainsFunc(calls, func(c *call) bool { return !c.over }) })
	for _, c := range calls {
		if c.err != nil {
			w.t.Fatalf("a call failed: %v", c.err)
		}
	}
}

func (w *world) step() {
	w.now = w.now.Add(step)
	tick := w.now.UnixNano()%int64(lease.TickInterval) == 0
	if tick && w.ledger != nil {
		w.ledger.Tick()
	}
	for _, n := range w.routers {
		if tick && n.dead && n.provable && w.ledger != nil {
			w.ledger.Dead(n.ID)
		}
		if tick && !n.dead && !n.frozen {
			n.Tick()
			w.deliver(&n.findings)
		}
		if !n.dead {
			w.exchange(n)
		}
	}
	for _, c := range slices.Clone(w.calls) {
		w.advance(c)
	}
	w.calls = slices.DeleteFunc(w.calls, func(c *call) bool { return c.over })
	if w.eachStep != nil {
		w.eachStep()
	}
}

func (w *world) post(queue *[]message, deliver func()) {
	*queue = append(*queue, message{w.now.Add(w.upTo(w.maxDelay)), deliver})
}

func (w *world) deliver(queue *[]message) {
	for len(*queue) > 0 && !(*queue)[0].at.After(w.now) {
		next := (*queue)[0]
		*queue = (*queue)[1:]
		next.deliver()
	}
}

// exchange does for one router what packages uplink and downlink do.
func (w *world) exchange(n *node) {
	if n.link == nil {
		if w.ledger != nil && !n.frozen && !n.cutOff {
			w.connect(n)
		}
		return
	}
	link := n.link
	if !n.frozen {
		w.deliver(&link.down)
		if reports, leaving := n.Reports(), n.leaving; len(reports) > 0 || w.now.Sub(link.beaten) >= time.Second {
			link.beaten = w.now
			w.post(&link.up, func() {
				link.heard = w.now
				link.session.Receive(reports)
				if leaving {
					link.session.Drain()
				}
			})
		}
	}
	w.deliver(&link.up)
	if link.session == nil {
		return
	}
	if grants := link.session.Grants(); len(grants) > 0 {
		w.post(&link.down, func() {
			for _, grant := range grants {
				n.Apply(grant)
			}
		})
	}
	if w.now.Sub(link.heard) > 4*time.Second {
		w.cut(n)
	}
}

func (w *world) connect(n *node) {
	link := &pipe{heard: w.now}
	n.link = link
	declaration := n.Declare(n.Router)
	w.post(&link.up, func() {
		var err error
		if link.session, err = w.ledger.Join(declaration); err != nil {
			w.t.Fatalf("Join() = %v", err)
		}
		w.post(&link.down, n.Connect)
	})
}

func (w *world) drain(n *node) {
	n.leaving = true
	n.Drain()
	if n.link != nil {
		n.link.beaten = time.Time{}
	}
}

// leave reports whether a draining router has gone.
func (w *world) leave(n *node) bool {
	if n.frozen || !n.Idle() || slices.ContainsFunc(w.calls, func(c *call) bool { return c.node == n }) {
		return false
	}
	n.Surrender()
	if n.link != nil && n.link.session != nil {
		n.link.session.Leave()
	}
	w.kill(n, true)
	return true
}

var (
	errRouterDied = errors.New("the router died")
	errNoAnswer   = errors.New("the pod gave no answer")
)

// timeout is how long a call to a stuck pod takes.
const timeout = 2 * time.Second

func (w *world) advance(c *call) {
	n := c.node
	if c.pod != nil && c.pod.silent && c.slot.Reachable.Err() != nil {
		c.ends, c.ending, c.err = w.now, holder.Lost, errNoAnswer
	}
	if ended := n.dead || !w.now.Before(c.ends); c.pod != nil && ended {
		c.pod.running--
		c.pod = nil
	}
	switch {
	case c.over:
	case n.dead:
		w.end(c, errRouterDied)
	case n.frozen:
	case !c.arrives.IsZero():
		if !w.now.Before(c.arrives) {
			c.arrives = time.Time{}
			var err error
			if c.slot, c.waiter, err = n.Enter(c.fn, holder.Options{MayPass: c.origin == nil, MaxWait: time.Hour}); err != nil {
				w.end(c, err)
			} else if c.waiter == nil {
				w.send(c)
			}
		}
	case c.waiter != nil:
		if c.waiter.Answered() {
			var err error
			c.slot, err = n.Await(w.t.Context(), c.waiter)
			if c.waiter = nil; err != nil {
				w.end(c, err)
			} else {
				w.send(c)
			}
		}
	case c.pod == nil && !c.ends.IsZero():
		w.end(c, c.err)
	}
}

func (w *world) send(c *call) {
	if c.slot.Pod == nil {
		peer := w.routers[slices.IndexFunc(w.routers, func(n *node) bool { return n.Address == c.slot.Peer })]
		switch {
		case c.origin != nil:
			w.t.Fatal("a call was passed twice")
		case peer.dead:
			c.waiter = c.node.Reenter(&c.slot)
		default:
			passed := w.call(peer, c.fn, c.length)
			passed.origin, passed.arrives = c, w.now.Add(w.upTo(w.maxDelay))
		}
		return
	}
	p := w.pod(c.slot.Pod.UID)
	if p.drained {
		w.t.Fatalf("%s had a slot of %s after Held was false", c.node.ID, p.Pod.UID)
	}
	if p.deleted || w.rand.Float64() < w.flaky {
		c.waiter = c.node.Reenter(&c.slot)
		return
	}
	first := c
	if c.origin != nil {
		first = c.origin
	}
	first.sends++
	first.waited = w.now.Sub(first.began)
	p.running++
	p.served++
	c.pod, c.ends = p, w.now.Add(c.length)
	if p.stuck {
		c.ends, c.ending, c.err = w.now.Add(timeout), holder.TimedOut, errNoAnswer
	}
	if p.silent {
		c.ends = w.now.Add(time.Hour)
	}
	switch {
	case first.sends > 1:
		w.t.Fatal("a call was sent twice")
	case p.fn != c.fn:
		w.t.Fatalf("a call of %v went to a pod of %v", c.fn, p.fn)
	case p.Once && p.served > 1:
		w.t.Fatalf("%s was used twice", p.Pod.UID)
	case !p.Shared && p.running > max(p.Slots, 1):
		w.t.Fatalf("%s has %d calls and %d slots", p.Pod.UID, p.running, p.Slots)
	}
}

func (w *world) end(c *call, err error) {
	c.over, c.err = true, err
	if err == nil {
		c.slot.Answered(w.now)
	}
	c.slot.End(c.ending)
	if c.origin != nil && !c.origin.over {
		c.origin.ends, c.origin.err = w.now, err
	}
}

// checkEmpty fails unless both sides have dropped all their state.
func (w *world) checkEmpty() {
	w.t.Helper()
	w.run(5 * time.Second)
	w.now = w.now.Add(failureMemory)
	for _, n := range w.routers {
		if n.link != nil {
			n.link.heard = w.now
		}
	}
	w.await("the Ledger drops its state", time.Second, func() bool { return len(w.ledger.accounts)+len(w.ledger.timed) == 0 })
	for _, n := range w.routers {
		w.await(n.ID+" drops its state", 5*time.Second, func() bool {
			return n.dead || n.Empty()
		})
	}
}
