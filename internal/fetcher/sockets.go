package fetcher

import (
	"net"
	"slices"
)

// socketID is the inode of a socket. A server that restarts listens on a new one.
type socketID string

const (
	noSocket socketID = ""
	// unknownSocket stands for any, where the system shows none.
	unknownSocket socketID = "unknown"
)

// socketState has the kernel's values.
type socketState uint8

const (
	stateEstablished socketState = 1
	stateListening   socketState = 10
)

// listener identifies the runtime's process.
func (r runtime) listener() socketID {
	if found, _ := findSockets(r.port, stateListening); len(found) > 0 {
		return found[0]
	}
	return unknownSocket
}

// listensOn reports whether the runtime is still the one that had the socket.
func (r runtime) listensOn(id socketID) bool {
	if id == unknownSocket {
		return r.listening()
	}
	// Twice, because the kernel may skip a socket when others come and go while it lists them.
	for range 2 {
		if found, known := findSockets(r.port, stateListening); !known || slices.Contains(found, id) {
			return true
		}
	}
	return false
}

// listening reports whether the runtime's port is open. It dials only where the
// system cannot tell, since servers log a connection that sends nothing.
func (r runtime) listening() bool {
	if found, known := findSockets(r.port, stateListening); known {
		return len(found) > 0
	}
	conn, err := net.DialTimeout("tcp", r.address(), probeTimeout)
	return err == nil && conn.Close() == nil
}

// connected reports whether anyone has a connection to the runtime. It too looks twice.
func (r runtime) connected() bool {
	for range 2 {
		if found, _ := findSockets(r.port, stateEstablished); len(found) > 0 {
			return true
		}
	}
	return false
}
