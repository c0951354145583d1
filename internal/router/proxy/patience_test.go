package proxy

import (
	"bufio"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"
)

func TestPatience(t *testing.T) {
	now := time.Now()
	tried := func(since, ended time.Duration) *patience {
		p := &patience{trial: &trial{conn: &conn{idleSince: now.Add(-since)}}}
		p.trial.lasted.Store(int64(ended))
		return p
	}
	for name, tt := range map[string]struct {
		patience *patience
		longest  time.Duration
	}{
		"nothing is known":    {&patience{}, firstTrust},
		"Node says 5 seconds": {&patience{stated: statedPatience(http.Header{"Keep-Alive": {"max=9, timeout=5"}})}, 3750 * time.Millisecond},
		"the trial goes on":   {tried(time.Second, 0), 750 * time.Millisecond},
		"gunicorn has closed": {tried(time.Minute, 2*time.Second), 1500 * time.Millisecond},
	} {
		if !tt.patience.trusts(tt.longest-1, firstTrust, now) || tt.patience.trusts(tt.longest, firstTrust, now) {
			t.Errorf("%s: want a connection trusted for just under %s", name, tt.longest)
		}
	}
}

// The pod loses any call that comes on a connection which has been idle, as a server does that closes at that moment.
func TestIdleClose(t *testing.T) {
	closeIdle := make(chan struct{})
	g := newRig(t, script(t, func(conn net.Conn, _ *bufio.Reader) {
		say(conn, "HTTP/1.1 204 No Content\r\n\r\n")
		<-closeIdle
	}), nil)
	g.pools.firstTrust = 0
	call := func() {
		t.Helper()
		dial(t, g.front, "GET / HTTP/1.1\r\nHost: a\r\n\r\n")
		g.expect(http.StatusNoContent, nil)
	}
	call()
	call()
	close(closeIdle)
	learnt := &g.pools.byTarget[target{podUID: g.pod.UID}].patience
	for deadline := time.Now().Add(testTimeout); learnt.trial.lasted.Load() == 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the proxy has not noticed when the pod closes")
		}
	}
	call()
}

func TestATrialDoesNotBlockAServerThatTakesOneConnectionAtATime(t *testing.T) {
	var turn sync.Mutex
	g := newRig(t, script(t, func(conn net.Conn, reader *bufio.Reader) {
		turn.Lock()
		defer turn.Unlock()
		say(conn, "HTTP/1.1 204 No Content\r\n\r\n")
		untilClosed(reader)
	}), nil)
	g.pools.firstTrust = 0
	for range 2 {
		dial(t, g.front, "GET / HTTP/1.1\r\nHost: a\r\n\r\n")
		g.expect(http.StatusNoContent, nil)
	}
}
