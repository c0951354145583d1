package admit

import "time"

// spillWindow is how late a peer's report may be and still be paid from spilled tokens.
const spillWindow = 3 * Interval

// bucket is one router's copy of a tenant's token bucket. Unlike x/time/rate's, it
// can be charged afterwards for calls that another router admitted.
type bucket struct {
	rate, burst float64
	tokens      float64
	// spilled did not fit lately. A peer's calls would have made room for them as they
	// happened, so they pay first; otherwise a small burst would refuse calls below the rate.
	spilled float64
	filled  time.Time
}

func (b *bucket) fill(now time.Time, rate, burst int) {
	if b.filled.IsZero() {
		b.tokens, b.spilled, b.filled = float64(burst), float64(rate)*spillWindow.Seconds(), now
	}
	b.rate, b.burst = float64(rate), float64(burst)
	if now.After(b.filled) {
		b.tokens += now.Sub(b.filled).Seconds() * b.rate
		b.filled = now
	}
	if b.tokens > b.burst {
		b.spilled = min(b.spilled+b.tokens-b.burst, b.rate*spillWindow.Seconds())
		b.tokens = b.burst
	}
}

func (b *bucket) take() bool {
	if b.tokens < 1 || b.rate == 0 {
		return false
	}
	b.tokens--
	return true
}

// charge may leave a debt, which is how routers that spent one burst twice make up for it.
func (b *bucket) charge(calls int) {
	paid := min(b.spilled, float64(calls))
	b.spilled -= paid
	b.tokens -= float64(calls) - paid
}
