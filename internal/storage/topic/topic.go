// Package topic keeps tenants' built-in topics and delivers them to their
// triggers, and holds the events that wait for a tenant's broker.
//
// Every transaction that changes a tenant's events first locks that tenant's
// [account]. So events commit in the order of their numbers, a reader cannot
// pass one that commits late, and the counts are exact.
//
// A subscription with nothing to do is a row that no query visits. One with
// work is leased by one replica, which delivers an event at a time.
package topic

import (
	"context"
	"sync"
	"time"

	"k8s.io/utils/keymutex"

	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const tenantLocks = 256

// Sender is a [delivery.Sender].
type Sender interface {
	Send(ctx context.Context, to delivery.Target, call delivery.Request, keep int64) (delivery.Result, error)
}

// pace is how long things take. Tests hurry it.
type pace struct {
	// look is how often a replica asks for work that others left, and lease how long a dead one keeps its own.
	look, lease time.Duration
	// retry is the pause between attempts, and the first of the pauses that double.
	retry time.Duration
}

// Service is one replica's part in topics.
type Service struct {
	env     service.Env
	sender  Sender
	pace    pace
	metrics *metrics
	// writers queue here for a tenant's account, so that a busy tenant takes one connection and not the pool.
	writers keymutex.KeyMutex
	wake    chan struct{}
	turns   turns
	claims  waiters
	// stopped ends the claims that wait, so that they do not hold up the server's end.
	stopped chan struct{}
}

// New returns a Service that delivers nothing until it is run.
func New(env service.Env, sender Sender) (*Service, error) {
	s := &Service{
		env: env, sender: sender, metrics: newMetrics(),
		pace:    pace{look: time.Second, lease: 6 * time.Second, retry: 500 * time.Millisecond},
		writers: keymutex.NewHashed(tenantLocks), wake: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	return s, s.metrics.register(env.Metrics)
}

// Run delivers events and enforces their retention until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { s.dispatch(ctx) })
	tasks.Go(func() { s.every(ctx, s.pace.lease/3, "renew the leases of subscriptions", s.renew) })
	tasks.Go(func() { s.every(ctx, s.pace.look, "look for events in outboxes", s.wakeClaims) })
	tasks.Go(func() { s.every(ctx, sweepInterval, "delete old events", s.sweep) })
	<-ctx.Done()
	close(s.stopped)
	tasks.Wait()
}

// Published starts the delivery of what [Service.Publish] wrote, once that is committed.
func (s *Service) Published(tenant membership.Tenant) {
	s.wakeDispatcher()
	s.claims.wake(tenant.UID)
}

func (s *Service) every(ctx context.Context, interval time.Duration, what string, work func(context.Context, time.Time) error) {
	for failing := false; sleep.For(ctx, interval); {
		err := work(ctx, time.Now())
		if !failing {
			s.warn(ctx, what, err)
		}
		failing = err != nil
	}
}

func (s *Service) warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		s.env.Log.WarnContext(ctx, "could not "+what+"; retrying", "error", err)
	}
}

// doubled is the pause after so many earlier ones.
func doubled(first time.Duration, earlier int, longest time.Duration) time.Duration {
	return min(first<<min(earlier, 20), longest)
}
