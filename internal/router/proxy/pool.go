package proxy

import (
	"slices"
	"sync"
	"time"
)

const (
	// idleLimit is the longest that a connection is kept, whatever its target's [patience].
	idleLimit        = 4 * time.Second
	maxIdlePerTarget = 1024
)

// target names a pod by its UID, never by its address, which the next pod may have.
type target struct{ podUID, peer string }

func (c *Call) target() target {
	if c.Pod != nil {
		return target{podUID: c.Pod.UID}
	}
	return target{peer: c.Peer}
}

// pools keeps idle connections. It has nothing for a target that has not been called lately.
type pools struct {
	idleLimit, firstTrust time.Duration

	mu       sync.RWMutex
	byTarget map[target]*pool
	closed   bool
}

// pool is valid only while the lock of its pools is held, for reading at least.
type pool struct {
	mu       sync.Mutex
	idle     []*conn // the last used last, so that those in surplus grow old
	reaper   *time.Timer
	patience patience
}

// get returns an idle connection that is still open, or nil.
func (ps *pools) get(t target, now time.Time) *conn {
	for {
		c, trusted := ps.pop(t, now)
		if c == nil {
			return nil
		}
		// The age is checked here too: after a pause of the process the reaper may be late.
		if trusted && now.Sub(c.idleSince) < ps.idleLimit && c.socket.alive() {
			return c
		}
		c.close()
	}
}

// pop returns the youngest idle connection, and whether its target is sure to keep it open for now.
func (ps *pools) pop(t target, now time.Time) (c *conn, trusted bool) {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	p := ps.byTarget[t]
	if p == nil {
		return nil, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for last := len(p.idle) - 1; last >= 0; last-- {
		c := p.idle[last]
		p.idle[last], p.idle = nil, p.idle[:last]
		// Lodge's own servers keep a connection for minutes.
		trusted := t.peer != "" || p.patience.trusts(now.Sub(c.idleSince), ps.firstTrust, now)
		if trusted || !p.patience.try(c, ps.idleLimit) {
			return c, trusted
		}
	}
	return nil, false
}

// endTrial is for a new connection that gets no prompt answer: its server may take one at a time, and be waiting on the trial's.
func (ps *pools) endTrial(t target) {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	if p := ps.byTarget[t]; p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.patience.end()
	}
}

func (ps *pools) put(c *conn) {
	c.idleSince = time.Now()
	ps.mu.RLock()
	p := ps.byTarget[c.target]
	if p != nil {
		p.push(c)
	}
	ps.mu.RUnlock()
	if p != nil {
		return
	}

	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.closed {
		c.close()
		return
	}
	t := c.target
	if ps.byTarget[t] == nil {
		ps.byTarget[t] = &pool{reaper: time.AfterFunc(ps.idleLimit, func() { ps.reap(t) })}
	}
	ps.byTarget[t].push(c)
}

func (p *pool) push(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) >= maxIdlePerTarget {
		c.close()
		return
	}
	p.idle, p.patience.stated = append(p.idle, c), c.patience
}

func (ps *pools) reap(t target) { closeAll(ps.takeOlder(t, ps.idleLimit)) }

func (ps *pools) closeTarget(t target) { closeAll(ps.takeOlder(t, 0)) }

// takeOlder removes the connections that have been idle for age or longer.
func (ps *pools) takeOlder(t target, age time.Duration) []*conn {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byTarget[t]
	if p == nil {
		return nil
	}
	young := slices.IndexFunc(p.idle, func(c *conn) bool { return time.Since(c.idleSince) < age })
	if young < 0 {
		p.reaper.Stop()
		p.patience.end()
		delete(ps.byTarget, t)
		return p.idle
	}
	old := slices.Clone(p.idle[:young])
	p.idle = slices.Delete(p.idle, 0, young)
	p.reaper.Reset(ps.idleLimit - time.Since(p.idle[0].idleSince))
	return old
}

func (ps *pools) close() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.closed = true
	for _, p := range ps.byTarget {
		p.reaper.Stop()
		p.patience.end()
		closeAll(p.idle)
	}
	clear(ps.byTarget)
}

func closeAll(conns []*conn) {
	for _, c := range conns {
		c.close()
	}
}
