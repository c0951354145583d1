package binary

import (
	"bytes"
	"net"
	"sync/atomic"
	"time"
)

// checkTimeout is longer than a router waits for its check.
const checkTimeout = 5 * time.Second

// checkedListener lets the app take the check for a stuck pod, which is a line that is
// no HTTP. The runtime's own server would refuse it at once, however stuck the app is.
type checkedListener struct {
	net.Listener
	app *atomic.Pointer[app]
}

func (l checkedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &checkedConn{TCPConn: tcp, app: l.app.Load()}, nil
	}
	return conn, err
}

type checkedConn struct {
	*net.TCPConn
	// app is nil after the first read.
	app *app
}

func (c *checkedConn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	if c.app != nil {
		if line, _, whole := bytes.Cut(p[:n], []byte("\n")); whole && !bytes.Contains(line, []byte(" HTTP/")) {
			c.app.awaitReaction(p[:n])
		}
		c.app = nil
	}
	return n, err
}

// awaitReaction returns when the app answers the message or hangs up.
func (a *app) awaitReaction(message []byte) {
	conn, err := net.DialTimeout("tcp", a.address, checkTimeout)
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(checkTimeout))
	if _, err := conn.Write(message); err == nil {
		_, _ = conn.Read(make([]byte, 1))
	}
}
