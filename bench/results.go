package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// results has times in milliseconds unless a name says otherwise.
type results struct {
	Cores      int         `json:"cores"`
	Onboarding *comparison `json:"onboarding,omitempty"`
	FirstCall  *comparison `json:"firstCall,omitempty"`
	// SharedFirstCall has the same without shared spares as its yardstick, and SharedOnboarding a bare pod.
	SharedFirstCall  *comparison `json:"sharedFirstCall,omitempty"`
	SharedOnboarding *comparison `json:"sharedOnboarding,omitempty"`
	Dormant          *dormant    `json:"dormant,omitempty"`
	// Warm has the runs of wrk, by target.
	Warm map[string][]throughput `json:"warm,omitempty"`
	// Fairness is by what the neighbour does.
	Fairness map[string]*bystander `json:"fairness,omitempty"`
	Sweep    []step                `json:"sweep,omitempty"`
	Mixed    *mixed                `json:"mixed,omitempty"`
	Restart  *restart              `json:"restart,omitempty"`
	// RouteChange is by the number of routes that the run had made.
	RouteChange map[int]samples `json:"routeChange,omitempty"`
	// Queue and IdleQueues are by database.
	Queue      map[string]*queueing  `json:"queue,omitempty"`
	IdleQueues map[string][]idleCost `json:"idleQueues,omitempty"`
}

type comparison struct {
	Measured  samples `json:"measured"`
	Yardstick samples `json:"yardstick"`
}

type samples []float64

func (s *samples) add(took time.Duration) {
	*s = append(*s, math.Round(took.Seconds()*1e5)/100)
}

func (s samples) quantile(q float64) float64 {
	if len(s) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}

func (s samples) median() float64 { return s.quantile(0.5) }

func (c *comparison) log(what string) {
	measured, yardstick := c.Measured.median(), c.Yardstick.median()
	log.Printf("%s: p50 %.1f ms against %.1f ms: %.2f times, %+.1f ms", what, measured, yardstick, measured/yardstick, measured-yardstick)
}

// save writes what there is so far, so that a run that is cut short keeps it.
func (b *bench) save() error {
	b.results.Cores = runtime.NumCPU()
	data, err := json.MarshalIndent(b.results, "", " ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.out, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.out, "results.json"), append(data, '\n'), 0o644)
}

func (b *bench) plot(ctx context.Context) error {
	var script strings.Builder
	draw := func(file, settings, plot string, rows []string) {
		if len(rows) > 0 {
			fmt.Fprintf(&script, "reset\nset terminal svg size 900,300 background 'white'\nset output '%s'\nunset key\nset grid ytics\n"+
				"set yrange [0:*]\n%s\nplot '-' %s linecolor '#3b6ea5'\n%s\ne\n", file, settings, plot, strings.Join(rows, "\n"))
		}
	}
	var warm, memory []string
	for _, target := range warmTargets() {
		if runs := b.results.Warm[target]; len(runs) > 0 {
			warm = append(warm, fmt.Sprintf("%q %f", target, medianRun(runs).CallsPerSecond))
		}
	}
	for _, s := range b.results.Sweep {
		memory = append(memory, fmt.Sprintf("%d %f", s.Tenants, s.ResidentBytes/(1<<20)))
	}
	draw("warm.svg", "set ylabel 'warm calls a second'\nset style fill solid\nset boxwidth 0.6", "using 0:2:xtic(1) with boxes", warm)
	draw("memory.svg", "set xlabel 'idle tenants'\nset ylabel 'control plane, resident MiB'", "with linespoints pointtype 7", memory)

	if script.Len() == 0 {
		return nil
	}
	command := exec.CommandContext(ctx, "gnuplot")
	command.Dir, command.Stdin, command.Stderr = b.out, strings.NewReader(script.String()), os.Stderr
	return command.Run()
}
