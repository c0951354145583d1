package router

import (
	"context"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/base/ops"
)

func TestIdleTimeoutClosesCallersConnections(t *testing.T) {
	for _, noFastPath := range []bool{false, true} {
		background, fail := context.WithCancelCause(t.Context())
		p := &process{background: background, fail: fail}
		p.Config = Config{IdleTimeout: 10 * time.Millisecond, NoFastPath: noFastPath, Log: slog.New(slog.DiscardHandler)}
		for _, listener := range []*net.Listener{&p.Public, &p.Internal, &p.Gateway} {
			var err error
			if *listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
				t.Fatal(err)
			}
		}
		p.serveCallers()
		for _, listener := range []net.Listener{p.Public, p.Gateway} {
			conn, err := net.Dial("tcp", listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			_ = conn.SetDeadline(time.Now().Add(ops.IdleTimeout / 2))
			_, _ = io.WriteString(conn, "GET / HTTP/1.1\r\nHost: a\r\n\r\n") // the read tells
			answer, err := io.ReadAll(conn)
			keptAlive := strings.HasPrefix(string(answer), "HTTP/1.1 503") && !strings.Contains(string(answer), "Connection: close")
			if err != nil || !keptAlive {
				t.Errorf("without the fast path %t: got %q, %v; want an answer, and then the end", noFastPath, answer, err)
			}
			conn.Close()
		}
		shutDown(t.Context(), p.servers.callers...)
		p.tasks.Wait()
		fail(nil)
	}
}
