package router

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// aheadAfter is how long a call with a streamed body waits for a slot before that body is read.
	aheadAfter = 50 * time.Millisecond
	// aheadBytes is the most that is read for one call, and allAheadBytes for all of a router's.
	aheadBytes    = 4 << 20
	allAheadBytes = 64 << 20
	aheadPiece    = 32 << 10
)

// aheadBody reads a streamed body while its call waits. A hang-up comes behind
// the body's bytes, so without this the caller would keep its place, and its call would run.
type aheadBody struct {
	io.ReadCloser
	// net/http fills in the original's trailer as the body ends, on whichever goroutine reads it.
	original, request *http.Request
	budget            *atomic.Int64
	timer             *time.Timer
	halted            atomic.Bool

	// ended guards the fields below.
	ended   chan struct{}
	early   bytes.Buffer
	err     error
	charged int64
}

// readAhead leaves r to the reading. The call goes on with the body's request.
func readAhead(r *http.Request, budget *atomic.Int64) *aheadBody {
	a := &aheadBody{ReadCloser: r.Body, original: r, request: r.WithContext(r.Context()), budget: budget, ended: make(chan struct{})}
	a.request.Body, a.request.Trailer = a, r.Trailer.Clone()
	a.timer = time.AfterFunc(aheadAfter, a.fill)
	return a
}

func (a *aheadBody) fill() {
	defer close(a.ended)
	piece := make([]byte, aheadPiece)
	for a.err == nil && !a.halted.Load() && a.charged < aheadBytes && a.budget.Load() < allAheadBytes {
		var n int
		n, a.err = a.ReadCloser.Read(piece)
		a.early.Write(piece[:n])
		a.charged += int64(n)
		a.budget.Add(int64(n))
	}
}

// halt ends the reading ahead after the piece that it waits for.
func (a *aheadBody) halt() {
	if !a.halted.Swap(true) && a.timer.Stop() {
		close(a.ended)
	}
}

func (a *aheadBody) Read(b []byte) (n int, err error) {
	a.halt()
	<-a.ended
	switch {
	case a.early.Len() > 0:
		return a.early.Read(b)
	case a.err == nil:
		n, a.err = a.ReadCloser.Read(b)
	}
	if errors.Is(a.err, io.EOF) {
		a.request.Trailer = a.original.Trailer
	}
	return n, a.err
}

// end returns once nothing reads the request any more.
func (a *aheadBody) end(w http.ResponseWriter) {
	a.halt()
	select {
	case <-a.ended:
	default:
		setReadDeadline(w, 0)
		<-a.ended
		setReadDeadline(w, smallBodyTime) // for the server to discard the rest, so that the answer is not lost in a reset
	}
	a.budget.Add(-a.charged)
}
