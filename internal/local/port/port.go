// Package port reserves loopback TCP ports for servers that bind them later, or more than once.
//
// Listening on port 0 and closing leaves a gap in which the kernel may hand the
// port to anyone. So ports come from below the kernel's ephemeral range, and the
// UDP port of the same number is held as a lock that every process using this
// package respects, and that ends with its holder.
package port

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"syscall"
)

// Host is the only address that a local Lodge binds.
const Host = "127.0.0.1"

const (
	first    = 15000
	count    = 15000
	attempts = 1000
)

// Reservation is a run of consecutive ports that nobody else will be given.
type Reservation struct {
	// Number is the first port.
	Number int
	locks  []net.PacketConn
}

// Reserve reserves one port.
func Reserve() (*Reservation, error) { return ReserveRun(1) }

// ReserveRun reserves n consecutive ports.
func ReserveRun(n int) (*Reservation, error) {
	var err error
	for range attempts {
		r := &Reservation{Number: first + rand.IntN(count-n)}
		if err = r.take(n); err == nil {
			return r, nil
		}
		r.Release()
		if !errors.Is(err, syscall.EADDRINUSE) {
			break
		}
	}
	return nil, fmt.Errorf("reserve a port between %d and %d: %w", first, first+count, err)
}

// Address returns the first port as host:port.
func (r *Reservation) Address() string { return Address(r.Number) }

// Address returns a loopback port as host:port.
func Address(number int) string { return net.JoinHostPort(Host, strconv.Itoa(number)) }

// Release gives the ports up. It may be called again.
func (r *Reservation) Release() {
	for _, lock := range r.locks {
		_ = lock.Close()
	}
	r.locks = nil
}

func (r *Reservation) take(n int) error {
	for number := r.Number; number < r.Number+n; number++ {
		lock, err := net.ListenPacket("udp4", Address(number))
		if err != nil {
			return err
		}
		r.locks = append(r.locks, lock)
		if err := tryBind(number); err != nil {
			return err
		}
	}
	return nil
}

// tryBind never listens, and no child forked meanwhile inherits its socket: either
// could keep the port busy for a moment after it has been handed out.
func tryBind(number int) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(socket)
	return syscall.Bind(socket, &syscall.SockaddrInet4{Port: number, Addr: [4]byte{127, 0, 0, 1}})
}
