package connector

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/protocol/broker"
)

const maxMessageBytes = 1024

// localAddress differs with each connection, and would make every failure a new one.
var localAddress = regexp.MustCompile(`\S+:\d+->`)

// board tells the executor's waiting request that a state has changed.
type board struct {
	mu      sync.Mutex
	serial  int64
	changed chan struct{}
}

// newBoard starts from the time, so that a connector that has restarted repeats no serial.
func newBoard() *board { return &board{serial: time.Now().UnixMicro(), changed: make(chan struct{})} }

func (b *board) change() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.serial++
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *board) current() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.serial
}

func (b *board) await(ctx context.Context, after int64) {
	b.mu.Lock()
	serial, changed := b.serial, b.changed
	b.mu.Unlock()
	if serial == after {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// state is how one part is doing. All that a part says passes through it, and loses its credentials there.
type state struct {
	board *board
	log   *slog.Logger

	mu       sync.Mutex
	settings *queue.Settings
	// link is the state of the connection, with the counts.
	link broker.State
	// stuck has the messages that make no progress, the oldest first.
	stuck []*snag
}

// snag says why one message makes no progress.
type snag struct{ why string }

func newState(board *board, log *slog.Logger) *state {
	return &state{board: board, log: log, settings: queue.NewSettings(nil), link: broker.State{Reason: lodgev1.ReasonConnecting}}
}

func (s *state) read() broker.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown()
}

func (s *state) shown() broker.State {
	shown := s.link
	if shown.Reason == lodgev1.ReasonConsuming && len(s.stuck) > 0 {
		shown.Reason, shown.Message = lodgev1.ReasonMessageStuck, s.stuck[0].why
	}
	return shown
}

func (s *state) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.shown()
	change()
	after := s.shown()
	differs := before.Reason != after.Reason || before.Message != after.Message
	if differs {
		s.log.Info(after.Reason, "message", after.Message)
	}
	if differs || before.Generation != after.Generation {
		s.board.change()
	}
}

// words needs the lock.
func (s *state) words(err error) string {
	text := localAddress.ReplaceAllString(s.settings.Redact(err.Error()), "")
	return strings.ToValidUTF8(text[:min(len(text), maxMessageBytes)], "")
}

// describe returns an error's text as it may be shown.
func (s *state) describe(err error) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.words(err)
}

func (s *state) use(settings *queue.Settings) { s.update(func() { s.settings = settings }) }

func (s *state) observe(generation int64) { s.update(func() { s.link.Generation = generation }) }

// connected does nothing once the session has ended, so that it cannot hide the fault that ended it.
func (s *state) connected(session context.Context) {
	s.update(func() {
		if session.Err() == nil {
			s.link.Reason, s.link.Message = lodgev1.ReasonConsuming, ""
		}
	})
}

func (s *state) broken(err error) {
	reason := lodgev1.ReasonBrokerAway
	switch {
	case errors.Is(err, queue.ErrDenied):
		reason = lodgev1.ReasonBrokerDenied
	case errors.Is(err, queue.ErrSettings):
		reason = lodgev1.ReasonBadQueueSettings
	case errors.Is(err, errNoAPIServer):
		reason = lodgev1.ReasonConnecting
	}
	s.update(func() { s.link.Reason, s.link.Message = reason, s.words(err) })
}

func (s *state) stick(at *snag, err error) {
	s.update(func() {
		if at.why = s.words(err); !slices.Contains(s.stuck, at) {
			s.stuck = append(s.stuck, at)
		}
	})
}

func (s *state) unstick(at *snag) {
	s.update(func() { s.stuck = slices.DeleteFunc(s.stuck, func(other *snag) bool { return other == at }) })
}

// count notes a message's end, which is a success if failure is nil.
func (s *state) count(failure error) {
	s.update(func() {
		if failure == nil {
			s.link.Delivered++
			return
		}
		s.link.Failed++
		s.link.LastFailure = s.words(failure)
		s.log.Warn("a message has failed", "cause", s.link.LastFailure)
	})
}
