package front

import (
	"errors"
	"net"
	"sync"
)

// handover is the standard server's listener.
type handover struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func newHandover() *handover {
	return &handover{conns: make(chan net.Conn), closed: make(chan struct{})}
}

// give hands a connection over with the bytes that have been read from it.
func (h *handover) give(conn net.Conn, read []byte) {
	select {
	case h.conns <- &rewound{Conn: conn, read: read}:
	case <-h.closed:
		conn.Close()
	}
}

func (h *handover) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.closed:
		return nil, net.ErrClosed
	}
}

func (h *handover) Close() error {
	h.once.Do(func() { close(h.closed) })
	return nil
}

func (h *handover) Addr() net.Addr { return h.address }

// rewound is a connection from the start of its next request.
type rewound struct {
	net.Conn
	read []byte
}

func (c *rewound) Read(b []byte) (int, error) {
	if len(c.read) == 0 {
		c.read = nil
		return c.Conn.Read(b)
	}
	n := copy(b, c.read)
	c.read = c.read[n:]
	return n, nil
}

// CloseWrite is for net/http's lingering close, and for upgraded connections.
func (c *rewound) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
