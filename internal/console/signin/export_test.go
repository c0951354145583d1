package signin

import "time"

// StopClock keeps what has been asked from ageing, except by the function that it returns.
func (s *Sessions) StopClock() (wait func(time.Duration)) {
	now := time.Now()
	s.verifier.now = func() time.Time { return now }
	return func(d time.Duration) { now = now.Add(d) }
}
