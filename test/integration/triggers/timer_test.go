package triggers_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

var manyTimers = flag.Int("timers", 200, "how many timers TestManyTimers has") //nolint:gochecknoglobals // a test flag

const (
	everySecond    = "* * * * * *"
	occurrenceOnly = "${h['x-lodge-timer-slot']}"
)

func timer(tenant, name, cron, function string) *fissionv1.TimeTrigger {
	return &fissionv1.TimeTrigger{ObjectMeta: framework.Meta(tenant, name), Spec: fissionv1.TimeTriggerSpec{Cron: cron, FunctionReference: byName(function)}}
}

func TestTimer(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	good, failing := timer(tenant, "good", everySecond, "note"), timer(tenant, "failing", everySecond, "fail")
	good.Spec.Method, good.Spec.Subpath = http.MethodPut, "/jobs/a b?full=1"
	c.Create(t, good, failing)
	c.AwaitNotReady(t, good, lodgev1.ReasonFunctionNotFound)

	calls := deployJournal(t, c, tenant, "note", "${r.method} ${r.url} ${h['x-fission-timer-name']}|"+occurrenceOnly)
	c.Deploy(t, tenant, "fail", "exit 1")
	request, occurrence, _ := strings.Cut(calls.await(t, 1)[0], "|")
	if _, err := time.Parse(time.RFC3339, occurrence); err != nil || request != "PUT /jobs/a%20b?full=1 good" {
		t.Errorf("the function got %q for occurrence %q", request, occurrence)
	}

	framework.Await(t, c, good, func(got *fissionv1.TimeTrigger) error {
		if err := wantResult(got.Status.LastResult, lodgev1.ReasonSucceeded, http.StatusOK); err != nil {
			return err
		}
		if !got.Status.LastResult.Time.Before(got.Status.NextTime) {
			return errors.New("the next time is not after the last")
		}
		return nil
	})
	framework.Await(t, c, failing, func(got *fissionv1.TimeTrigger) error {
		return wantResult(got.Status.LastResult, lodgev1.ReasonFunctionFailed, http.StatusInternalServerError)
	})
}

func TestCronFields(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "note", "true")

	for _, tt := range []struct{ name, cron, subpath, reason string }{
		{"short", "* * * *", "", lodgev1.ReasonInvalidSchedule},
		{"zone-alone", "CRON_TZ=UTC", "", lodgev1.ReasonInvalidSchedule},
		{"never", "0 0 30 2 *", "", lodgev1.ReasonInvalidSchedule},
		{"escape", everySecond, "/../../other/function", lodgev1.ReasonInvalidSubpath},
	} {
		bad := timer(tenant, tt.name, tt.cron, "note")
		bad.Spec.Subpath = tt.subpath
		c.Create(t, bad)
		c.AwaitNotReady(t, bad, tt.reason)
	}

	for name, tt := range map[string]struct{ cron, want string }{
		"five":  {"5 4 3 2 *", "02-03 04:05:00"},
		"six":   {"5 4 3 2 1 *", "01-02 03:04:05"},
		"zone":  {"CRON_TZ=Asia/Tokyo 0 9 1 7 *", "07-01 00:00:00"},
		"every": {"@every 1h30m", ""},
	} {
		good := timer(tenant, name, tt.cron, "note")
		c.Create(t, good)
		c.AwaitReady(t, good)
		const layout = "01-02 15:04:05"
		if tt.want == "" {
			tt.want = good.CreationTimestamp.Add(90 * time.Minute).UTC().Format(layout)
		}
		if got := good.Status.NextTime.UTC().Format(layout); got != tt.want {
			t.Errorf("%q is next due at %s, want %s", tt.cron, got, tt.want)
		}
	}
}

func TestSlowTimerDelaysNoOther(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	started := newJournal(t)
	c.Deploy(t, tenant, "slow", fmt.Sprintf(`echo started >> %[1]s; while [ -e %[1]s ]; do sleep 1; done`, started),
		func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = 600 })
	slow := timer(tenant, "slow", everySecond, "slow")
	c.Create(t, slow)
	started.await(t, 1)

	quick := deployJournal(t, c, tenant, "quick", occurrenceOnly)
	c.Create(t, timer(tenant, "quick", everySecond, "quick"))
	quick.await(t, 3)
	framework.Await(t, c, slow, func(got *fissionv1.TimeTrigger) error {
		if got.Status.LastSkipped == nil {
			return errors.New("no occurrence was skipped")
		}
		return nil
	})
	if runs := len(started.lines()); runs != 1 {
		t.Errorf("the slow timer has started %d runs, want 1", runs)
	}
}

// TestManyTimers has more timers due in one second than their plan lets call at once.
func TestManyTimers(t *testing.T) {
	t.Parallel()
	c, count := framework.Shared(t), *manyTimers
	tenant := c.Tenant(t, withPlan(t, c, lodgev1.Limits{
		Timers: new(int32(count)), CallsPerSecond: new(int32(count / 5)), CallsInFlight: new(int32(count / 10)),
	}))
	calls := deployJournal(t, c, tenant, "note", occurrenceOnly+" ${h['x-fission-timer-name']}")

	// A minute leaves the larger run time to end before its next occurrence.
	cron := "*/15 * * * * *"
	if count > 1000 {
		cron = "* * * * *"
	}
	var creating errgroup.Group
	creating.SetLimit(8)
	for i := range count {
		creating.Go(func() error { return c.Client.Create(t.Context(), timer(tenant, "t"+strconv.Itoa(i), cron, "note")) })
	}
	framework.Must(t, creating.Wait())
	calls.await(t, count)

	framework.Eventually(t, func() error {
		lines := calls.lines()
		if distinct := sets.New(lines...).Len(); distinct != len(lines) {
			t.Fatalf("%d calls were for only %d occurrences", len(lines), distinct)
		}
		fired := map[string]int{}
		for _, line := range lines {
			fired[strings.Fields(line)[0]]++
		}
		if !slices.Contains(slices.Collect(maps.Values(fired)), count) {
			return fmt.Errorf("in no occurrence have all %d timers fired: %v", count, fired)
		}
		return nil
	})
}
