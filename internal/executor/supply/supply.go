// Package supply is what a function asks of the places that its pods come from:
// an Environment's pool, or a Deployment of its own.
package supply

import (
	"context"
	"errors"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
)

// ErrMoved means that the [Stock] on which a [Want] rests has changed since it was read.
var ErrMoved = errors.New("the source has changed")

// Source starts pods for functions and gives them their code. Every source is
// asked at every reconcile, because a function may be moving from one to another.
type Source interface {
	// Stock does not wait for the network.
	Stock(fn lease.Function) Stock
	// Provide brings the stock in line with want. It is never called twice at once for one function.
	Provide(ctx context.Context, want Want) (Answer, error)
}

// Stock is what a source holds for a function. The zero value is nothing.
type Stock struct {
	Exists bool
	// Pods are a Deployment's replicas, or those that a pool still owes: it hands each pod over as it loads it.
	Pods int
	// Revision is the one that a Deployment's pods are started with.
	Revision string
}

// Want is what a source is to hold for a function.
type Want struct {
	Function lease.Function
	Plan     membership.Plan
	// Stock and Last are what the source held and answered when this was decided.
	Stock Stock
	Last  Answer

	// Revision is nil if the source is to start nothing new.
	Revision *revision.Revision
	// Pods is what [Stock.Pods] should be.
	Pods int
	// Load is the most spares that may be given the code now.
	Load int
	// Class is how urgent the next pod is. Timeout is how long the calls that wait for it can.
	Class   capacity.Class
	Timeout time.Duration
	// Standing says that a pod is wanted even without those calls.
	Standing bool
	// LastCall keeps a pool active while warm pods take the calls.
	LastCall time.Time
	// Squeeze lets an update take the room of an old pod.
	Squeeze bool
	// End removes all that the source holds.
	End bool
}

// Answer is why a source falls short of a [Want]. The zero value means that it does not.
type Answer struct {
	// Obstacle keeps pods from coming.
	Obstacle *problem.Problem
	// Busy answers calls that would wait too long for a turn to start a pod. It is no fault of the function.
	Busy *problem.Problem
	// Unscaled is why the autoscaler of that Generation of the Function was refused.
	Unscaled   *problem.Problem
	Generation int64
}

// Same reports whether two answers say the same.
func (a Answer) Same(other Answer) bool {
	return same(a.Obstacle, other.Obstacle) && same(a.Unscaled, other.Unscaled) && same(a.Busy, other.Busy)
}

func same(a, b *problem.Problem) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}
