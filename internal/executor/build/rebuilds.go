package build

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// A Package has at most maxRebuilds lost artifacts replaced in any rebuildWindow, so that
// storage which keeps nothing cannot keep the cluster building.
const (
	maxRebuilds   = 3
	rebuildWindow = time.Hour
)

// rebuilds remembers the lost artifacts that this executor has lately set out to replace.
type rebuilds struct {
	mu        sync.Mutex
	byPackage map[types.UID][]rebuild
	pruned    time.Time
}

type rebuild struct {
	lostURL string
	began   time.Time
}

// admit counts the replacement of an artifact, once. If there have been too many,
// it returns when to ask again, and otherwise the zero time.
func (all *rebuilds) admit(pkg types.UID, lostURL string, now time.Time) time.Time {
	all.mu.Lock()
	defer all.mu.Unlock()
	expired := func(r rebuild) bool { return now.Sub(r.began) >= rebuildWindow }
	if now.Sub(all.pruned) >= rebuildWindow {
		all.pruned = now
		maps.DeleteFunc(all.byPackage, func(_ types.UID, past []rebuild) bool { return expired(past[len(past)-1]) })
	}
	recent := slices.DeleteFunc(slices.Clone(all.byPackage[pkg]), expired)
	switch {
	case slices.ContainsFunc(recent, func(r rebuild) bool { return r.lostURL == lostURL }):
	case len(recent) >= maxRebuilds:
		return recent[0].began.Add(rebuildWindow)
	default:
		all.byPackage[pkg] = append(recent, rebuild{lostURL, now})
	}
	return time.Time{}
}
