package capacity

import (
	"math"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Class is how urgent a start is. The lower goes first.
type Class int

// The classes of starts.
const (
	// First is the first pod of a function for which a call waits.
	First Class = iota
	// Soon is a pod that will be missed soon: a shared spare, a preload, an update, a build or a connector.
	Soon
	// More is a further pod of a function that has one.
	More
	// Spare is a tenant's own spare.
	Spare

	classes
)

// String returns the class as a label of metrics.
func (c Class) String() string { return [classes]string{"first", "soon", "more", "spare"}[c] }

// mostPasses is how many starts of other classes may go ahead of one that waits, so that none starves.
func (c Class) mostPasses() int { return [classes]int{math.MaxInt, 3, 8, 16}[c] }

// Wants counts pods by class.
type Wants [classes]int

// Total returns the pods of all classes.
func (w Wants) Total() (n int) {
	for _, pods := range w {
		n += pods
	}
	return n
}

// Less returns what is still wanted once that many pods have gone to the most urgent.
func (w Wants) Less(pods int) Wants {
	for class := range w {
		met := min(w[class], pods)
		w[class], pods = w[class]-met, pods-met
	}
	return w
}

// urgency returns the most urgent class that is wanted.
func (w Wants) urgency() Class {
	class := First
	for class < Spare && w[class] == 0 {
		class++
	}
	return class
}

// Bidder names whatever starts pods: a pool, a Deployment, a build or a connector.
type Bidder struct{ Tenant, Kind, Name string }

// Bid asks for turns to start pods. It replaces the bidder's last.
type Bid struct {
	Bidder
	Wants Wants
	// Wake tells the bidder that it has a turn, and is to bid again. It must not block.
	Wake func()
}

// Call is a wait for a function's first pod.
type Call struct {
	// Behind is how many first pods its bidder has yet to start for others.
	Behind int
	Since  time.Time
	// Timeout is the function's.
	Timeout time.Duration
}

const (
	// longestWait is the longest that a call is made to expect to wait for its turn.
	longestWait = 15 * time.Second
	// slack is how much longer one that has waited already may take, so that a small change of pace does not waste its wait.
	slack = 5 * time.Second
	// settleWait is how long a queue waits for a limit that is still doubling before the pace is held against its calls.
	settleWait = 3 * time.Second
	// longestRetry bounds a Retry-After, in seconds.
	longestRetry = 60
)

// verdict refuses a call that would wait too long. It is to come back when those ahead of it have had their turns.
func (c Call) verdict(queue, start time.Duration, now time.Time) *problem.Problem {
	waited := now.Sub(c.Since)
	if waited+queue+start <= min(c.Timeout, longestWait+min(waited, slack)) {
		return nil
	}
	p := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonStartsBusy,
		"the function has no pod, and more pods wait to start than the cluster can start within %s", min(c.Timeout, longestWait))
	p.RetryAfter = min(max(int(math.Ceil(queue.Seconds())), 1), longestRetry)
	return p
}
