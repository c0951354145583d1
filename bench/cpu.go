package main

import (
	"context"

	"github.com/prometheus/procfs"
)

// cpuMeter returns the seconds of CPU that something has used so far.
type cpuMeter func(context.Context) (float64, error)

// lodgeCPU covers every process of the control plane, and so the scrapes that read it too.
func (b *bench) lodgeCPU(ctx context.Context) (seconds float64, err error) {
	all, err := b.scrapeControlPlane(ctx)
	for _, metrics := range all {
		seconds += sum(metrics["process_cpu_seconds_total"], nil)
	}
	return seconds, err
}

// childrenCPU covers the children of a process, such as nginx's worker.
func childrenCPU(parent int) cpuMeter {
	return func(context.Context) (seconds float64, err error) {
		all, err := procfs.AllProcs()
		for _, process := range all {
			if stat, gone := process.Stat(); gone == nil && stat.PPID == parent {
				seconds += stat.CPUTime()
			}
		}
		return seconds, err
	}
}
