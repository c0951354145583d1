package queue

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/delivery"
)

// Why a call is dead, in Fission's words.
const (
	reasonExhausted   = "retries exhausted"
	reasonExpired     = "expired"
	reasonRejected    = "http_4xx"
	reasonUndecodable = "undecodable_envelope"
)

const (
	// freeCuts is how many deliveries of a call may be cut off before each uses an attempt.
	freeCuts = 5
	// cacheLag is how long one router may be ignorant of a function for which another has accepted a call.
	cacheLag = 15 * time.Second
)

var (
	errStopping = errors.New("storage stopped during the delivery")
	errLost     = errors.New("the call was cancelled, or its lease has lapsed")
	errOverdue  = errors.New("no router answered within the plan's timeout")
)

// scope is whom a router's refusal is about.
type scope int

const (
	nobody scope = iota
	theFunction
	theTenant
)

// outcome is what becomes of a claimed call.
type outcome struct {
	state           delivery.State
	reason, message string
	attempts, cuts  int
	// due is the next attempt of a call that is queued again.
	due time.Time
	// result is nil unless the function, or a router in its place, has answered.
	result  *delivery.Result
	refused scope
}

// unfit returns the end of a call that must not be delivered any more.
func unfit(c *call, now time.Time) (outcome, bool) {
	o, p := outcome{attempts: c.attempts, cuts: c.cuts}, policyOf(c.Policy)
	switch {
	case c.undecodable != nil:
		o.message = c.undecodable.Error()
		return o.dead(reasonUndecodable), true
	case c.attempts >= p.maxAttempts:
		return o.dead(reasonExhausted), true
	case c.age(now) > p.maxAge:
		return o.dead(reasonExpired), true
	default:
		return o, false
	}
}

// judge decides from what [delivery.Sender.Send] has returned. Luck is between 0 and 1.
func judge(c *call, result delivery.Result, err error, now time.Time, luck float64) outcome {
	o := outcome{state: delivery.Queued, attempts: c.attempts, cuts: c.cuts, due: c.due}
	if err == nil {
		o.result, o.message = &result, fmt.Sprintf("the function answered %d", result.StatusCode)
		return o.attempted(c, result.StatusCode, now, luck)
	}
	o.message = err.Error()
	p := problem.As(err)
	switch {
	case errors.Is(err, errStopping), errors.Is(err, errLost):
		return o
	case errors.Is(err, delivery.ErrNotSent):
		o.refused, o.message = theTenant, delivery.ErrNotSent.Error() // the rest has Lodge's own addresses
		return o
	case errors.Is(err, errOverdue):
		return o.attempted(c, 0, now, luck)
	case p == nil:
		o.cuts, o.message = o.cuts+1, "the connection to the router broke during the delivery"
		if o.cuts > freeCuts {
			return o.attempted(c, 0, now, luck)
		}
		o.due = now.Add(time.Duration(luck * float64(time.Duration(o.cuts)*time.Second)))
		return o
	}
	if o.refused = scopeOf(p, c.mayOutrunCaches(now)); o.refused == theFunction {
		o.due = now // behind the others, which may be for a version that works
	}
	if o.refused != nobody {
		return o
	}
	o.result = &delivery.Result{StatusCode: p.Status, ContentType: "text/plain; charset=utf-8", Body: []byte(p.Error())}
	return o.attempted(c, p.Status, now, luck)
}

// age is what maxAge bounds.
func (c *call) age(at time.Time) time.Duration { return at.Sub(c.firstDue) - c.paused }

// mayOutrunCaches is false for a hand-over, whose wait would hold up the tenant's other destinations.
func (c *call) mayOutrunCaches(now time.Time) bool {
	return c.HandOver == nil && now.Sub(c.accepted) < cacheLag
}

// scopeOf is nobody unless the problem means that the function was not reached, and may be later.
func scopeOf(p *problem.Problem, young bool) scope {
	busy := p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable
	overPlan := p.Limit == "callsPerSecond" || p.Limit == "callsInFlight"
	switch {
	case p.Reason == lodgev1.ReasonSuspended, p.Reason == lodgev1.ReasonNotATenant, overPlan:
		return theTenant
	case busy && p.Transient(), p.Status == http.StatusInsufficientStorage:
		return theFunction
	case p.Status == http.StatusNotFound && young:
		return theFunction
	default:
		return nobody
	}
}

// attempted uses up an attempt. The status is 0 without an answer.
func (o outcome) attempted(c *call, status int, now time.Time, luck float64) outcome {
	p := policyOf(c.Policy)
	o.attempts++
	o.due = now.Add(p.backoff(o.attempts, luck))
	mayPass := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
	switch {
	case status/100 == 2:
		o.state, o.message = delivery.Succeeded, ""
	case status/100 == 4 && !mayPass:
		return o.dead(reasonRejected)
	case o.attempts >= p.maxAttempts:
		return o.dead(reasonExhausted)
	case c.age(o.due) > p.maxAge:
		return o.dead(reasonExpired)
	}
	return o
}

func (o outcome) dead(reason string) outcome {
	o.state, o.reason = delivery.Dead, reason
	return o
}

// versionGone reports whether a call should go to the live function instead.
func versionGone(c *call, err error, now time.Time) bool {
	p := problem.As(err)
	return c.version != "" && p != nil && p.Status == http.StatusNotFound && scopeOf(p, c.mayOutrunCaches(now)) == nobody
}
