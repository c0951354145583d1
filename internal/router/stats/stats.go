// Package stats counts calls for metrics, usage and canaries. A call costs one
// map lookup and a few atomic additions; labels are made only for a scrape.
package stats

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/tally"
	"lodge.dev/lodge/internal/protocol/usage"
)

// A label set is a function, a path, a method and a status code. Calls beyond
// these bounds are counted under their tenant's overflow set.
const (
	MaxSetsPerTenant = 500
	MaxSets          = 10_000
)

// idleAfter is when a path without calls gives its label sets back.
const idleAfter = time.Hour

// Key names a way to a function.
type Key struct {
	Function types.UID
	// Trigger and Path are empty for a call by name.
	Trigger types.UID
	Path    string
}

// Subject is what a Key stands for.
type Subject struct {
	Namespace, Function, Trigger string
	TenantUID                    types.UID
}

// Book holds every entry. It is a Prometheus collector.
type Book struct {
	table *routing.Table
	meter *usage.Meter
	epoch string
	descs descs

	// sweeping guards the entries' lastUsed, and lets only one drop them.
	sweeping sync.Mutex

	mu      sync.RWMutex
	entries map[Key]*Entry
	tenants map[types.UID]*tenantSets
	sets    int
}

// tenantSets lasts as long as the tenant has entries.
type tenantSets struct {
	name          string
	entries, sets int
	overflow      counts
}

// Entry counts the calls of one Key.
type Entry struct {
	Usage *usage.Counter

	book    *Book
	key     Key
	subject Subject
	tenant  *tenantSets

	// outcomes is replaced, under the book's lock, and never changed.
	outcomes atomic.Pointer[[]*outcome]
	inFlight [otherMethod + 1]atomic.Int32
	// judged and failed are for canaries.
	judged, failed atomic.Int64
	used           atomic.Bool
	lastUsed       time.Time
}

type outcome struct {
	method Method
	code   int
	counts
}

type counts struct {
	calls, errors atomic.Int64
	// untilHeader and untilEnd are in microseconds.
	untilHeader, untilEnd atomic.Int64
}

// NewBook returns a book whose entries last no longer than their objects in table.
func NewBook(table *routing.Table, meter *usage.Meter) *Book {
	return &Book{
		table: table, meter: meter, epoch: rand.Text(), descs: newDescs(),
		entries: map[Key]*Entry{}, tenants: map[types.UID]*tenantSets{},
	}
}

// For returns the entry of a target that has a function.
func (b *Book) For(target *routing.Target) *Entry {
	key := Key{Function: target.Function.UID}
	subject := Subject{Namespace: target.Tenant.Name, TenantUID: target.Tenant.UID, Function: target.Function.Name}
	if target.Trigger != nil {
		key.Trigger, key.Path, subject.Trigger = target.Trigger.UID, routing.PathOf(target.Trigger), target.Trigger.Name
	}
	return b.Entry(key, subject)
}

// Entry returns the entry of a key.
func (b *Book) Entry(key Key, subject Subject) *Entry {
	b.mu.RLock()
	e := b.entries[key]
	if e != nil && !e.used.Load() {
		e.used.Store(true)
	}
	b.mu.RUnlock()
	if e != nil {
		return e
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	if e = b.entries[key]; e != nil {
		return e
	}
	tenant := b.tenants[subject.TenantUID]
	if tenant == nil {
		tenant = &tenantSets{name: subject.Namespace}
		b.tenants[subject.TenantUID] = tenant
	}
	tenant.entries++
	e = &Entry{
		Usage: b.meter.For(subject.Namespace, subject.TenantUID, subject.Function),
		book:  b, key: key, subject: subject, tenant: tenant, lastUsed: time.Now(),
	}
	e.outcomes.Store(new([]*outcome))
	b.entries[key] = e
	return e
}

// Begin counts a call as in flight until End.
func (e *Entry) Begin(method Method) { e.inFlight[method].Add(1) }

// End counts how a call ended.
func (e *Entry) End(method Method, code int, untilHeader, untilEnd time.Duration) {
	e.inFlight[method].Add(-1)
	c := e.find(method, code)
	if c == nil {
		c = e.add(method, code)
	}
	c.calls.Add(1)
	if code >= http.StatusBadRequest {
		c.errors.Add(1)
	}
	c.untilHeader.Add(untilHeader.Microseconds())
	c.untilEnd.Add(untilEnd.Microseconds())
}

// Judge counts a call whose outcome was up to the function.
func (e *Entry) Judge(failed bool) {
	e.judged.Add(1)
	if failed {
		e.failed.Add(1)
	}
}

func (e *Entry) find(method Method, code int) *counts {
	for _, o := range *e.outcomes.Load() {
		if o.method == method && o.code == code {
			return &o.counts
		}
	}
	return nil
}

func (e *Entry) add(method Method, code int) *counts {
	b := e.book
	b.mu.Lock()
	defer b.mu.Unlock()
	if c := e.find(method, code); c != nil {
		return c
	}
	if b.entries[e.key] != e || e.tenant.sets >= MaxSetsPerTenant || b.sets >= MaxSets {
		return &e.tenant.overflow
	}
	e.tenant.sets++
	b.sets++
	o := &outcome{method: method, code: code}
	e.outcomes.Store(new(append(slices.Clone(*e.outcomes.Load()), o)))
	return &o.counts
}

// Sweep drops the entries whose objects have gone, and those that have long been idle.
func (b *Book) Sweep(now time.Time) {
	b.sweeping.Lock()
	defer b.sweeping.Unlock()
	// Every call needs the book, so it is not held while all entries are judged.
	b.mu.RLock()
	entries := slices.Collect(maps.Values(b.entries))
	b.mu.RUnlock()
	for _, e := range entries {
		if e.used.Swap(false) || e.busy() {
			e.lastUsed = now
		}
		exists, weighted := b.standing(e)
		idle := !weighted && now.Sub(e.lastUsed) >= idleAfter
		if !exists || idle {
			b.drop(e)
		}
	}
}

func (b *Book) drop(e *Entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.entries, e.key)
	sets := len(*e.outcomes.Load())
	b.sets -= sets
	e.tenant.sets -= sets
	if e.tenant.entries--; e.tenant.entries == 0 {
		delete(b.tenants, e.subject.TenantUID)
	}
}

func (e *Entry) busy() bool {
	for method := range e.inFlight {
		if e.inFlight[method].Load() > 0 {
			return true
		}
	}
	return false
}

func (b *Book) standing(e *Entry) (exists, weighted bool) {
	if fn := b.table.Function(e.subject.Namespace, e.subject.Function); fn == nil || !b.answersAs(fn, e.key.Function) {
		return false, false
	}
	if e.key.Trigger == "" {
		return true, false
	}
	trigger := b.table.Trigger(e.subject.Namespace, e.subject.Trigger)
	if trigger == nil || trigger.UID != e.key.Trigger || routing.PathOf(trigger) != e.key.Path {
		return false, false
	}
	ref := trigger.Spec.FunctionReference
	return true, ref.Type == fissionv1.FunctionReferenceWeights || ref.Alias != ""
}

// answersAs reports whether uid is fn's or that of one of its versions.
func (b *Book) answersAs(fn *fissionv1.Function, uid types.UID) bool {
	return fn.UID == uid || slices.ContainsFunc(b.table.Versions(fn), func(v *fissionv1.FunctionVersion) bool { return v.UID == uid })
}

// Tally returns the counts of each function that a trigger names or, if it names an alias, of each of the function's versions.
func (b *Book) Tally(trigger *fissionv1.HTTPTrigger) tally.Tally {
	sums := tally.Tally{Epoch: b.epoch, Functions: map[string]tally.Count{}}
	for _, name := range routing.FunctionsOf(trigger) {
		switch fn := b.table.Function(trigger.Namespace, name); {
		case fn == nil:
			sums.Functions[name] = tally.Count{}
		case trigger.Spec.FunctionReference.Alias == "":
			sums.Functions[name] = b.judged(trigger, fn.UID)
		default:
			for _, v := range b.table.Versions(fn) {
				sums.Functions[v.Name] = b.judged(trigger, v.UID)
			}
		}
	}
	return sums
}

func (b *Book) judged(trigger *fissionv1.HTTPTrigger, function types.UID) (count tally.Count) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if e := b.entries[Key{Function: function, Trigger: trigger.UID, Path: routing.PathOf(trigger)}]; e != nil {
		// Errors are read first, so that they never exceed calls.
		count.Errors = e.failed.Load()
		count.Calls = e.judged.Load()
	}
	return count
}
