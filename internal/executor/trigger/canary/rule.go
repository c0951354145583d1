package canary

import (
	"fmt"
	"slices"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/routing"
)

const (
	fullWeight = routing.FullWeight
	// maxRouters bounds the counts in status.
	maxRouters = 128
)

// weights are those of the new and the old function.
type weights struct{ new, old int }

// outcome is what the end of a round brings.
type outcome struct {
	weights weights
	// state is pending, succeeded or failed.
	state   string
	message string
}

// judge is Fission's rule. Of so many calls to the new function in the round, so many failed.
func judge(spec fissionv1.CanaryConfigSpec, now weights, calls, failed int64) outcome {
	if now.new > 0 && calls == 0 {
		return outcome{now, fissionv1.CanaryPending, fmt.Sprintf("%q has weight %d, and waits for calls to be judged by", spec.NewFunction, now.new)}
	}
	if now.new > 0 && failed*100/calls > int64(spec.FailureThreshold) {
		return outcome{weights{0, fullWeight}, fissionv1.CanaryFailed,
			fmt.Sprintf("%d of %d calls to %q failed, which is above %d%%", failed, calls, spec.NewFunction, spec.FailureThreshold)}
	}
	next := weights{now.new + spec.WeightIncrement, max(now.old-spec.WeightIncrement, 0)}
	if next.new >= fullWeight {
		return outcome{weights{fullWeight, 0}, fissionv1.CanarySucceeded, fmt.Sprintf("%q has all the weight", spec.NewFunction)}
	}
	return hold(spec, next)
}

func hold(spec fissionv1.CanaryConfigSpec, now weights) outcome {
	return outcome{now, fissionv1.CanaryPending, fmt.Sprintf("%q has weight %d", spec.NewFunction, now.new)}
}

// since returns what the routers have counted since before. One that is new, or
// whose count has shrunk, has started from zero meanwhile.
func since(before, now []fissionv1.RouterCount) (calls, failed int64) {
	for _, count := range now {
		i := slices.IndexFunc(before, func(b fissionv1.RouterCount) bool { return b.Router == count.Router })
		if i >= 0 && before[i].Calls <= count.Calls && before[i].Errors <= count.Errors {
			count.Calls, count.Errors = count.Calls-before[i].Calls, count.Errors-before[i].Errors
		}
		calls, failed = calls+count.Calls, failed+count.Errors
	}
	return calls, failed
}

// baseline returns the counts from which the next round starts. It keeps those of
// routers that are absent now, lest all their past be counted when they are back.
func baseline(before, now []fissionv1.RouterCount) []fissionv1.RouterCount {
	counts := slices.Clone(now)
	for _, old := range before {
		if !slices.ContainsFunc(now, func(n fissionv1.RouterCount) bool { return n.Router == old.Router }) {
			counts = append(counts, old)
		}
	}
	return counts[:min(len(counts), maxRouters)]
}
