package queue

import (
	"time"

	"k8s.io/utils/ptr"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// policy is a function's spec.invocation with Fission's defaults filled in.
type policy struct {
	maxAttempts             int
	backoffBase, backoffCap time.Duration
	jitter                  bool
	maxAge                  time.Duration
	onSuccess, onFailure    *fissionv1.Destination
}

func policyOf(given *fissionv1.Invocation) policy {
	spec := ptr.Deref(given, fissionv1.Invocation{})
	retry := ptr.Deref(spec.Retry, fissionv1.Retry{})
	return policy{
		maxAttempts: max(1, int(ptr.Deref(retry.MaxAttempts, 3))),
		backoffBase: durationOr(retry.BackoffBase, time.Second),
		backoffCap:  durationOr(retry.BackoffCap, 5*time.Minute),
		jitter:      ptr.Deref(retry.Jitter, true),
		maxAge:      durationOr(spec.MaxAge, 6*time.Hour),
		onSuccess:   spec.OnSuccess,
		onFailure:   spec.OnFailure,
	}
}

func durationOr(given fissionv1.Duration, unset time.Duration) time.Duration {
	if d, err := time.ParseDuration(string(given)); err == nil {
		return d
	}
	return unset
}

// backoff is the wait after an attempt, counted from 1. Luck is between 0 and 1.
func (p policy) backoff(attempt int, luck float64) time.Duration {
	wait := p.backoffCap
	if doublings := attempt - 1; p.backoffBase <= wait>>doublings {
		wait = p.backoffBase << doublings
	}
	if p.jitter {
		return time.Duration(luck * float64(wait))
	}
	return wait
}
