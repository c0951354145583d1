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
	// aheadSure is read for each call whatever others have spent.
	aheadSure   = 64 << 10
	aheadPieces = 256
	aheadPiece  = 32 << 10
)

// aheadBody reads a streamed body while its call waits. A hang-up comes behind
// the body's bytes, so without this the caller would keep its place, and its call would run.
type aheadBody struct {
	io.ReadCloser
	// net/http fills in the original's trailer as the body ends, on whichever goroutine reads it.
	original, request *http.Request
	budget            *atomic.Int64
	timer             *time.Timer
	// over is set once no read is to come, and before the last piece is handed over.
	halted, over atomic.Bool

	// pieces is closed when the reading ahead has ended, and guards err. They count in the budget until they are taken.
	pieces chan []byte
	piece  []byte
	err    error
}

// readAhead leaves r to the reading. The call goes on with the body's request.
func readAhead(r *http.Request, budget *atomic.Int64) *aheadBody {
	a := &aheadBody{ReadCloser: r.Body, original: r, request: r.WithContext(r.Context()), budget: budget, pieces: make(chan []byte, aheadPieces)}
	a.request.Body, a.request.Trailer = a, r.Trailer.Clone()
	a.timer = time.AfterFunc(aheadAfter, a.fill)
	return a
}

func (a *aheadBody) fill() {
	defer a.finish()
	buffer := make([]byte, aheadPiece)
	for read := 0; a.err == nil && !a.halted.Load() && len(a.pieces) < cap(a.pieces); {
		withinBudget := read < aheadBytes && a.budget.Load() < allAheadBytes
		if read >= aheadSure && !withinBudget {
			return
		}
		var n int
		n, a.err = a.ReadCloser.Read(buffer)
		if a.over.Store(a.err != nil); n > 0 {
			read += n
			a.budget.Add(int64(n))
			a.pieces <- bytes.Clone(buffer[:n])
		}
	}
}

func (a *aheadBody) finish() {
	a.over.Store(true)
	close(a.pieces)
}

// halt ends the reading ahead after the piece that it waits for.
func (a *aheadBody) halt() {
	switch {
	case a.halted.Swap(true):
	case a.timer.Stop():
		a.finish()
	default:
		delete(a.request.Header, "Expect") // the caller has been asked for its body
	}
}

func (a *aheadBody) Read(b []byte) (n int, err error) {
	if len(a.piece) == 0 {
		a.piece = <-a.pieces
		a.budget.Add(-int64(len(a.piece)))
	}
	switch {
	case len(a.piece) > 0:
		n = copy(b, a.piece)
		a.piece = a.piece[n:]
		return n, nil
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
	if !a.over.Load() {
		setReadDeadline(w, 0)
		defer setReadDeadline(w, smallBodyTime) // for the server to discard the rest, so that the answer is not lost in a reset
	}
	for piece := range a.pieces {
		a.budget.Add(-int64(len(piece)))
	}
}
