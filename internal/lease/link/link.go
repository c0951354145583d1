// Package link carries the lease protocol between the leading executor and the
// routers: a WebSocket for each router, over the mesh's mutual TLS.
//
// It also does what the state machines cannot: it finds the leader, stores the
// roster of routers, and finds out whether an absent router is dead.
package link

import (
	"fmt"
	"time"

	"github.com/gorilla/websocket"

	"lodge.dev/lodge/internal/lease"
)

const (
	// LeaseName is the Lease whose holder, "<host:port>_<random>", is the leading executor.
	LeaseName = "lodge-executor"
	// RosterName is the ConfigMap that lists the routers which may hold slots.
	RosterName = "lodge-routers"
	// Path is where an executor's mesh port serves a [Server].
	Path = "/lodge/v1/leases"
	// IdentityPath is where a router's mesh port serves its [Client].
	IdentityPath = "/lodge/v1/router"
)

const (
	heartbeat = time.Second
	// silenceLimit ends a connection on which nothing arrives or nothing can be sent.
	silenceLimit = 4 * time.Second
	// A frame holds one batch, which ends at about a thousand pods.
	maxFrameBytes = 16 << 20
)

// upward is a frame from a router. An empty one is a heartbeat.
//
// Routers and executors of different versions meet during an upgrade: fields
// may be added to frames, but none changes its meaning.
type upward struct {
	// Declaration is in the first frame, without its reports. They follow up to the frame that says Declared.
	Declaration *lease.Declaration `json:"declaration,omitempty"`
	Declared    bool               `json:"declared,omitempty"`
	Reports     []lease.Report     `json:"reports,omitempty"`
	Leaving     bool               `json:"leaving,omitempty"`
	// Left says that the router holds nothing and never will again.
	Left bool `json:"left,omitempty"`
}

// downward is a frame from the executor.
type downward struct {
	Grants []lease.Grant `json:"grants,omitempty"`
	// Routers are the addresses of all that are connected and not leaving.
	Routers []string `json:"routers,omitempty"`
}

// wire sends and receives frames. One goroutine may do each.
type wire struct{ *websocket.Conn }

func newWire(conn *websocket.Conn) wire {
	conn.SetReadLimit(maxFrameBytes)
	return wire{conn}
}

func (w wire) send(frame any) error {
	_ = w.SetWriteDeadline(time.Now().Add(silenceLimit)) // only stored, for the write
	if err := w.WriteJSON(frame); err != nil {
		return fmt.Errorf("send: %w", err)
	}
	return nil
}

func (w wire) receive(frame any) error {
	_ = w.SetReadDeadline(time.Now().Add(silenceLimit)) // fails only if the read does
	if err := w.ReadJSON(frame); err != nil {
		return fmt.Errorf("receive: %w", err)
	}
	return nil
}
