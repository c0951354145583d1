package function

import (
	"cmp"
	"context"
	"errors"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/lease"
)

func (s *Scaler) reconcile(ctx context.Context, key lease.Function) (time.Duration, error) {
	target, resolveErr := s.resolve(ctx, key)
	again, err := s.step(ctx, key, target)
	return again, errors.Join(resolveErr, err)
}

// step takes a function one step towards its target, and returns when it needs the next.
func (s *Scaler) step(ctx context.Context, key lease.Function, target target) (time.Duration, error) {
	seen := s.observe(key, target)
	d, m := decide(seen, s.recall(key), s.Now())
	s.apply(seen, d)

	answers, err := s.provide(ctx, d.wants)
	// What callers and status are told rests on the sources' last answers, so news from them comes first.
	if !answers.pool.Same(m.answers.pool) || !answers.deployment.Same(m.answers.deployment) {
		d.forget, d.hurry = false, true
		// Under load the time to come back changes at every step, so this refusal cannot wait for two equal answers.
		wasBusy := d.refusal != nil && d.refusal.Reason == lodgev1.ReasonStartsBusy
		if busy := cmp.Or(answers.pool.Busy, answers.deployment.Busy); wasBusy && busy != nil {
			s.Ledger.Refuse(key, busy)
		}
	} else {
		s.Ledger.Refuse(key, d.refusal)
		s.publish(key, d.report)
	}
	m.answers = answers

	s.remember(seen, m, d.forget)
	if d.hurry {
		s.wake(key)
	}
	return d.again, err
}

func (s *Scaler) recall(key lease.Function) memory {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.memories[key]
}

// remember keeps nothing of a function that has nothing going on, so that an idle tenant costs no memory here.
func (s *Scaler) remember(seen observation, m memory, forget bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !forget {
		s.memories[seen.key] = m
		return
	}
	delete(s.memories, seen.key)
	if seen.fn == nil || seen.tenant.UID == "" {
		s.metrics.forget(seen.key)
	}
}
