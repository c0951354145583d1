package ledger

import (
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
)

// failureMemory is how long a function that has no pod left is remembered for its unanswered calls.
const failureMemory = 5 * time.Minute

// recordOutcomes takes in how a router's calls ended, whether or not their pods are still known.
func (a *account) recordOutcomes(from *router, report lease.Report, now time.Time) {
	o := &a.outcomes
	if report.Answered {
		at := now.Add(-report.AnsweredAgo)
		if at.After(o.Answered) {
			o.Answered = at
		}
		// Answers are reported at leisure, so another router's may be older than the failure.
		recovered := from == a.failedOn || !at.Before(o.Failed)
		if recovered && o.Unanswered > 0 {
			o.Unanswered, a.news = 0, true
		}
	}
	if report.Unanswered > 0 {
		o.Unanswered += report.Unanswered
		o.Failed, o.TimedOut = now, report.TimedOut
		a.failedOn, a.news = from, true
	}
}

func (a *account) failedLately(now time.Time) bool {
	return a.outcomes.Unanswered > 0 && now.Sub(a.outcomes.Failed) < failureMemory
}
