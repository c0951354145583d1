package queue

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/storage/database"
)

const (
	// steadyBeats is how long the database must have answered before a lease counts as lapsed: its holder could not renew it either.
	steadyBeats = 3
	// loneSurveyBeats is how rarely a replica that has no peers looks for calls that it was not told of.
	loneSurveyBeats = 60
	// maxSettleFailures is how often one call's outcome is offered to a database that refuses it. Then its lease lapses.
	maxSettleFailures = 3
)

// dispatcher is one loop, which alone touches its fields. Each delivery has a goroutine besides.
type dispatcher struct {
	*Queue
	schedule schedule
	// shared is whether other replicas may be at work.
	shared bool
	// paused has the tenants with a pause that lasts, as far as this replica knows.
	paused map[types.UID]bool

	// flights has each claimed call until its outcome is stored.
	flights map[lease]*flight
	landing chan *flight
	landed  []*flight

	nextBeat, nextSurvey, steadyFrom time.Time
	failing                          bool
}

func newDispatcher(q *Queue) *dispatcher {
	return &dispatcher{
		Queue:    q,
		schedule: schedule{lookup: q.env.Lookup, tenants: map[types.UID]*tenantState{}},
		shared:   q.env.DB.Dialect == database.Postgres,
		flights:  map[lease]*flight{},
		paused:   map[types.UID]bool{},
		landing:  make(chan *flight, maxInFlight),
	}
}

func (d *dispatcher) run(ctx context.Context) {
	// A transaction that is under way at the stop finishes, so that its calls can be handed back.
	work := context.WithoutCancel(ctx)
	d.steadyFrom = time.Now().Add(steadyBeats * d.pace.beat)
	for ctx.Err() == nil {
		next, err := d.step(work)
		d.report(ctx, err)
		wake, landing := d.inbox.wake, d.landing
		if err != nil {
			next, wake, landing = time.Now().Add(d.pace.beat/2), nil, nil
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case f := <-landing:
			d.land(f)
		case <-time.After(time.Until(next)):
		}
	}
	d.stop(work)
}

// step does a bounded amount of each kind of work, and returns when there is more.
func (d *dispatcher) step(ctx context.Context) (time.Time, error) {
	if err := d.beat(ctx); err != nil {
		return time.Time{}, err
	}
	if err := d.settleLanded(ctx); err != nil {
		return time.Time{}, err
	}
	notices, changed := d.inbox.take()
	if changed {
		d.schedule.lookAgain()
	}
	for _, n := range notices {
		d.schedule.note(n)
	}
	morePauses, err := d.notePauses(ctx)
	if err != nil {
		return time.Time{}, err
	}
	next, err := d.start(ctx)
	if len(d.landed) > 0 || morePauses {
		next = time.Now()
	}
	return earlier(next, d.nextBeat), err
}

func (d *dispatcher) report(ctx context.Context, err error) {
	if err != nil {
		d.metrics.failures.Inc()
		d.steadyFrom = time.Now().Add(steadyBeats * d.pace.beat)
		d.nextSurvey = time.Time{}
	}
	switch {
	case err != nil && !d.failing:
		d.env.Log.ErrorContext(ctx, "asynchronous calls wait for the database", "error", err)
	case err == nil && d.failing:
		d.env.Log.InfoContext(ctx, "asynchronous calls are delivered again")
	}
	d.failing = err != nil
}

// beat keeps this replica's leases, and learns what other replicas have left.
func (d *dispatcher) beat(ctx context.Context) error {
	now := time.Now()
	if now.Before(d.nextBeat) {
		return nil
	}
	if err := d.renewLeases(ctx, now); err != nil {
		return err
	}
	var reclaimed int64
	if now.After(d.steadyFrom) {
		var err error
		if reclaimed, err = d.reclaim(ctx, now); err != nil {
			return err
		}
		d.metrics.lapsed.Add(float64(reclaimed))
	}
	if d.shared || reclaimed > 0 || now.After(d.nextSurvey) {
		heads, err := d.survey(ctx)
		if err != nil {
			return err
		}
		paused, err := d.pausedTenants(ctx)
		if err != nil {
			return err
		}
		d.schedule.reset(heads)
		d.paused = paused
		d.nextSurvey = now.Add(loneSurveyBeats * d.pace.beat)
	}
	d.nextBeat = time.Now().Add(d.pace.beat)
	return nil
}

// renewLeases hangs up on each call that is no longer this replica's.
func (d *dispatcher) renewLeases(ctx context.Context, now time.Time) error {
	if len(d.flights) == 0 {
		return nil
	}
	claims := map[any]bool{}
	for l := range d.flights {
		claims[l.claim] = true
	}
	held, err := d.renew(ctx, slices.Collect(maps.Keys(claims)), now)
	if err != nil {
		return err
	}
	for l, f := range d.flights {
		if !held[l] {
			f.hangUp(errLost)
		}
	}
	return nil
}

// start claims and delivers calls, and returns when to try again if nothing else happens.
func (d *dispatcher) start(ctx context.Context) (time.Time, error) {
	now := time.Now()
	due, next := d.schedule.contenders(now, nil)
	grants := turns(due, len(d.flights))
	if len(grants) > 0 && d.shared {
		running, err := d.running(ctx)
		if err != nil {
			return next, err
		}
		due, _ = d.schedule.contenders(now, running)
		grants = turns(due, len(d.flights))
	}
	if len(grants) == 0 {
		return next, nil
	}
	hauls, err := d.claim(ctx, grants, now)
	if err != nil {
		return next, err
	}
	for l, h := range hauls {
		for _, c := range h.calls {
			f := &flight{call: c, owner: d.schedule.tenants[l.tenant].tenant}
			var flying context.Context
			flying, f.hangUp = context.WithCancelCause(ctx)
			d.flights[lease{c.id, c.claim}] = f
			go func() {
				f.outcome = d.deliver(flying, f)
				d.landing <- f
			}()
		}
		d.schedule.claimed(l, len(h.calls), h.next)
	}
	d.metrics.inFlight.Set(float64(len(d.flights)))
	return now, nil
}

func (d *dispatcher) land(f *flight) {
	f.hangUp(nil)
	d.schedule.answered(f.lane, f.outcome, time.Now())
	d.landed = append(d.landed, f)
}

// settleLanded stores one batch of outcomes. After a failure each goes alone, so that none can hold up the others.
func (d *dispatcher) settleLanded(ctx context.Context) error {
	for len(d.landing) > 0 {
		d.land(<-d.landing)
	}
	if len(d.landed) == 0 {
		return nil
	}
	batch := d.landed[:settleBatch(d.landed)]
	notices, err := d.settle(ctx, batch)
	if err != nil && outage(err) {
		return err
	}
	if err != nil {
		for _, f := range batch {
			f.failures++
		}
		if batch[0].failures < maxSettleFailures {
			return nil
		}
		d.metrics.failures.Inc()
		d.env.Log.ErrorContext(ctx, "a call's outcome cannot be stored, so it will be delivered again", "tenant", batch[0].owner.Name, "call", batch[0].id, "error", err)
	}
	for _, n := range notices {
		d.schedule.note(n)
	}
	for _, f := range batch {
		delete(d.flights, lease{f.id, f.claim})
		d.schedule.released(f.lane)
	}
	d.landed = slices.Delete(d.landed, 0, len(batch))
	d.metrics.inFlight.Set(float64(len(d.flights)))
	return nil
}

// stop lets short calls finish, and hands back the others.
func (d *dispatcher) stop(ctx context.Context) {
	grace := time.After(d.pace.grace)
	hangUp := func() {
		for _, f := range d.flights {
			f.hangUp(errStopping)
		}
	}
	defer hangUp()
	for len(d.flights) > 0 {
		if len(d.landed) == 0 {
			select {
			case f := <-d.landing:
				d.land(f)
			case <-grace:
				hangUp()
			}
		}
		if err := d.settleLanded(ctx); err != nil {
			d.env.Log.WarnContext(ctx, "calls cannot be handed back, and wait for their leases to lapse", "calls", len(d.flights), "error", err)
			return
		}
	}
}
