package fetcher

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"strings"
)

// socketID is the inode of a listening socket. A server that restarts has a new one.
type socketID string

const (
	noSocket socketID = ""
	// unknownSocket stands for any, where the kernel's tables have none to show.
	unknownSocket socketID = "unknown"
)

const (
	tableV4 = "/proc/net/tcp"
	tableV6 = "/proc/net/tcp6"
)

// The states of a socket, as /proc/net/tcp writes them.
const (
	stateEstablished = "01"
	stateListening   = "0A"
)

// find returns a socket on the runtime's port that is in the given state and, if
// an id is given, has it. The pod's containers share these tables. It is not
// known where the system has none, as on macOS under lodge-dev.
func (r runtime) find(state string, id socketID) (found socketID, known bool) {
	port := fmt.Sprintf(":%04X", r.port)
	// Twice, because the kernel may skip a line when other sockets come and go during a read.
	for _, name := range []string{tableV4, tableV6, tableV4, tableV6} {
		table, err := os.Open(name)
		if err != nil {
			continue
		}
		known = true
		for lines := bufio.NewScanner(table); found == noSocket && lines.Scan(); {
			if !strings.Contains(lines.Text(), port) {
				continue
			}
			// sl local_address rem_address st tx:rx timer retransmits uid timeout inode
			f := strings.Fields(lines.Text())
			if len(f) > 9 && strings.HasSuffix(f[1], port) && f[3] == state && (id == noSocket || id == socketID(f[9])) {
				found = socketID(f[9])
			}
		}
		table.Close()
		if found != noSocket {
			break
		}
	}
	return found, known
}

// listener identifies the runtime's process.
func (r runtime) listener() socketID {
	if id, _ := r.find(stateListening, noSocket); id != noSocket {
		return id
	}
	return unknownSocket
}

// listensOn reports whether the runtime is still the one that had the socket.
func (r runtime) listensOn(id socketID) bool {
	if id == unknownSocket {
		return r.listening()
	}
	found, _ := r.find(stateListening, id)
	return found != noSocket
}

// listening reports whether the runtime's port is open. It dials only where the
// tables cannot tell, since servers log a connection that sends nothing.
func (r runtime) listening() bool {
	if found, known := r.find(stateListening, noSocket); known {
		return found != noSocket
	}
	conn, err := net.DialTimeout("tcp", r.address(), probeTimeout)
	return err == nil && conn.Close() == nil
}

// connected reports whether anyone has a connection to the runtime.
func (r runtime) connected() bool {
	found, _ := r.find(stateEstablished, noSocket)
	return found != noSocket
}
