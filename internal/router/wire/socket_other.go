//go:build !linux || race

package wire

import (
	"errors"
	"net"
	"syscall"
)

// Direct returns conn. The cheaper way is for Linux alone, and would hide from the race detector that a write comes before its read.
func Direct(conn net.Conn) net.Conn { return conn }

// Quiet reports whether a read would block. It may consume a byte, so a socket that has one is not to be used again.
func Quiet(fd uintptr) bool {
	var b [1]byte
	_, err := syscall.Read(int(fd), b[:])
	return errors.Is(err, syscall.EAGAIN)
}
