// Package lease keeps a pod's limit on concurrent calls exact across routers,
// without a remote call on a warm call's path.
//
// The executor's ledger leases each pod's slots to routers, and each router's
// holder counts its own calls against them. Every message carries the whole
// state of one function, so a newer one replaces an older one that was not sent.
//
// Safety rests on one invariant. For each router and pod the ledger keeps a bound
// that is never below what the router may use. It is raised before a grant is
// sent, and lowered only by a report that acknowledges the latest grant. The
// ledger grants only what the other routers' bounds leave of a pod's slots.
//
// Both sides are state machines without I/O, goroutines or timers. This package has
// their messages, and the WebSocket over the mesh's mutual TLS that carries them.
package lease

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// TickInterval is how often the ledger and the holders must be ticked.
const TickInterval = 50 * time.Millisecond

// ReportInterval is how often a router reports on a function in use when nothing is urgent.
const ReportInterval = time.Second

// MaxBan is the longest that a router avoids a pod which it could not reach.
const MaxBan = 2 * time.Second

// BatchWeight ends a batch of messages, each of which weighs one plus its pods.
const BatchWeight = 1000

// Function identifies a function. One that is made again under its old name is another.
type Function struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid"`
}

// Router identifies one life of a router process.
type Router struct {
	ID string `json:"id"`
	// Address is the host:port of its mesh listener.
	Address string `json:"address"`
}

// Grant is all that a router may use of one function.
type Grant struct {
	Function Function `json:"function"`
	// Seq rises with each grant on a connection.
	Seq uint64 `json:"seq"`
	// Leases are in the order in which their pods are to be filled.
	Leases []Lease `json:"leases,omitempty"`
	// Holders are the addresses of the other routers to which calls may be passed.
	Holders []string `json:"holders,omitempty"`
	// Eager asks for a report at every tick, because some router is short of slots.
	Eager bool `json:"eager,omitempty"`
	// Refusal answers the waiting calls with tickets up to Through. It is never kept for later ones.
	Refusal *problem.Problem `json:"refusal,omitempty"`
	Through uint64           `json:"through,omitempty"`
}

// Lease is a router's part of one pod.
type Lease struct {
	Pod   fetcherapi.Pod `json:"pod"`
	Slots int            `json:"slots"`
	// Shared pods take any number of calls.
	Shared bool `json:"shared,omitempty"`
	// Once pods take one call in their life.
	Once bool `json:"once,omitempty"`
	// Paused pods take no call for now, and for [MaxBan] at most: another router is checking whether they are stuck.
	Paused bool `json:"paused,omitempty"`
}

// Report is all that a router has and needs of one function.
type Report struct {
	Function Function `json:"function"`
	// Ack is the Seq of the last grant, for any function, that the router has applied.
	Ack  uint64    `json:"ack,omitempty"`
	Pods []Holding `json:"pods,omitempty"`
	// Running and Waiting count calls now; Peak is the most of both together since the last report.
	// A call that was passed on counts where it landed.
	Running int `json:"running,omitempty"`
	Waiting int `json:"waiting,omitempty"`
	Peak    int `json:"peak,omitempty"`
	// Passed says that a call was passed on since the last report.
	Passed bool `json:"passed,omitempty"`
	// Ticket is that of the last call that began to wait.
	Ticket uint64 `json:"ticket,omitempty"`
	// Answered says that a pod answered a call since the last report, the last time AnsweredAgo before this one.
	Answered    bool          `json:"answered,omitempty"`
	AnsweredAgo time.Duration `json:"answeredAgo,omitempty"`
	// Unanswered counts the calls that were sent and got no answer, since that answer or else the last report.
	// TimedOut says that the last of them ran out of time. Otherwise it lost its connection.
	Unanswered int  `json:"unanswered,omitempty"`
	TimedOut   bool `json:"timedOut,omitempty"`
	// Holders repeats the last grant's, in a declaration only.
	Holders []string `json:"holders,omitempty"`
}

// Holding is a router's account of one pod.
type Holding struct {
	UID     string `json:"uid"`
	Granted int    `json:"granted,omitempty"`
	Busy    int    `json:"busy,omitempty"`
	// Used and Broken say that a call began or ended, or that the pod could not be reached, since the last report.
	Used   bool `json:"used,omitempty"`
	Broken bool `json:"broken,omitempty"`
	// Suspect says that a call there has timed out, and that the router is checking the pod.
	Suspect bool `json:"suspect,omitempty"`
	// Stuck says that the pod has stopped answering, and that the router sends it no more calls.
	Stuck bool `json:"stuck,omitempty"`
	// Spent says that a Once pod has been given its call.
	Spent bool `json:"spent,omitempty"`
	// Lease is set in a declaration only, for a leader that may not know the pod.
	Lease *Lease `json:"lease,omitempty"`
}

// Held is the most calls that the router can have in the pod until its next grant.
func (h Holding) Held() int { return max(h.Granted, h.Busy) }

// Declaration opens a connection with all that the router holds.
type Declaration struct {
	Router Router `json:"router"`
	// Attempt rises with each declaration, so that a late one cannot replace a newer one.
	Attempt uint64   `json:"attempt"`
	Leaving bool     `json:"leaving,omitempty"`
	Reports []Report `json:"reports,omitempty"`
}

// Signal wakes whoever waits on c, or will, without blocking.
func Signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
