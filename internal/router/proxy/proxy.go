// Package proxy sends a call to a function pod, or to another router, and relays the answer.
//
// It does the job of [net/http/httputil.ReverseProxy] for less: the handler's own
// goroutine writes to a pooled connection and reads from it, and only a large or
// streamed request body, or an upgraded connection, takes a second goroutine.
//
// A call is sent at most once. An error says whether it was sent at all.
package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// Every error of [Proxy.Forward] wraps one of these.
var (
	// ErrNotSent means that nothing has reached the target, or that it has declined the call. The request can be forwarded elsewhere.
	ErrNotSent = errors.New("the call was not sent")
	// ErrTimeout means that the call outlasted its Timeout.
	ErrTimeout = errors.New("the call timed out")
	// ErrCallerGone means that the caller hung up.
	ErrCallerGone = errors.New("the caller has gone")
	// ErrRequest means that the request cannot be sent as it is, or that its body could not be read.
	ErrRequest = errors.New("bad request")
	// ErrUpstream means that the call was sent, and the target hung up or did not answer in HTTP.
	ErrUpstream = errors.New("no valid answer")
)

// An error may wrap one of these as well.
var (
	// ErrSilent means that the call was cut off by the end of [Call.Reachable].
	ErrSilent = errors.New("the pod has gone silent")
	// ErrIdle goes with ErrTimeout when it was [Call.Silence] that ran out.
	ErrIdle = errors.New("the stream was idle")
	// ErrBodyPending means that the caller had yet to send the rest of its body, so the target is not to blame.
	ErrBodyPending = errors.New("the request's body had not arrived")
)

const bufferBytes = 32 << 10

// Config configures a [Proxy].
type Config struct {
	// Confirm runs after each dial to a pod. It proves where the connection leads, since a pod's address can be reused.
	Confirm func(context.Context, fetcherapi.Pod) error
	// PeerTLS is for connections to other routers.
	PeerTLS *tls.Config
	// Fast has plain responses read by package wire.
	Fast bool
}

// Proxy forwards calls. It is safe for concurrent use.
type Proxy struct {
	config  Config
	pools   pools
	scratch sync.Pool
}

// New returns a Proxy.
func New(config Config) *Proxy {
	if config.PeerTLS != nil {
		config.PeerTLS = config.PeerTLS.Clone()
		config.PeerTLS.NextProtos = nil // only HTTP/1.1 is spoken
	}
	return &Proxy{
		config:  config,
		pools:   pools{byTarget: map[target]*pool{}, idleLimit: idleLimit, firstTrust: firstTrust},
		scratch: sync.Pool{New: func() any { return new(scratch) }},
	}
}

// ClosePod closes the idle connections to a pod, so that it can drain.
func (p *Proxy) ClosePod(podUID string) { p.pools.closeTarget(target{podUID: podUID}) }

// Close closes all idle connections, and the others as their calls end.
func (p *Proxy) Close() { p.pools.close() }

// Field is a header field.
type Field struct{ Name, Value string }

// Call says where a request goes, and how.
type Call struct {
	// Pod is the target, or else Peer, the mesh address of a router.
	Pod  *fetcherapi.Pod
	Peer string
	// URI is the escaped path and the query.
	URI string
	// Header is sent after the request's own. The caller cannot remove it by naming it in Connection.
	Header []Field
	// Timeout runs until the end of the response, or until the connection is upgraded. Zero means none.
	Timeout time.Duration
	// EndsUpgrade lets Timeout run on after the connection is upgraded.
	EndsUpgrade bool
	// Silence, if set, is the longest that the target may send nothing, or the caller take nothing, until an upgrade.
	Silence time.Duration
	// Reachable, if set, cuts the call off when it ends.
	Reachable context.Context
	// Answered is called when the head of the final response has arrived.
	Answered func()
	// EditResponse may change the target's header before it is added to the ResponseWriter's.
	EditResponse func(status int, header http.Header)
	// Declined reports that a response's header says that the call has not run. If the
	// request's body is still at hand, the response is dropped and the call counts as not sent.
	Declined func(header http.Header) bool
	// Done is called once when the target has finished with the call, before the caller
	// can see the end of the response. It gets the error so far, and is not called if the call was not sent.
	Done func(error)
}

func (c *Call) silent() bool { return c.Reachable != nil && c.Reachable.Err() != nil }

// Result is what came of a call.
type Result struct {
	// Status is zero if no response has been written.
	Status int
	// BytesIn and BytesOut count the bodies, or what passed over an upgraded connection.
	BytesIn, BytesOut int64
}

// Forward sends r as c says and writes the answer to w.
//
// After an error with a Status, the response has been aborted so that the caller
// cannot take it for complete. After [ErrNotSent], r can be forwarded again.
// r.Body may be read on another goroutine, so it must not touch w.
func (p *Proxy) Forward(w http.ResponseWriter, r *http.Request, c *Call) (Result, error) {
	memory := p.scratch.Get().(*scratch)
	defer p.scratch.Put(memory)
	x := exchange{proxy: p, w: w, r: r, call: c, scratch: memory, buffer: memory.buffer[:]}
	defer x.end()

	if x.err = x.send(); x.err != nil {
		return x.result, x.err
	}
	x.err = x.relay()
	x.release(false)
	x.endUpload()
	switch {
	case x.err == nil:
	case x.result.Status != 0:
		x.abort()
	case x.writesLimited:
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(lingerWait)) // the error is still to be written
	}
	return x.result, x.err
}

// exchange is one call on its way.
type exchange struct {
	proxy   *Proxy
	w       http.ResponseWriter
	r       *http.Request
	call    *Call
	scratch *scratch
	buffer  []byte

	deadline      time.Time // zero if there is none
	conn          *conn
	body          []byte  // the request's, unless it is streamed; valid until the response's body is read
	upload        *upload // nil unless the body is sent on its own goroutine
	upgrade       string  // the protocol that the caller asks for
	done          bool    // Done has been called, or must not be
	writesLimited bool    // the deadline is set on the caller's connection too
	result        Result
	err           error
}

// release ends the target's part in the call.
func (x *exchange) release(reuse bool) {
	if c := x.conn; c != nil {
		x.conn = nil
		reuse = reuse && c.reader.Buffered() == 0 && x.sentAll()
		if c.socket.end() && reuse {
			x.proxy.pools.put(c)
		} else {
			c.close()
		}
	}
	if !x.done && x.call.Done != nil {
		x.done = true
		x.call.Done(x.err)
	}
}

func (x *exchange) sentAll() bool { return x.upload == nil || x.upload.sentAll() }

// end leaves nothing behind, even after a panic in a hook.
func (x *exchange) end() {
	x.release(false)
	x.endUpload()
}

// blame names the cause of err, which an operation on the target's connection returned.
func (x *exchange) blame(err error) error {
	if x.upload != nil {
		if cause := x.upload.readErr.Load(); cause != nil {
			return x.blameBody(*cause)
		}
	}
	if x.call.silent() {
		return x.interrupted(ErrUpstream, ErrSilent)
	}
	err = x.interrupted(ErrUpstream, err)
	if x.conn != nil && x.conn.socket.idled && errors.Is(err, ErrUpstream) {
		err = fmt.Errorf("%w: %w", ErrTimeout, ErrIdle)
	}
	if x.upload != nil && x.upload.reading.Load() && !errors.Is(err, ErrUpstream) {
		return fmt.Errorf("%w: %w", err, ErrBodyPending)
	}
	return err
}

// blameBody names the cause of a failure to read the request's body.
func (x *exchange) blameBody(err error) error {
	if isTimeout(err) && !x.expired() {
		// The server's own limit on reading, which also cancels the context.
		return fmt.Errorf("%w: read body: %w", ErrRequest, err)
	}
	if err = x.interrupted(ErrRequest, fmt.Errorf("read body: %w", err)); errors.Is(err, ErrRequest) {
		return err
	}
	return fmt.Errorf("%w: %w", err, ErrBodyPending)
}

// interrupted wraps err in kind, unless the deadline or the caller cut the call short.
func (x *exchange) interrupted(kind, err error) error {
	switch cause := x.r.Context().Err(); {
	case x.expired(), errors.Is(cause, context.DeadlineExceeded):
		return ErrTimeout
	case cause != nil:
		return ErrCallerGone
	}
	return fmt.Errorf("%w: %w", kind, err)
}

func (x *exchange) expired() bool { return !x.deadline.IsZero() && !time.Now().Before(x.deadline) }

// startClock begins the call's Timeout, unless it has begun.
func (x *exchange) startClock(now time.Time) {
	if x.call.Timeout > 0 && x.deadline.IsZero() {
		x.deadline = now.Add(x.call.Timeout)
	}
}

// abort makes the server fail to end the response, and so drop the connection.
func (x *exchange) abort() {
	if x.result.Status == http.StatusSwitchingProtocols {
		return
	}
	control := http.NewResponseController(x.w)
	_ = control.Flush() // the caller may as well have what did arrive
	if errors.Is(control.SetWriteDeadline(time.Unix(1, 0)), http.ErrNotSupported) && x.r.Context().Value(http.ServerContextKey) != nil {
		panic(http.ErrAbortHandler)
	}
}
