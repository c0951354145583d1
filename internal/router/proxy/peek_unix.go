//go:build unix

package proxy

import (
	"errors"
	"syscall"
)

// quiet reports whether a read would block. It may consume a byte, but a socket that has one is not used again.
func quiet(fd uintptr) bool {
	var b [1]byte
	_, err := syscall.Read(int(fd), b[:])
	return errors.Is(err, syscall.EAGAIN)
}
