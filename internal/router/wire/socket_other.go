//go:build !linux

package wire

import (
	"errors"
	"net"
	"syscall"
)

// Direct returns conn. Only on Linux is there a cheaper way to use it.
func Direct(conn net.Conn) net.Conn { return conn }

// Quiet reports whether a read would block. It may consume a byte, so a socket that has one is not to be used again.
func Quiet(fd uintptr) bool {
	var b [1]byte
	_, err := syscall.Read(int(fd), b[:])
	return errors.Is(err, syscall.EAGAIN)
}
