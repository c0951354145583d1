package fleet

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// silenceLimit is how long a pod that has answered before may say nothing.
	silenceLimit = 2500 * time.Millisecond
	// busyLimit replaces it during a load, when the fetcher works at its CPU limit.
	busyLimit = 10 * time.Second
	// doubtAfter is when a pod's silence casts doubt on its neighbours.
	doubtAfter = 300 * time.Millisecond
	// askEvery is how often a pod that says nothing gets a further request.
	askEvery = 500 * time.Millisecond
	// beat is the most that any one stretch of time counts towards these limits.
	beat = 100 * time.Millisecond
)

var errSilent = errors.New("no answer")

// answer is the outcome of asking a fetcher.
type answer struct {
	status fetcherapi.Status
	err    error
}

// gone reports whether the pod's address is certain to have no such process behind it.
func (a answer) gone() bool {
	return errors.Is(a.err, syscall.ECONNREFUSED) || errors.Is(a.err, fetcherapi.ErrWrongPod)
}

// hail asks until the pod answers, is gone, or has been silent for limit. It calls doubt once if that takes long.
//
// One request that times out proves little. So earlier requests stay open for a slow
// pod, and each further one has a connection of its own in case a packet was lost.
// Time is counted in beats, which a ticker drops while this process does not run:
// the executor's own pause is not the pod's silence.
func hail(ctx context.Context, limit time.Duration, ask func(context.Context) answer, doubt func()) answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan answer, limit/askEvery+1)
	request := func() { answers <- ask(ctx) }
	go request()

	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	silence := fmt.Errorf("%w within %s", errSilent, limit)
	for waited := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return answer{err: context.Cause(ctx)}
		case a := <-answers:
			if a.err == nil || a.gone() {
				return a
			}
			silence = fmt.Errorf("%w within %s: %w", errSilent, limit, a.err)
		case <-ticker.C:
			switch waited += beat; {
			case waited >= limit:
				return answer{err: silence}
			case waited == doubtAfter:
				doubt()
			case waited%askEvery == 0:
				go request()
			}
		}
	}
}

// doubtSpares probes the spares beside a pod that is slow to answer. If a node is lost,
// they are then found at the same time as that pod, and not one after another.
func (f *Fleet) doubtSpares(slow Pod) {
	if sharedSpare := slow.Shared() && slow.Unassigned(); slow.Suspect || sharedSpare {
		return // slow spares would keep each other under suspicion for ever
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.held[slow.Key.Namespace] {
		if r.Unassigned() && r.Phase == Spare && !r.Broken() && !r.Suspect {
			// Shared spares stay on offer meanwhile, or one tenant's slow pod would slow every first call.
			r.Suspect = !r.Shared()
			f.probe(r)
		}
	}
}
