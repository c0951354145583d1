package binary

import (
	"context"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// defaultListenTimeout is within the fetcher's limit for a load, so that the cause reaches it.
	defaultListenTimeout = time.Minute
	// Other ports are looked for only so often within the timeout, since a program may open one for metrics first.
	surveys = 6
	// The pause between dials grows with the wait, and so adds a twentieth to it at most.
	dialPauseShare = 20
)

func listenTimeout() (time.Duration, error) {
	value := os.Getenv("LISTEN_TIMEOUT")
	if value == "" {
		return defaultListenTimeout, nil
	}
	seconds, err := strconv.ParseUint(value, 10, 16)
	if err != nil || seconds == 0 {
		return 0, fmt.Errorf("LISTEN_TIMEOUT is %q, but must be a number of seconds from 1 to 65535", value)
	}
	return time.Duration(seconds) * time.Second, nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("find a port for the program: %w", err)
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

// awaitListening returns the address at which the program takes connections.
func awaitListening(ctx context.Context, p *program, port string, timeout time.Duration) (string, error) {
	survey := time.NewTicker(timeout / surveys)
	defer survey.Stop()
	var elsewhere string
	for started := time.Now(); time.Since(started) < timeout; {
		// To some servers, "localhost" is only the second.
		for _, host := range []string{"127.0.0.1", "::1"} {
			address := net.JoinHostPort(host, port)
			if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
				return address, conn.Close()
			}
		}
		if elsewhere != "" {
			return "", fmt.Errorf("the program listens on %s, but must listen on $PORT (%s) of 127.0.0.1 or of every address", elsewhere, port)
		}
		select {
		case <-ctx.Done():
			return "", fmt.Errorf("the load was called off before the program listened on $PORT: %w", ctx.Err())
		case <-p.done:
			return "", fmt.Errorf("the program exited with code %d before it listened on $PORT", p.exitCode())
		case <-survey.C:
			// One more dial follows, since the port just found may be the right one.
			elsewhere = strings.Join(p.listeners(), " and ")
		case <-time.After(max(time.Since(started)/dialPauseShare, time.Millisecond)):
		}
	}
	return "", fmt.Errorf("the program did not listen on $PORT within %s; if it needs longer, set the variable LISTEN_TIMEOUT", timeout)
}
