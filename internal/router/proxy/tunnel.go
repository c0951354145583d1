package proxy

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/http/httpguts"
)

// halfClosedLimit is how long one direction of an upgraded connection may outlive the other.
const halfClosedLimit = 10 * time.Second

// tunnel relays an upgraded connection until it ends, or the request's context does.
func (x *exchange) tunnel(resp *http.Response) error {
	protocol := upgradeOf(resp.Header)
	if protocol == "" || !httpguts.HeaderValuesContainsToken([]string{x.upgrade}, protocol) {
		return fmt.Errorf("%w: it switched to protocol %q, but %q was asked for", ErrUpstream, protocol, x.upgrade)
	}
	if x.upload != nil && !x.upload.sentAll() {
		return fmt.Errorf("%w: it switched protocols before the end of the request", ErrUpstream)
	}
	removeHopByHop(resp.Header)
	if x.call.EditResponse != nil {
		x.call.EditResponse(resp.StatusCode, resp.Header)
	}
	caller, buffered, err := http.NewResponseController(x.w).Hijack()
	if err != nil {
		return fmt.Errorf("%w: cannot upgrade this connection: %w", ErrRequest, err)
	}
	defer caller.Close()
	x.result.Status = resp.StatusCode

	header := x.w.Header()
	addHeader(header, resp.Header)
	header.Set("Connection", "Upgrade")
	header.Set("Upgrade", protocol)
	_, _ = buffered.WriteString("HTTP/1.1 101 Switching Protocols\r\n") // Flush returns any error
	_ = header.Write(buffered)
	_, _ = buffered.WriteString("\r\n")
	if err := buffered.Flush(); err != nil {
		return x.interrupted(ErrCallerGone, err)
	}

	target := x.conn
	target.socket.watch()
	target.socket.limitSilence(0)
	var deadline time.Time
	if x.call.EndsUpgrade {
		deadline = x.deadline
	}
	_ = target.socket.SetDeadline(deadline)
	_ = caller.SetDeadline(deadline)
	pipe := func(to net.Conn, from io.Reader) int64 {
		n, err := io.Copy(to, from)
		end := time.Now()
		if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil && half.CloseWrite() == nil {
			end = end.Add(halfClosedLimit)
		}
		_ = caller.SetDeadline(end)
		_ = target.socket.SetDeadline(end)
		return n
	}
	sent := make(chan int64)
	go func() {
		// The server's own reader would cancel the context when the caller only half closes.
		sent <- pipe(target.stream, io.MultiReader(io.LimitReader(buffered, int64(buffered.Reader.Buffered())), caller))
	}()
	x.result.BytesOut = pipe(caller, target.reader)
	x.result.BytesIn += <-sent
	x.release(false)
	return nil
}

// CloseWrite tells the peer that no more will be sent.
func (s *socket) CloseWrite() error { return s.tcp.CloseWrite() }
