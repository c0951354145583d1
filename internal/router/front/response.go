package front

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	outBytes = 64 << 10
	// heldBytes is how much of a body waits in case it is all, and so gets a Content-Length. net/http has the same.
	heldBytes = 2048
	// sendBytes is how much gathers before it is sent unasked.
	sendBytes = 24 << 10
)

// response is the [http.ResponseWriter] of a connection's requests. It answers as net/http's does, and cannot be hijacked.
type response struct {
	conn   *conn
	header http.Header
	date   date
	// writesLimited may be set from any goroutine.
	writesLimited atomic.Bool
	answer
}

// answer is the state of one response.
type answer struct {
	// out has not been sent yet. held is the start of the body, until the head is committed.
	out, held []byte
	status    int
	said      said
	written   int64
	err       error

	headOnly, closing, committed, chunked bool
}

func (w *response) begin(r *http.Request, buffer []byte) {
	w.answer = answer{held: buffer[:0:heldBytes], out: buffer[heldBytes:heldBytes], headOnly: r.Method == http.MethodHead, closing: r.Close}
}

func (w *response) Header() http.Header { return w.header }

func (w *response) WriteHeader(status int) {
	switch {
	case w.status != 0:
	case status < http.StatusOK:
		w.out = append(appendInformational(appendStatus(w.out, status), w.header), "\r\n"...)
		w.send()
	default:
		w.status = status
		w.out, w.said = appendFinal(appendStatus(w.out, status), status, w.header)
	}
}

func (w *response) Write(b []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if len(b) == 0 {
		return 0, nil
	}
	if !hasBody(w.status) {
		return 0, http.ErrBodyNotAllowed
	}
	if w.written += int64(len(b)); w.said.length >= 0 && w.written > w.said.length {
		return 0, http.ErrContentLength
	}
	if !w.committed && len(w.held)+len(b) <= heldBytes {
		w.held = append(w.held, b...)
		return len(b), nil
	}
	rest := b
	if !w.committed {
		room := heldBytes - len(w.held)
		w.held, rest = append(w.held, b[:room]...), b[room:]
		w.commit(false)
	}
	if w.emit(rest); len(w.out) >= sendBytes {
		w.send()
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(b), nil
}

// commit ends the head, which settles the framing.
func (w *response) commit(whole bool) {
	w.committed = true
	bodied, sized := hasBody(w.status), w.said.length >= 0
	measurable := whole && !w.said.trailers
	knowsBody := !w.headOnly || len(w.held) > 0
	switch {
	case !bodied, sized:
	case measurable && knowsBody:
		w.said.length = int64(len(w.held))
		w.out = append(strconv.AppendInt(append(w.out, "Content-Length: "...), w.said.length, 10), "\r\n"...)
	case !w.headOnly:
		w.chunked, w.out = true, append(w.out, "Transfer-Encoding: chunked\r\n"...)
	}
	if bodied && !w.said.typed && len(w.held) > 0 {
		w.out = append(append(append(w.out, "Content-Type: "...), http.DetectContentType(w.held)...), "\r\n"...)
	}
	if !w.said.dated {
		w.out = append(w.out, w.date.field(time.Now())...)
	}
	w.closing = w.closing || w.conn.server.stopping.Load()
	w.out, w.closing = w.said.appendConnection(w.out, w.closing)
	w.out = append(w.out, "\r\n"...)
	w.emit(w.held)
}

func (w *response) emit(b []byte) {
	switch {
	case len(b) == 0, w.headOnly:
	case w.chunked:
		w.out = append(strconv.AppendInt(w.out, int64(len(b)), 16), "\r\n"...)
		w.out = append(append(w.out, b...), "\r\n"...)
	default:
		w.out = append(w.out, b...)
	}
}

func (w *response) send() {
	if len(w.out) > 0 && w.err == nil {
		if _, w.err = w.conn.socket.Write(w.out); w.err != nil {
			w.conn.cancel()
		}
	}
	w.out = w.out[:0]
}

// FlushError is for [http.ResponseController], as are the methods below.
func (w *response) FlushError() error {
	if w.WriteHeader(http.StatusOK); !w.committed {
		w.commit(false)
	}
	w.send()
	return w.err
}

func (w *response) Flush() { _ = w.FlushError() } // a failure shows at the next write

func (w *response) SetReadDeadline(deadline time.Time) error {
	w.conn.bodyDeadline = deadline
	return nil
}

func (w *response) SetWriteDeadline(deadline time.Time) error {
	w.writesLimited.Store(true)
	return w.conn.socket.SetWriteDeadline(deadline)
}

// finish sends the rest, and reports whether the caller can tell it from the start of another answer.
func (w *response) finish() bool {
	if w.WriteHeader(http.StatusOK); !w.committed {
		w.commit(true)
	}
	if w.chunked {
		w.out = append(w.said.appendTrailer(append(w.out, "0\r\n"...), w.header), "\r\n"...)
	}
	w.send()
	if w.writesLimited.Swap(false) {
		_ = w.conn.socket.SetWriteDeadline(time.Time{}) // fails only on a closed socket
	}
	sized := hasBody(w.status) && !w.headOnly && w.said.length >= 0
	cutShort := sized && w.written != w.said.length
	return w.err == nil && !w.closing && !cutShort
}
