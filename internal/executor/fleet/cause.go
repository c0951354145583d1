package fleet

import (
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// A runtime's last line may reach the node's log after its answer has reached the executor.
const (
	logAttempts = 4
	logPause    = 150 * time.Millisecond
)

// emptyCause ends the failure of a runtime that has encoded a JavaScript Error as JSON, as Fission's Node image does.
const emptyCause = ": {}"

// findCause puts the end of the runtime's log into a failed load that does not say why it failed.
func (f *Fleet) findCause(pod Pod, runtime string, got answer) answer {
	if got.err != nil || got.status.State != fetcherapi.Failed || got.status.Failure == nil {
		return got
	}
	message, empty := strings.CutSuffix(got.status.Failure.Detail, emptyCause)
	if !empty {
		return got
	}
	output, err := f.readLog(pod, &clue{exit: podspec.Exit{Container: runtime}})
	for try := 1; err == nil && try < logAttempts && !strings.Contains(strings.ToLower(output), "error") && sleep.For(f.life, logPause); try++ {
		output, err = f.readLog(pod, &clue{exit: podspec.Exit{Container: runtime}})
	}
	if strings.TrimSpace(output) != "" {
		failure := *got.status.Failure
		failure.Detail = podspec.WithOutput(message+", and its log ends", output)
		got.status.Failure = &failure
	}
	return got
}

// outdatedFetcher is the outcome of an order that the pod's fetcher would carry out only in part.
func outdatedFetcher(order fetcherapi.Order) answer {
	cause := &problem.Problem{Detail: fetcherapi.ErrOutdated.Error() + "; the operator has to upgrade its image"}
	return answer{status: fetcherapi.Status{State: fetcherapi.Failed, Assignment: order.Assignment, Failure: cause}}
}
