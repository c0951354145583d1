package canary

import (
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func TestJudge(t *testing.T) {
	spec := fissionv1.CanaryConfigSpec{WeightIncrement: 30, FailureThreshold: 10}
	tests := map[string]struct {
		now           weights
		calls, failed int64
		want          weights
		state         string
	}{
		"the first step needs no calls": {weights{0, 100}, 0, 0, weights{30, 70}, fissionv1.CanaryPending},
		"later steps do":                {weights{30, 70}, 0, 0, weights{30, 70}, fissionv1.CanaryPending},
		"10.9% is not above 10":         {weights{30, 70}, 1000, 109, weights{60, 40}, fissionv1.CanaryPending},
		"11% is":                        {weights{30, 70}, 100, 11, weights{0, 100}, fissionv1.CanaryFailed},
		"the old weight stops at 0":     {weights{10, 10}, 1, 0, weights{40, 0}, fissionv1.CanaryPending},
		"the new weight stops at 100":   {weights{90, 50}, 1, 0, weights{100, 0}, fissionv1.CanarySucceeded},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if got := judge(spec, tt.now, tt.calls, tt.failed); got.weights != tt.want || got.state != tt.state {
				t.Errorf("judge() = %+v, want %v and %s", got, tt.want, tt.state)
			}
		})
	}
}

func TestCountsAcrossRouters(t *testing.T) {
	count := func(router string, calls, errors int64) fissionv1.RouterCount {
		return fissionv1.RouterCount{Router: router, Calls: calls, Errors: errors}
	}
	start := []fissionv1.RouterCount{count("steady", 100, 50), count("reset", 100, 50), count("away", 100, 50)}
	end := []fissionv1.RouterCount{count("new", 1, 1), count("reset", 20, 2), count("steady", 400, 54)}
	if calls, failed := since(start, end); calls != 321 || failed != 7 {
		t.Errorf("since() = %d, %d; want 321, 7", calls, failed)
	}
	if calls, failed := since(baseline(start, end), append(end, count("away", 105, 50))); calls != 5 || failed != 0 {
		t.Errorf("in the next round, since() = %d, %d; want 5, 0", calls, failed)
	}
}
