package proxy

import (
	"context"
	"fmt"
	"io"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// notARequest is refused by an HTTP server's own loop, so no handler sees it. It may show in the runtime's log.
	notARequest = "lodge-checks-that-this-server-runs\r\n\r\n"
	pingTimeout = time.Second
)

// Ping returns nil if a pod's HTTP server still reads requests, without running
// user code. Its error wraps [ErrTimeout] if it does not, or [ErrNotSent].
func (p *Proxy) Ping(ctx context.Context, pod fetcherapi.Pod) error {
	c, err := p.dial(ctx, &Call{Pod: &pod})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	defer c.close()
	_ = c.socket.SetDeadline(time.Now().Add(pingTimeout)) // fails only on a closed socket
	if _, err = io.WriteString(c.socket, notARequest); err == nil {
		_, err = c.socket.Read(make([]byte, 1))
	}
	if isTimeout(err) {
		return ErrTimeout
	}
	return nil // hanging up takes a running server too
}
