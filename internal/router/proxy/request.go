package proxy

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"lodge.dev/lodge/internal/router/wire"
)

// smallBody is the most that is sent in one write with the header. It fits any
// socket's buffer, so the write ends even if the target answers without reading.
const smallBody = 16 << 10

// send writes the request to a connection. A body that is not small follows on its own goroutine.
func (x *exchange) send() error {
	r := x.r
	expect := r.ContentLength != 0 && httpguts.HeaderValuesContainsToken(r.Header["Expect"], "100-continue")
	streamed := expect || r.ContentLength < 0 || r.ContentLength > smallBody
	message, err := x.appendHead(x.buffer[:0], expect)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRequest, err)
	}
	headBytes := len(message)
	if !streamed && r.ContentLength > 0 {
		// Read first, or a slow caller would leave the connection idle until the target closes it.
		if message, err = x.appendBody(message); err != nil {
			return x.blameBody(err)
		}
	}
	x.body = message[headBytes:]

	if err := x.connect(); err != nil {
		return x.unsent(err)
	}
	if n, err := x.conn.stream.Write(message); err != nil {
		if n == 0 && x.call.Pod != nil && !x.expired() { // TLS does not say how much of a record went out
			return x.unsent(err)
		}
		if streamed {
			x.closeCaller()
		}
		return x.blame(err)
	}
	x.result.BytesIn = int64(len(x.body))
	if streamed {
		x.startUpload(expect)
	}
	return nil
}

func (x *exchange) connect() error {
	ctx, now := x.r.Context(), time.Now()
	if err := ctx.Err(); err != nil {
		return err
	}
	c := x.proxy.pools.get(x.call.target(), now)
	if c == nil {
		var err error
		if c, err = x.proxy.dial(ctx, x.call); err != nil {
			return err
		}
		now = time.Now()
		pools, target := &x.proxy.pools, c.target
		c.socket.slow = func() { pools.endTrial(target) }
	}
	if x.call.silent() {
		c.close()
		return ErrSilent
	}
	x.conn = c
	x.startClock(now)
	c.socket.begin(ctx, x.call.Reachable, now, x.deadline)
	c.socket.limitSilence(x.call.Silence)
	return nil
}

// unsent puts back what has been read of the body, so that the request can go elsewhere.
func (x *exchange) unsent(err error) error {
	if x.r.Context().Err() != nil {
		return x.interrupted(ErrCallerGone, err)
	}
	if len(x.body) > 0 {
		x.r.Body = io.NopCloser(bytes.NewReader(bytes.Clone(x.body)))
	}
	x.done = true
	return fmt.Errorf("%w: %w", ErrNotSent, err)
}

func (x *exchange) appendHead(b []byte, expect bool) ([]byte, error) {
	r, call := x.r, x.call
	uri, host := cmp.Or(call.URI, "/"), r.Host
	switch {
	case !httpguts.ValidHeaderFieldName(r.Method):
		return nil, fmt.Errorf("invalid method %q", r.Method)
	case strings.ContainsFunc(uri, func(c rune) bool { return c <= ' ' || c == 0x7f }):
		return nil, fmt.Errorf("invalid target %q", uri)
	case !httpguts.ValidHostHeader(host):
		return nil, fmt.Errorf("invalid host %q", host)
	case host == "":
		host = "localhost" // HTTP/1.0 needs none, but HTTP/1.1 does
	}
	b = append(append(append(b, r.Method...), ' '), uri...)
	b = wire.AppendField(append(b, " HTTP/1.1\r\n"...), "Host", host)
	b, err := appendHeader(b, r.Header)
	if err != nil {
		return nil, err
	}
	for _, field := range call.Header {
		if err := checkName(field.Name); err != nil {
			return nil, err
		}
		b = wire.AppendField(b, field.Name, field.Value)
	}

	// Over h2c a caller could send the pod any request at all, past the router and its limits.
	if upgrade := upgradeOf(r.Header); upgrade != "" && !httpguts.HeaderValuesContainsToken([]string{upgrade}, "h2c") {
		x.upgrade = upgrade
		b = wire.AppendField(append(b, "Connection: Upgrade\r\n"...), "Upgrade", upgrade)
	}
	if httpguts.HeaderValuesContainsToken(r.Header["Te"], "trailers") {
		b = append(b, "Te: trailers\r\n"...)
	}
	if expect {
		b = append(b, "Expect: 100-continue\r\n"...)
	}
	switch {
	case r.ContentLength < 0:
		b = append(b, "Transfer-Encoding: chunked\r\n"...)
		if len(r.Trailer) > 0 {
			b = wire.AppendField(b, "Trailer", fieldNames(r.Trailer))
		}
	case r.ContentLength > 0, r.Method == http.MethodPost, r.Method == http.MethodPut, r.Method == http.MethodPatch:
		b = strconv.AppendInt(append(b, "Content-Length: "...), r.ContentLength, 10)
		b = append(b, "\r\n"...)
	}
	return append(b, "\r\n"...), nil
}

// appendBody reads a small body, within the call's Timeout.
func (x *exchange) appendBody(b []byte) ([]byte, error) {
	x.startClock(time.Now())
	control := http.NewResponseController(x.w)
	limited := !x.deadline.IsZero() && control.SetReadDeadline(x.deadline) == nil
	end := len(b) + int(x.r.ContentLength)
	b = slices.Grow(b, int(x.r.ContentLength))
	if _, err := io.ReadFull(x.r.Body, b[len(b):end]); err != nil {
		x.closeCaller()
		return nil, err
	}
	if limited {
		_ = control.SetReadDeadline(time.Time{})
	}
	return b[:end], nil
}

// closeCaller ends the caller's connection after this response. What is left of the body must not be read as a request.
func (x *exchange) closeCaller() {
	if x.r.ProtoMajor == 1 {
		x.w.Header().Set("Connection", "close")
	}
}
