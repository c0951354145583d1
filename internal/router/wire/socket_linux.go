//go:build !race

package wire

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// Direct returns conn with system calls that the scheduler is not told of, if it is TCP.
//
// A socket never blocks, but a write runs the receiver's network stack and so takes long enough
// for Go to hand the processor to another thread. On few cores those hand-overs cost more than the call.
func Direct(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	s := &socket{TCPConn: tcp, raw: raw}
	s.tryRead, s.tryWrite = s.reading.read, s.writing.write
	return s
}

// socket allows one Read and one Write at a time.
type socket struct {
	*net.TCPConn
	raw syscall.RawConn
	// The functions are made once, so that a transfer allocates nothing.
	reading, writing  transfer
	tryRead, tryWrite func(fd uintptr) (done bool)
}

type transfer struct {
	buffer []byte
	moved  int
	errno  syscall.Errno
}

func (s *socket) Read(b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	s.reading = transfer{buffer: b}
	n, err := s.reading.outcome("read", s.raw.Read(s.tryRead))
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s *socket) Write(b []byte) (int, error) {
	s.writing = transfer{buffer: b}
	return s.writing.outcome("write", s.raw.Write(s.tryWrite))
}

func (t *transfer) read(fd uintptr) bool {
	t.call(syscall.SYS_READ, fd)
	return t.errno != syscall.EAGAIN
}

func (t *transfer) write(fd uintptr) bool {
	for t.errno = 0; t.errno == 0 && t.moved < len(t.buffer); {
		t.call(syscall.SYS_WRITE, fd)
	}
	return t.errno != syscall.EAGAIN
}

func (t *transfer) call(trap, fd uintptr) {
	rest := t.buffer[t.moved:]
	for {
		n, _, errno := syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(&rest[0])), uintptr(len(rest)))
		if t.errno = errno; errno == 0 {
			t.moved += int(n)
		}
		if errno != syscall.EINTR {
			return
		}
	}
}

func (t *transfer) outcome(op string, err error) (int, error) {
	t.buffer = nil
	if err == nil && t.errno != 0 {
		err = &net.OpError{Op: op, Net: "tcp", Err: os.NewSyscallError(op, t.errno)}
	}
	return t.moved, err
}

// Quiet reports whether a read would block. It may consume a byte, so a socket that has one is not to be used again.
func Quiet(fd uintptr) bool {
	var b [1]byte
	_, _, errno := syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&b[0])), 1)
	return errno == syscall.EAGAIN
}
