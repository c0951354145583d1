package lease

import (
	"context"
	"fmt"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// RosterName is the ConfigMap that lists the routers which may hold slots.
	RosterName = "lodge-routers"
	// Path is where an executor's mesh port takes routers' connections.
	Path = "/lodge/v1/leases"
	// IdentityPath is where a router's mesh port says which router it is.
	IdentityPath = "/lodge/v1/router"
	// HeaderRouter carries a router's ID in its answer at [IdentityPath].
	HeaderRouter = "X-Lodge-Router"
)

const (
	// Heartbeat is how often each side sends a frame when it has nothing to say.
	Heartbeat = time.Second
	// FarewellWait bounds the wait for a router to read the last grants.
	FarewellWait = 500 * time.Millisecond
	// SilenceLimit ends a connection on which nothing arrives or nothing can be sent.
	SilenceLimit = 4 * time.Second
	// A frame holds one batch, which ends at about a thousand pods.
	maxFrameBytes = 16 << 20
)

// Upward is a frame from a router. An empty one is a heartbeat.
//
// Routers and executors of different versions meet during an upgrade: fields
// may be added to frames, but none changes its meaning.
type Upward struct {
	// Declaration is in the first frame, without its reports. They follow up to the frame that says Declared.
	Declaration *Declaration `json:"declaration,omitempty"`
	Declared    bool         `json:"declared,omitempty"`
	Reports     []Report     `json:"reports,omitempty"`
	Leaving     bool         `json:"leaving,omitempty"`
	// Left says that the router holds nothing and never will again.
	Left bool `json:"left,omitempty"`
}

// Downward is a frame from the executor.
type Downward struct {
	Grants []Grant `json:"grants,omitempty"`
	// Routers are the addresses of all that are connected and not leaving.
	Routers []string `json:"routers,omitempty"`
}

// Wire sends and receives frames. One goroutine may do each.
type Wire struct{ *websocket.Conn }

// NewWire bounds the frames that conn takes.
func NewWire(conn *websocket.Conn) Wire {
	conn.SetReadLimit(maxFrameBytes)
	return Wire{conn}
}

// Send writes one frame, within [SilenceLimit].
func (w Wire) Send(frame any) error {
	_ = w.SetWriteDeadline(time.Now().Add(SilenceLimit)) // only stored, for the write
	if err := w.WriteJSON(frame); err != nil {
		return fmt.Errorf("send: %w", err)
	}
	return nil
}

// Receive reads one frame, within [SilenceLimit].
func (w Wire) Receive(frame any) error {
	_ = w.SetReadDeadline(time.Now().Add(SilenceLimit)) // fails only if the read does
	if err := w.ReadJSON(frame); err != nil {
		return fmt.Errorf("receive: %w", err)
	}
	return nil
}

// Every calls action at each interval until ctx ends.
func Every(ctx context.Context, interval time.Duration, action func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			action()
		case <-ctx.Done():
			return
		}
	}
}
