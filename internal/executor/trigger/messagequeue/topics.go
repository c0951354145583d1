package messagequeue

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
)

const (
	tenantWorkers  = 4
	storageTimeout = 10 * time.Second
	// surveyEvery is how often storage is asked, in one request, about all tenants. surveyMisses in a row make that a fault.
	surveyEvery  = 3 * time.Second
	surveyMisses = 3
	// retryEvery is how often a tenant's subscriptions are offered to a storage that does not take them, and
	// retrySeldom how often while it has no database.
	retryEvery  = time.Second
	retrySeldom = 30 * time.Second

	maxSurveyBytes = 256 << 20
)

// topics keeps storage's subscriptions in line with the triggers on built-in topics.
type topics struct {
	*driver
	loop    *kube.Loop[string]
	storage peer
	// surveyAgain wakes a survey that had no tenant to ask about.
	surveyAgain chan struct{}

	mu sync.Mutex
	// held has the tenants of which storage may hold subscriptions. Its values are replaced, never changed.
	held map[string]*subscriptions
	// surveyed is set once held includes those of earlier leaders.
	surveyed bool
}

type subscriptions struct {
	tenant types.UID
	// taken is what storage took at the time at. It is nil when that is not known.
	taken []broker.Trigger
	at    time.Time
	// states is storage's last word.
	states map[string]broker.State
}

func newTopics(d *driver) *topics {
	// No connection should outlive a storage pod.
	transport := &http.Transport{TLSClientConfig: d.TLS, DisableKeepAlives: true}
	return &topics{
		driver: d, loop: kube.NewLoop("subscriptions", tenantWorkers, func(namespace string) string { return namespace }),
		storage:     peer{http: &http.Client{Transport: transport, Timeout: storageTimeout}, url: "https://" + d.StorageMesh, limit: maxSurveyBytes},
		surveyAgain: make(chan struct{}, 1), held: map[string]*subscriptions{},
	}
}

// withPaused adds to the triggers that run those that only keep their place in a topic. One that is not
// held yet gets a place only if it is fit to run and within the limit, so that a tenant's places are bounded.
func withPaused(running []broker.Trigger, all []queueTrigger, held map[string]broker.State, limit int, install queues.Install, fit func(queueTrigger) bool) []broker.Trigger {
	wanted := append([]broker.Trigger{}, running...)
	for _, obj := range all {
		if !queues.BuiltIn(obj) || slices.ContainsFunc(running, func(t broker.Trigger) bool { return t.Name == obj.Name }) {
			continue
		}
		_, placed := held[string(obj.UID)]
		entitled := fit(obj) && membership.WithinLimit(obj, all, limit)
		if placed || entitled {
			paused := install.Trigger(obj)
			paused.Paused, paused.Settings = true, nil
			wanted = append(wanted, paused)
		}
	}
	slices.SortFunc(wanted, byName)
	return wanted
}

func (t *topics) step(ctx context.Context, namespace string) (time.Duration, error) {
	t.mu.Lock()
	held, surveyed := t.held[namespace], t.surveyed
	t.mu.Unlock()
	tenant, isTenant := t.Directory.Lookup(namespace)
	if !isTenant {
		// Storage delivers nothing there. If the namespace returns, [topics.watch] has a survey find what it still holds.
		t.hold(namespace, nil)
		return 0, nil
	}

	var states map[string]broker.State
	if held != nil {
		states = held.states
	}
	running, _ := t.board.admitted(namespace)
	fit := func(obj queueTrigger) bool { return t.check(obj) == nil }
	wanted := withPaused(running, t.triggers.In(namespace), states, tenant.Plan.QueueTriggers, t.Install, fit)
	switch {
	case held == nil && len(wanted) == 0:
		return 0, nil
	case held != nil && held.tenant == tenant.UID && reflect.DeepEqual(held.taken, wanted):
		t.board.hear(namespace, wanted, broker.Report{Triggers: states})
		return 0, nil
	case !surveyed:
		t.wakeSurvey()
		return 0, nil // a trigger might lose its place; the survey comes back to this tenant
	}

	var report broker.Report
	header := http.Header{delivery.HeaderTenantUID: {string(tenant.UID)}}
	err := t.storage.exchange(ctx, http.MethodPut, delivery.TenantPath(namespace)+delivery.SubscriptionsPath, header, broker.Assignment{Triggers: wanted}, &report)
	if err != nil {
		return t.refused(ctx, namespace, running, states, err), nil
	}
	if len(wanted) == 0 {
		t.hold(namespace, nil)
	} else {
		t.hold(namespace, &subscriptions{tenant: tenant.UID, taken: wanted, at: time.Now(), states: report.Triggers})
	}
	t.board.hear(namespace, wanted, report)
	return 0, nil
}

// refused takes in a request that failed, and that storage may have carried out all the same.
func (t *topics) refused(ctx context.Context, namespace string, running []broker.Trigger, states map[string]broker.State, err error) (again time.Duration) {
	t.hold(namespace, &subscriptions{at: time.Now(), states: states})
	why, refusal := storageFault(err), problem.As(err)
	// Storage's cache of namespaces may be a moment behind.
	if refusal != nil && refusal.Reason == lodgev1.ReasonTenantNotReady {
		why = connecting("storage does not know the tenant yet")
	}
	if ctx.Err() == nil {
		t.board.hinder(namespace, running, why)
	}
	if why.Reason == lodgev1.ReasonDatabaseOff {
		return retrySeldom
	}
	return retryEvery
}

func (t *topics) hold(namespace string, held *subscriptions) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held == nil {
		delete(t.held, namespace)
		return
	}
	t.held[namespace] = held
	t.wakeSurvey()
}

// watch has storage asked again when tenants change, since it tells nothing of a namespace while that is none.
func (t *topics) watch() error { return t.Directory.OnChange(func(string) { t.wakeSurvey() }) }

func (t *topics) wakeSurvey() {
	select {
	case t.surveyAgain <- struct{}{}:
	default:
	}
}

// survey asks storage what it holds: once, and then for as long as it holds anything.
func (t *topics) survey(ctx context.Context) {
	for misses := 0; ctx.Err() == nil; {
		began := time.Now()
		var reports map[string]broker.Report
		err := t.storage.exchange(ctx, http.MethodGet, "/v1"+delivery.SubscriptionsPath, http.Header{}, nil, &reports)
		if err == nil {
			if misses = 0; t.compare(reports, began) {
				await(ctx, nil, t.surveyAgain)
			}
			await(ctx, time.After(surveyEvery), nil)
			continue
		}
		why := storageFault(err)
		off := why.Reason == lodgev1.ReasonDatabaseOff
		misses++
		if lasting := off || misses >= surveyMisses; ctx.Err() == nil && lasting {
			t.hinderAll(why)
			if off {
				await(ctx, time.After(retrySeldom), t.surveyAgain)
			}
		}
		await(ctx, time.After(retryEvery), nil)
	}
}

// await returns when ctx ends or either channel, which may be nil, has a value.
func await(ctx context.Context, timer <-chan time.Time, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-timer:
	case <-wake:
	}
}

// compare takes in what storage held at some time since began, and reports whether that is nothing.
func (t *topics) compare(reports map[string]broker.Report, began time.Time) (idle bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for namespace := range reports {
		if _, isTenant := t.Directory.Lookup(namespace); isTenant && t.held[namespace] == nil {
			t.held[namespace] = &subscriptions{}
		}
	}
	for namespace, held := range t.held {
		if held.at.After(began) {
			continue
		}
		next := *held
		if next.states = reports[namespace].Triggers; !agree(next.taken, next.states) {
			next.taken = nil
		}
		t.held[namespace] = &next
		t.loop.Add(namespace)
	}
	if !t.surveyed {
		t.surveyed = true
		for _, obj := range t.triggers.All() {
			t.loop.Add(obj.Namespace)
		}
	}
	return len(t.held)+len(reports) == 0
}

// agree reports whether storage holds just these triggers. It does not after its database was replaced or restored.
func agree(taken []broker.Trigger, states map[string]broker.State) bool {
	return len(taken) == len(states) && !slices.ContainsFunc(taken, func(t broker.Trigger) bool { return states[t.UID].Generation != t.Generation })
}

// hinderAll also forgets what storage took, so that a trigger is Ready again only once storage has said so.
func (t *topics) hinderAll(why *problem.Problem) {
	t.mu.Lock()
	for namespace, held := range t.held {
		t.held[namespace] = &subscriptions{at: held.at, states: held.states}
	}
	t.mu.Unlock()
	seen := map[string]bool{}
	for _, obj := range t.triggers.All() {
		if queues.BuiltIn(obj) && !seen[obj.Namespace] {
			seen[obj.Namespace] = true
			running, _ := t.board.admitted(obj.Namespace)
			t.board.hinder(obj.Namespace, running, why)
		}
	}
}

func storageFault(err error) *problem.Problem {
	refusal := problem.As(err)
	if refusal != nil && slices.Contains([]string{
		lodgev1.ReasonDatabaseOff, lodgev1.ReasonDatabaseAway, lodgev1.ReasonDatabaseTooNew, lodgev1.ReasonLimitExceeded,
	}, refusal.Reason) {
		return refusal
	}
	return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonDatabaseAway, "storage does not take the subscription: %v", withoutURL(err))
}

// withoutURL keeps a condition's message the same whichever request failed.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func connecting(message string) *problem.Problem {
	return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonConnecting, "%s", message)
}
