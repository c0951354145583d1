package logs

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/journal"
)

// Event is output of a function, or news about it. Its text is the tenant's own.
type Event interface{ event() }

// Line is one line of output, of a build, about a call, or about lines that were dropped.
// Its Container is empty if the pod has only one of the function's.
type Line struct {
	journal.Line
	// Previous is set for a run before the last restart of a container that still runs.
	Previous bool `json:"previous,omitempty"`
}

// Loss tells of lines that the history does not have.
type Loss journal.Loss

// NoHistory says why only the pods are read.
type NoHistory struct {
	Err error
	// Retrying is set if what it has will be reported once it can be read.
	Retrying bool
}

// BuildFailed has the output of a build that failed, but for what has come as a [Line].
type BuildFailed struct{ Log string }

// NotReady says why the function cannot run.
type NotReady struct{ Condition metav1.Condition }

// Incident is the last time that a pod went wrong. Its message
// has the pod's last lines only if none has come as a [Line].
type Incident fissionv1.Incident

// NoPod says that there was nothing to read.
type NoPod struct{ Function string }

// Unseen says that the function has shared pods, which only the history can show, and that there is none.
type Unseen struct{ Function string }

// Trouble is a fault that [Follow] outlasts.
type Trouble struct {
	Err error
	// Retrying is set if the function, its pods or its history could not be read, which is tried until it works.
	Retrying bool
}

func (Line) event()        {}
func (Loss) event()        {}
func (NoHistory) event()   {}
func (BuildFailed) event() {}
func (NotReady) event()    {}
func (Incident) event()    {}
func (NoPod) event()       {}
func (Unseen) event()      {}
func (Trouble) event()     {}

// Fault returns the error that an event tells of, if it does.
func Fault(event Event) error {
	switch e := event.(type) {
	case NoHistory:
		return e.Err
	case Trouble:
		return e.Err
	default:
		return nil
	}
}
