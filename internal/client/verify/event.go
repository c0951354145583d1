package verify

import "time"

// Event is news of a run: a [Step], [NoRestarts], a [Fault] or [CleanedUp].
type Event interface{ event() }

// Step has passed, has failed with Err, or was skipped after another had failed.
type Step struct {
	Number  int
	Title   string
	Skipped bool
	Took    time.Duration
	Detail  string
	Err     error
}

// NoRestarts says that none of the control plane's pods restarted. Without any Pods, that proves nothing.
type NoRestarts struct {
	Namespace string
	Pods      int
}

// Fault is a failure outside the steps.
type Fault struct {
	Title string
	Err   error
}

// CleanedUp says that the run's namespace was deleted, or kept.
type CleanedUp struct {
	Namespace string
	Kept      bool
}

func (Step) event()       {}
func (NoRestarts) event() {}
func (Fault) event()      {}
func (CleanedUp) event()  {}
