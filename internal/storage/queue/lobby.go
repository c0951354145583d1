package queue

import (
	"context"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/fair"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	maxSubmissions = 64

	// A tenant may fill a quarter of the lobby, and the last quarter is for tenants that have nothing in it.
	lobbyCalls = 4096
	lobbyBytes = 64 << 20
)

// submission is a call that waits for its commit.
type submission struct {
	*call
	owner membership.Tenant
	// caller ends when nobody waits any more.
	caller context.Context //nolint:containedctx // it crosses to the goroutine that commits

	// receipt and err may be read once done is closed.
	receipt string
	err     error
	done    chan struct{}
}

// lobby holds the submissions that arrive during a commit, for the next one. The zero value is empty.
type lobby struct {
	mu         sync.Mutex
	waiting    fair.Queue[*submission]
	all        sum
	tenants    map[types.UID]sum
	committing bool
}

// enter reports whether the caller must start committing.
func (l *lobby) enter(s *submission) (first bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.tenants[s.tenant]
	callsFit := own.calls < lobbyCalls/4 && fits(int(own.calls), int(l.all.calls), lobbyCalls)
	bytesFit := own.bytes < lobbyBytes/4 && fits(int(own.bytes), int(l.all.bytes), lobbyBytes)
	if !callsFit || !bytesFit {
		p := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonQueueFull, "calls arrive faster than Lodge's database stores them")
		p.RetryAfter = 1
		return false, p
	}
	if l.tenants == nil {
		l.tenants = map[types.UID]sum{}
	}
	own.add(s.size)
	l.all.add(s.size)
	l.tenants[s.tenant] = own
	l.waiting.Push(string(s.tenant), s)
	first, l.committing = !l.committing, true
	return first, nil
}

// next takes a batch from the tenants in turn. After an empty one, the caller must stop committing.
func (l *lobby) next() (batch []*submission) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var bytes int64
	for l.waiting.Len() > 0 && len(batch) < maxSubmissions && bytes < maxBatchBytes {
		s := l.waiting.Pop()
		own := l.tenants[s.tenant]
		own.remove(s.size)
		l.all.remove(s.size)
		if l.tenants[s.tenant] = own; own.calls == 0 {
			delete(l.tenants, s.tenant)
		}
		if s.caller.Err() == nil {
			batch, bytes = append(batch, s), bytes+s.size
		}
	}
	l.committing = len(batch) > 0
	return batch
}
