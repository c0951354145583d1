// Package threads runs a router on as few processors as keep up with its work.
//
// A call is two short bursts of work. With a processor to spare, Go wakes a thread for each
// burst and parks it again, which costs about as much as the call. With none, one thread takes them in turn.
package threads

import (
	"context"
	"runtime"
	"syscall"
	"time"
)

const (
	interval = 200 * time.Millisecond
	// Their number doubles when they are this busy, and halves once half would have been calm for calmSamples.
	busy, calm  = 0.8, 0.6
	calmSamples = 10
)

// Govern sets GOMAXPROCS until ctx ends, never above what it is now.
func Govern(ctx context.Context) {
	most := runtime.GOMAXPROCS(0)
	g := governor{processors: most, most: most}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for at, used := time.Now(), cpuTime(); most > 1; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now, total, before := time.Now(), cpuTime(), g.processors
		if g.observe(float64(total-used) / float64(now.Sub(at))); g.processors != before {
			runtime.GOMAXPROCS(g.processors)
		}
		at, used = now, total
	}
}

type governor struct {
	processors, most int
	calmFor          int
}

// observe takes how many cores the process has used since the last time.
func (g *governor) observe(cores float64) {
	half := (g.processors + 1) / 2
	switch {
	case cores > busy*float64(g.processors):
		g.processors, g.calmFor = min(2*g.processors, g.most), 0
	case cores > calm*float64(half):
		g.calmFor = 0
	case g.calmFor+1 < calmSamples:
		g.calmFor++
	default:
		g.processors, g.calmFor = half, 0
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
