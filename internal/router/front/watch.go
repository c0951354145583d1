package front

import (
	"context"
	"sync"
	"time"
)

// watchAfter is how long a call waits on its context before the connection is watched. Most are over by then.
const watchAfter = 20 * time.Millisecond

// watch is the context of a connection's requests. It ends when the caller hangs up, which takes
// a goroutine and a read to notice. So it looks only while a handler is interested, and has been for a while.
type watch struct {
	context.Context //nolint:containedctx // it is one
	conn            *conn

	mu sync.Mutex
	// handling is true during a request, and asked once its handler has called Done.
	// A read would take the body's bytes until it is bodiless.
	handling, asked, bodiless bool
	timer                     *time.Timer
	// reading is closed when the read that has begun has returned.
	reading chan struct{}
}

func (w *watch) begin(bodiless bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.handling, w.asked, w.bodiless = true, false, bodiless
}

// Done implements [context.Context].
func (w *watch) Done() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.handling && !w.asked {
		w.asked = true
		w.arm()
	}
	return w.Context.Done()
}

func (w *watch) bodyEnded() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bodiless = true
	w.arm()
}

func (w *watch) due() bool { return w.handling && w.asked && w.bodiless && w.reading == nil }

func (w *watch) arm() {
	switch {
	case !w.due():
	case w.timer == nil:
		w.timer = time.AfterFunc(watchAfter, w.read)
	default:
		w.timer.Reset(watchAfter)
	}
}

// read keeps what it gets for the next request. Like net/http, it gives up on a caller who sends one ahead.
func (w *watch) read() {
	w.mu.Lock()
	if !w.due() || len(w.conn.unread) == inBytes {
		w.mu.Unlock()
		return
	}
	w.reading = make(chan struct{})
	defer close(w.reading)
	_ = w.conn.socket.SetReadDeadline(time.Time{}) // fails only on a closed socket, as the read will
	w.mu.Unlock()
	if err := w.conn.fill(); err != nil && !isTimeout(err) {
		w.conn.cancel()
	}
}

// end returns once the connection's reading side is its own goroutine's again.
func (w *watch) end() {
	w.mu.Lock()
	reading := w.reading
	if w.handling, w.reading = false, nil; w.asked && w.timer != nil {
		w.timer.Stop()
	}
	w.mu.Unlock()
	if reading != nil {
		_ = w.conn.socket.SetReadDeadline(time.Unix(1, 0))
		<-reading
	}
}
