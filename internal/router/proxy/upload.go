package proxy

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	// continueWait is how long a target may take to answer Expect before the body is sent anyway.
	continueWait = time.Second
	// lastWriteWait lets the last write of a body return, when the answer has overtaken it.
	lastWriteWait = 50 * time.Millisecond
	// lingerWait is how long a caller may go on sending a body that is no longer wanted.
	lingerWait = 250 * time.Millisecond
	// A chunk is read into the middle of a buffer, with room for its size before and its end after.
	chunkPrefix = len("ffff\r\n")
	chunkSuffix = len("\r\n")
)

// upload sends a request's body while the handler's goroutine reads the response.
// A target may answer before it has read the body, or as it reads it.
type upload struct {
	r    *http.Request
	conn *conn
	// proceed ends the wait for 100 Continue, and says whether to send. It is nil if there is no such wait.
	proceed   chan bool
	continued bool // the handler's goroutine has relayed 100 Continue

	drained atomic.Bool // the caller's body has been read to its end
	reading atomic.Bool // it is the caller that the upload waits for
	readErr atomic.Pointer[error]
	// ended is closed when the goroutine returns, and guards the fields below.
	ended    chan struct{}
	bytes    int64
	complete bool
}

func (x *exchange) startUpload(expect bool) {
	u := &upload{r: x.r, conn: x.conn, ended: make(chan struct{})}
	if expect {
		u.proceed = make(chan bool, 1)
	}
	x.upload = u
	x.conn.socket.watch()
	pool := &x.proxy.scratch
	go func() {
		defer close(u.ended)
		if u.wanted() {
			memory := pool.Get().(*scratch)
			defer pool.Put(memory)
			u.send(memory.buffer[:])
		}
	}()
}

func (u *upload) wanted() bool {
	if u.proceed == nil {
		return true
	}
	select {
	case send := <-u.proceed:
		return send
	case <-time.After(continueWait):
		return true
	}
}

// decide ends the wait for 100 Continue, if it has not ended.
func (u *upload) decide(send bool) {
	select {
	case u.proceed <- send:
	default:
	}
}

// send stops quietly when a write fails: the target may have answered all the same.
func (u *upload) send(buffer []byte) {
	chunked := u.r.ContentLength < 0
	for {
		u.reading.Store(true)
		n, err := u.r.Body.Read(buffer[chunkPrefix : len(buffer)-chunkSuffix])
		u.bytes += int64(n)
		last := errors.Is(err, io.EOF)
		endedEarly := last && u.bytes < u.r.ContentLength
		wrongLength := endedEarly || u.bytes > u.r.ContentLength
		switch {
		case err != nil && !last:
			u.fail(err)
			return
		case !chunked && wrongLength:
			u.fail(errors.New("its length is not the one declared"))
			return
		}
		u.reading.Store(false)
		last = last || u.bytes == u.r.ContentLength
		u.drained.Store(last)

		data := buffer[chunkPrefix : chunkPrefix+n]
		if chunked && n > 0 {
			data = frameChunk(buffer, n)
		}
		if chunked && last {
			if data, err = appendHeader(append(data, "0\r\n"...), u.r.Trailer); err != nil {
				u.fail(err)
				return
			}
			data = append(data, "\r\n"...)
		}
		if _, err := u.conn.stream.Write(data); err != nil || last {
			u.complete = err == nil
			return
		}
	}
}

// frameChunk makes a chunk of the n bytes that follow chunkPrefix in buffer.
func frameChunk(buffer []byte, n int) []byte {
	var scratch [chunkPrefix]byte
	size := append(strconv.AppendInt(scratch[:0], int64(n), 16), "\r\n"...)
	start := chunkPrefix - len(size)
	copy(buffer[start:], size)
	return append(buffer[start:chunkPrefix+n], "\r\n"...)
}

// fail cuts the connection, so that the target does not take the body for complete.
func (u *upload) fail(err error) {
	u.readErr.Store(&err)
	u.conn.close()
}

// sentAll reports whether the whole body has been written. If so, the goroutine has ended.
func (u *upload) sentAll() bool {
	if !u.drained.Load() {
		return false
	}
	_ = u.conn.socket.SetWriteDeadline(time.Now().Add(lastWriteWait))
	<-u.ended
	return u.complete
}

// endUpload waits for the goroutine, which must not touch the request once the
// handler has returned. The connection to the target has been released.
func (x *exchange) endUpload() {
	u := x.upload
	if u == nil {
		return
	}
	x.upload = nil
	u.decide(false)
	if !u.drained.Load() {
		control := http.NewResponseController(x.w)
		if x.result.Status == 0 {
			x.closeCaller()
		} else {
			_ = control.Flush()
		}
		if control.SetReadDeadline(time.Now().Add(lingerWait)) != nil {
			u.r.Body.Close()
		}
	}
	<-u.ended
	x.result.BytesIn += u.bytes
}
