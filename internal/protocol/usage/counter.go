package usage

import (
	"sync/atomic"
	"time"
)

// Counter counts for one function. It is safe for concurrent use and needs no
// closing: what is added after its function has gone is still recorded. A nil
// Counter counts nothing.
type Counter struct {
	meter *Meter
	fn    Function
	// pending is true while the meter is due to empty this counter. So adding takes a
	// lock only once between two collections, and an idle counter costs the meter nothing.
	pending atomic.Bool

	calls, errors, coldStarts        atomic.Int64
	busyMicros, podMillis, mibMillis atomic.Int64
	bytesIn, bytesOut                atomic.Int64
}

// Call counts one finished call, which spent busy in a pod.
func (c *Counter) Call(busy time.Duration, failed bool, bytesIn, bytesOut int64) {
	if c == nil {
		return
	}
	c.calls.Add(1)
	if failed {
		c.errors.Add(1)
	}
	c.busyMicros.Add(max(busy.Microseconds(), 0))
	c.bytesIn.Add(max(bytesIn, 0))
	c.bytesOut.Add(max(bytesOut, 0))
	c.announce()
}

// ColdStart counts one loading of the function into a pod.
func (c *Counter) ColdStart() {
	if c == nil {
		return
	}
	c.coldStarts.Add(1)
	c.announce()
}

// PodTime counts that one pod with so much memory has existed for a further while.
func (c *Counter) PodTime(elapsed time.Duration, memoryBytes int64) {
	if c == nil || elapsed <= 0 {
		return
	}
	millis := elapsed.Round(time.Millisecond).Milliseconds()
	c.podMillis.Add(millis)
	c.mibMillis.Add(int64(float64(millis) * float64(max(memoryBytes, 0)) / (1 << 20)))
	c.announce()
}

func (c *Counter) announce() {
	if !c.pending.Load() && c.pending.CompareAndSwap(false, true) {
		c.meter.enlist(c)
	}
}

// take empties the counter. It clears pending first, so that whatever it misses is announced again.
func (c *Counter) take() Counts {
	c.pending.Store(false)
	return Counts{
		Calls:      c.calls.Swap(0),
		Errors:     c.errors.Swap(0),
		ColdStarts: c.coldStarts.Swap(0),
		BusyMicros: c.busyMicros.Swap(0),
		PodMillis:  c.podMillis.Swap(0),
		MiBMillis:  c.mibMillis.Swap(0),
		BytesIn:    c.bytesIn.Swap(0),
		BytesOut:   c.bytesOut.Swap(0),
	}
}
