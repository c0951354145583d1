package proxy

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// firstTrust is how long any server is taken to keep an idle connection open.
const firstTrust = 50 * time.Millisecond

// patience is how long a target is known to keep an idle connection open.
//
// A call that is sent just as the target closes is lost, and cannot be sent again. So a connection
// is used only well within that time, which a server may state, and is otherwise found by leaving one open.
type patience struct {
	// stated is from the field Keep-Alive.
	stated time.Duration
	// trial is the last connection that was left open.
	trial *trial
}

type trial struct {
	conn *conn
	// lasted is its age when it ended. It was cut if the target had not closed it by then.
	lasted atomic.Int64
	cut    atomic.Bool
}

// trusts reports whether a connection that has been idle this long can be used.
func (p *patience) trusts(age, least time.Duration, now time.Time) bool {
	known := p.stated
	if known == 0 && p.trial != nil {
		known = cmp.Or(time.Duration(p.trial.lasted.Load()), now.Sub(p.trial.conn.idleSince))
	}
	return age < max(least, withMargin(known))
}

// withMargin allows for the two ends' clocks, which start at different moments.
func withMargin(limit time.Duration) time.Duration { return limit * 3 / 4 }

// try reports whether it has taken a connection that is open, to see how long it stays so.
func (p *patience) try(c *conn, longest time.Duration) bool {
	tried := p.trial != nil && !p.trial.cut.Load()
	if tried || p.stated > 0 || !c.socket.alive() {
		return false
	}
	t := &trial{conn: c}
	p.trial = t
	go func() {
		defer c.close()
		_ = c.socket.SetReadDeadline(c.idleSince.Add(longest * 4 / 3)) // fails only on a closed socket
		_, err := c.socket.Conn.Read(make([]byte, 1))
		t.lasted.Store(int64(time.Since(c.idleSince)))
		t.cut.Store(errors.Is(err, net.ErrClosed))
	}()
	return true
}

// end cuts the trial short, if one is under way.
func (p *patience) end() {
	if p.trial != nil {
		p.trial.conn.close()
	}
}

// statedPatience reads "Keep-Alive: timeout=5". It is zero if a response does not say.
func statedPatience(header http.Header) time.Duration {
	for _, value := range header["Keep-Alive"] {
		for parameter := range strings.SplitSeq(value, ",") {
			if text, found := strings.CutPrefix(strings.TrimSpace(parameter), "timeout="); found {
				seconds, _ := strconv.ParseUint(text, 10, 16) // 0 if it is no number, and the most if it is more
				return time.Duration(seconds) * time.Second
			}
		}
	}
	return 0
}
