package build

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/problem"
)

// After a fault that is not final, a build is tried again after firstRetry, then
// ever later up to lastRetry. One that only lacks room asks every roomRetry.
const (
	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
	roomRetry  = time.Second
)

// effort is what the executor remembers of a build that has not ended. Losing it
// only brings the next try forward.
type effort struct {
	// pod is the name of the build's pod, and so identifies the build.
	pod string
	// created is set from the pod's creation until the cache shows it.
	created time.Time
	// judged is the last pod whose end has been counted.
	judged types.UID
	// environment is the generation of the Environment that the rest is about.
	environment int64

	fault   *problem.Problem
	pause   time.Duration
	nextTry time.Time
}

func (e *effort) backOff(fault *problem.Problem, now time.Time) {
	e.pause = min(max(2*e.pause, firstRetry), lastRetry)
	if fault.Limit != "" {
		e.pause = roomRetry
	}
	e.fault, e.nextTry = fault, now.Add(e.pause)
}

// efforts holds an effort for each Package that is being built. Only the worker
// that reconciles a Package touches its effort.
type efforts struct {
	mu        sync.Mutex
	byPackage map[client.ObjectKey]*effort
}

// of returns the effort of the build whose pod has this name.
func (all *efforts) of(key client.ObjectKey, pod string) *effort {
	all.mu.Lock()
	defer all.mu.Unlock()
	e := all.byPackage[key]
	if e == nil || e.pod != pod {
		next := &effort{pod: pod}
		if e != nil {
			next.created = e.created // the earlier build's pod is still to come, and to go first
		}
		if all.byPackage == nil {
			all.byPackage = map[client.ObjectKey]*effort{}
		}
		e, all.byPackage[key] = next, next
	}
	return e
}

func (all *efforts) forget(key client.ObjectKey) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byPackage, key)
}
