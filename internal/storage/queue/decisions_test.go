package queue

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
)

func TestJudge(t *testing.T) {
	now := time.Unix(1e9, 0)
	type verdict struct {
		State    delivery.State
		Reason   string
		Attempts int
		Wait     time.Duration
		Refused  scope
	}
	const queued, dead, unchanged = delivery.Queued, delivery.Dead, -time.Hour
	notFound := &problem.Problem{Status: 404, Reason: "FunctionNotFound"}
	tests := map[string]struct {
		status, attempts, cuts int
		err                    error
		age                    time.Duration
		want                   verdict
	}{
		"2xx":                     {status: 204, want: verdict{State: delivery.Succeeded, Attempts: 1}},
		"3xx":                     {status: 302, want: verdict{queued, "", 1, time.Second, nobody}},
		"4xx":                     {status: 400, want: verdict{State: dead, Reason: reasonRejected, Attempts: 1}},
		"408":                     {status: 408, want: verdict{queued, "", 1, time.Second, nobody}},
		"the function's own 429":  {status: 429, attempts: 1, want: verdict{queued, "", 2, 2 * time.Second, nobody}},
		"last attempt":            {status: 500, attempts: 2, want: verdict{State: dead, Reason: reasonExhausted, Attempts: 3}},
		"retry beyond maxAge":     {status: 500, age: 6 * time.Hour, want: verdict{State: dead, Reason: reasonExpired, Attempts: 1}},
		"timeout":                 {err: &problem.Problem{Status: 504}, want: verdict{queued, "", 1, time.Second, nobody}},
		"lasting 503":             {err: &problem.Problem{Status: 503}, want: verdict{queued, "", 1, time.Second, nobody}},
		"silent router":           {err: errOverdue, want: verdict{queued, "", 1, time.Second, nobody}},
		"no pod yet":              {err: &problem.Problem{Status: 503, RetryAfter: 1}, want: verdict{queued, "", 0, 0, theFunction}},
		"plan's pods":             {err: membership.OverLimit("pods", 1), want: verdict{queued, "", 0, 0, theFunction}},
		"plan's rate":             {err: membership.OverLimit("callsPerSecond", 1), want: verdict{queued, "", 0, unchanged, theTenant}},
		"suspended":               {err: membership.Suspension("a"), want: verdict{queued, "", 0, unchanged, theTenant}},
		"unlabelled":              {err: membership.NotATenant("a"), age: time.Minute, want: verdict{queued, "", 0, unchanged, theTenant}},
		"no router":               {err: fmt.Errorf("%w: dial", delivery.ErrNotSent), want: verdict{queued, "", 0, unchanged, theTenant}},
		"router's cache lags":     {err: notFound, want: verdict{queued, "", 0, 0, theFunction}},
		"and lags far":            {err: notFound, age: 14 * time.Second, want: verdict{queued, "", 0, 0, theFunction}},
		"function deleted":        {err: notFound, age: time.Minute, want: verdict{State: dead, Reason: reasonRejected, Attempts: 1}},
		"storage stops":           {err: errStopping, cuts: freeCuts, want: verdict{queued, "", 0, unchanged, nobody}},
		"router killed":           {err: io.EOF, attempts: 2, want: verdict{queued, "", 2, time.Second, nobody}},
		"cut off again and again": {err: io.EOF, attempts: 2, cuts: freeCuts, want: verdict{State: dead, Reason: reasonExhausted, Attempts: 3}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c := &call{attempts: tt.attempts, cuts: tt.cuts, accepted: now.Add(-tt.age), firstDue: now.Add(-tt.age), due: now.Add(unchanged)}
			o := judge(c, delivery.Result{StatusCode: tt.status}, tt.err, now, 1)
			got := verdict{State: o.state, Reason: o.reason, Attempts: o.attempts, Refused: o.refused}
			if o.state == queued {
				got.Wait = o.due.Sub(now)
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBackoff(t *testing.T) {
	tests := map[string]struct {
		retry   fissionv1.Retry
		attempt int
		want    time.Duration
	}{
		"jitter takes a part": {fissionv1.Retry{}, 3, 2 * time.Second},
		"doubles":             {fissionv1.Retry{Jitter: new(false), BackoffBase: "3s"}, 3, 12 * time.Second},
		"is capped":           {fissionv1.Retry{Jitter: new(false), BackoffCap: "3s"}, 3, 3 * time.Second},
		"does not overflow":   {fissionv1.Retry{Jitter: new(false)}, 100, 5 * time.Minute},
		"may be none":         {fissionv1.Retry{Jitter: new(false), BackoffBase: "0s"}, 100, 0},
	}
	for name, tt := range tests {
		if got := policyOf(&fissionv1.Invocation{Retry: &tt.retry}).backoff(tt.attempt, 0.5); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestTurns(t *testing.T) {
	function := func(name string, running int, served uint64) *contender {
		return &contender{lane: lane{tenant: types.UID(name[:1]), function: name}, running: running, served: served, window: maxPerTenant}
	}
	tenant := func(limit, running int, served uint64, functions ...*contender) *contender {
		return &contender{functions: functions, limit: limit, running: running, served: served, window: maxPerTenant}
	}
	throttled := func(c *contender) *contender {
		c.window = 2
		return c
	}
	tests := map[string]struct {
		tenants  []*contender
		inFlight int
		want     map[string]int
	}{
		"tenants share alike, however many functions they have": {
			[]*contender{tenant(64, 0, 0, function("a1", 0, 0), function("a2", 0, 0)), tenant(64, 0, 0, function("b1", 0, 0))}, 0,
			map[string]int{"a1": 8, "a2": 8, "b1": 16},
		},
		"the last place goes to who has waited longest": {
			[]*contender{tenant(64, 0, 9, function("a1", 0, 0)), tenant(64, 0, 3, function("b1", 0, 0))}, maxInFlight - 1, map[string]int{"b1": 1},
		},
		"the replica's reserve is for tenants that run nothing": {
			[]*contender{tenant(64, 1, 0, function("a1", 1, 0)), tenant(64, 0, 9, function("b1", 0, 0))}, maxInFlight * 3 / 4, map[string]int{"b1": 1},
		},
		"the tenant's reserve is for functions that run nothing": {
			[]*contender{tenant(8, 6, 0, function("a1", 6, 0), function("a2", 0, 9))}, 6, map[string]int{"a2": 1},
		},
		"one function leaves the reserve": {[]*contender{tenant(8, 0, 0, function("a1", 0, 0))}, 0, map[string]int{"a1": 6}},
		"a limit of one is used":          {[]*contender{tenant(1, 0, 0, function("a1", 0, 5), function("a2", 0, 4))}, 0, map[string]int{"a2": 1}},
		"a full tenant waits":             {[]*contender{tenant(8, 8, 0, function("a1", 0, 0))}, 8, map[string]int{}},
		"a full replica waits":            {[]*contender{tenant(8, 0, 0, function("a1", 0, 0))}, maxInFlight, map[string]int{}},
		"throttles hold": {
			[]*contender{throttled(tenant(64, 0, 0, function("a1", 0, 0))), tenant(64, 1, 0, throttled(function("b1", 1, 0)))}, 1, map[string]int{"a1": 2, "b1": 1},
		},
	}
	for name, tt := range tests {
		got := map[string]int{}
		for l, count := range turns(tt.tenants, tt.inFlight) {
			got[l.function] = count
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestThrottle(t *testing.T) {
	now := time.Unix(1e9, 0)
	first := throttle{}.refused(now, 20)
	if first.window() != 10 || first.until != now.Add(firstPause) || first.refused(now, 19) != first {
		t.Errorf("one burst of refusals gave %+v", first)
	}
	last := first
	for range 20 {
		last = last.refused(last.until, 20)
	}
	if last.window() != 1 || last.pause != longPause {
		t.Errorf("lasting refusals gave %+v", last)
	}
	if eased := last.answered(); eased.window() != 2 || eased.pause != 0 {
		t.Errorf("an answer gave %+v", eased)
	}
}

func TestLobbyIsBoundedAndFair(t *testing.T) {
	var l lobby
	fill := func(tenant types.UID) (count int) {
		for ; count <= lobbyCalls; count++ {
			if _, err := l.enter(&submission{call: &call{lane: lane{tenant: tenant}, size: 1}, caller: t.Context()}); err != nil {
				break
			}
		}
		return count
	}
	if diff := cmp.Diff([]int{1024, 1024, 1024, 1}, []int{fill("a"), fill("b"), fill("c"), fill("late")}); diff != "" {
		t.Error(diff)
	}
	if batch := l.next(); len(batch) != maxSubmissions || batch[3].tenant != "late" {
		t.Errorf("the first batch has %d calls, the fourth of %s", len(batch), batch[3].tenant)
	}
}
