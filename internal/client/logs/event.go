package logs

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// Event is output of a function, or news about it. Its text is the tenant's own.
type Event interface{ event() }

// Line is one line that a container wrote.
type Line struct {
	Pod string
	// Container is empty if the pod has only one of the function's.
	Container string
	// Previous is set for the run before the container's last restart.
	Previous bool
	Text     string
}

// BuildFailed has the output of a build that failed.
type BuildFailed struct{ Log string }

// NotReady says why the function cannot run.
type NotReady struct{ Condition metav1.Condition }

// Incident is the last time that a pod went wrong. Its message
// has the pod's last lines only if none has come as a [Line].
type Incident fissionv1.Incident

// NoPod says that there was nothing to read.
type NoPod struct{ Function string }

// Trouble is a fault that [Follow] outlasts.
type Trouble struct {
	Err error
	// Retrying is set if the function or its pods could not be read, which is tried until it works.
	Retrying bool
}

func (Line) event()        {}
func (BuildFailed) event() {}
func (NotReady) event()    {}
func (Incident) event()    {}
func (NoPod) event()       {}
func (Trouble) event()     {}
