// Package netprobe is the two ends of the test by which the doctor learns whether NetworkPolicies are enforced.
//
// One pod listens on three ports and another dials them. Policies leave the first open, which
// shows that the test itself works, and close each of the others in one direction.
package netprobe

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"
)

// Command is the hidden command of the program lodge that runs either end.
const Command = "network-probe"

// Patience is how long a network plugin has to apply policies to a new pod.
const Patience = 30 * time.Second

const (
	dialTimeout = time.Second
	pause       = 250 * time.Millisecond
	// agreeing rounds make a verdict, so that one lost packet is not taken for a policy.
	agreeing = 2
)

// Ports are those of the listener.
type Ports struct {
	// Control is open. Ingress is closed by the listener's policy, and Egress by the dialer's.
	Control, Ingress, Egress int
}

// PodPorts returns the ports that the pods use.
func PodPorts() Ports { return Ports{Control: 7000, Ingress: 7001, Egress: 7002} }

// Result says which ports took a connection.
type Result struct {
	Control bool `json:"control"`
	Ingress bool `json:"ingress"`
	Egress  bool `json:"egress"`
}

// Enforced reports whether the control alone was reached.
func (r Result) Enforced() bool { return r == Result{Control: true} }

// Listen takes connections, and closes them, until ctx ends.
func Listen(ctx context.Context, host string, ports Ports) error {
	// The control is last, so that whoever reaches it knows that the others listen.
	for _, port := range []int{ports.Ingress, ports.Egress, ports.Control} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err != nil {
			return fmt.Errorf("listen for the probe: %w", err)
		}
		defer listener.Close()
		go func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				conn.Close()
			}
		}()
	}
	<-ctx.Done()
	return nil
}

// Dial tries the ports until policies are seen to be enforced, or patience has passed.
// Its result is of the last round in which the control was reached, if there was one.
func Dial(ctx context.Context, host string, ports Ports, patience time.Duration) (last Result) {
	reaches := func(port int) bool {
		conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err == nil {
			conn.Close()
		}
		return err == nil
	}
	for deadline, streak := time.Now().Add(patience), 0; ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(pause) {
		round := Result{Control: reaches(ports.Control), Ingress: reaches(ports.Ingress), Egress: reaches(ports.Egress)}
		// A listener that ends within a round must not look like a policy.
		round.Control = round.Control && reaches(ports.Control)
		if round.Enforced() {
			if streak++; streak == agreeing {
				return round
			}
			continue
		}
		if streak = 0; round.Control {
			last = round
		}
	}
	return last
}
