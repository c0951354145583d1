package ops

import (
	"errors"
	"sync"
)

// Readiness says why a server is not ready. The zero value is still starting.
type Readiness struct {
	mu    sync.Mutex
	set   bool
	cause error
}

// Set records what keeps the server from being ready, or nil once nothing does.
func (r *Readiness) Set(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.set, r.cause = true, cause
}

// Check returns what Set last recorded.
func (r *Readiness) Check() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.set {
		return errors.New("starting")
	}
	return r.cause
}
