package topic

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/internal/storage/service"
)

// world is a database, the tenants acme and globex, and a router. It acts through its first replica.
type world struct {
	*replica
	t   *testing.T
	url string

	mu        sync.Mutex
	tenants   map[string]membership.Tenant
	functions map[string]function
	calls     map[string][]delivery.Request
}

type function func(context.Context, delivery.Request) (delivery.Result, error)

func answers(status int) function {
	return func(_ context.Context, call delivery.Request) (delivery.Result, error) {
		return delivery.Result{StatusCode: status, ContentType: "text/x-answer", Body: append([]byte("re:"), call.Body...)}, nil
	}
}

func fails(err error) function {
	return func(context.Context, delivery.Request) (delivery.Result, error) { return delivery.Result{}, err }
}

func each(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	databasetest.EachURL(t, func(t *testing.T, url string) {
		w := &world{t: t, url: url, tenants: map[string]membership.Tenant{}, functions: map[string]function{}, calls: map[string][]delivery.Request{}}
		w.label("acme")
		w.label("globex")
		w.replica = w.start()
		test(t, w)
	})
}

func (w *world) label(name string, changes ...func(*membership.Tenant)) {
	tenant := membership.Tenant{Member: membership.Member{Name: name, UID: types.UID("uid-" + name)}, Plan: membership.PlanOf(nil)}
	for _, change := range changes {
		change(&tenant)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tenants[name] = tenant
}

func (w *world) unlabel(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.tenants, name)
}

func (w *world) lookup(name string) (membership.Tenant, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	tenant, ok := w.tenants[name]
	return tenant, ok
}

func (w *world) deploy(name string, f function) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.functions[name] = f
}

func (w *world) Send(ctx context.Context, to delivery.Target, call delivery.Request, _ int64) (delivery.Result, error) {
	w.mu.Lock()
	w.calls[to.Function] = append(w.calls[to.Function], call)
	f := w.functions[to.Function]
	w.mu.Unlock()
	if f == nil {
		f = answers(http.StatusOK)
	}
	return f(ctx, call)
}

func (w *world) callsOf(name string) []delivery.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.calls[name])
}

func (w *world) wantCalls(name string, want ...string) {
	w.t.Helper()
	var got []string
	for _, call := range w.callsOf(name) {
		got = append(got, string(call.Body))
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("%s got %q, want %q", name, got, want)
	}
}

func (w *world) await(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("still waiting for %s", what)
		}
	}
}

// awaitState waits for a trigger of acme.
func (w *world) awaitState(name string, holds func(broker.State) bool) (state broker.State) {
	w.t.Helper()
	w.await("the state of "+name, func() bool {
		var reports map[string]broker.Report
		w.must(w.send(httptest.NewRequest(http.MethodGet, "/v1/subscriptions", nil), &reports))
		state = reports["acme"].Triggers[name]
		return holds(state)
	})
	return state
}

func ended(n int64) func(broker.State) bool {
	return func(s broker.State) bool { return s.Delivered+s.Failed >= n }
}

func because(reason string) func(broker.State) bool {
	return func(s broker.State) bool { return s.Reason == reason }
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) wantRefusal(err error, status int, limit string) {
	w.t.Helper()
	if p := problem.As(err); p == nil || p.Status != status || p.Limit != limit {
		w.t.Fatalf("got %v (%+v), want status %d and limit %q", err, p, status, limit)
	}
}

func (w *world) count(query string) (n int64) {
	w.t.Helper()
	w.must(w.db.Each(w.t.Context(), func(rows *sql.Rows) error { return rows.Scan(&n) }, query))
	return n
}

// wantBalanced checks the counts against the rows that they count.
func (w *world) wantBalanced() {
	w.t.Helper()
	for _, query := range []string{
		`SELECT count(*) FROM topic_accounts a WHERE
			events <> (SELECT count(*) FROM topic_events WHERE tenant = a.tenant) + (SELECT count(*) FROM outbox WHERE tenant = a.tenant) OR
			bytes <> (SELECT coalesce(sum(size), 0) FROM topic_events WHERE tenant = a.tenant) + (SELECT coalesce(sum(size), 0) FROM outbox WHERE tenant = a.tenant)`,
		`SELECT count(*) FROM topics t WHERE events <> (SELECT count(*) FROM topic_events WHERE tenant = t.tenant AND topic = t.name)`,
	} {
		if w.count(query) != 0 {
			w.t.Fatalf("a count is off: %s", query)
		}
	}
}

type replica struct {
	*Service
	world *world
	db    *database.DB
	stop  func()
}

// start runs a replica whose leases outlast any test, unless a change says otherwise.
func (w *world) start(changes ...func(*pace)) *replica {
	db := databasetest.Open(w.t, w.url)
	s, err := New(service.Env{
		DB: db, Roster: service.NewRoster(db, nil), Lookup: w.lookup,
		Log: slog.New(slog.NewTextHandler(w.t.Output(), nil)), Metrics: prometheus.NewRegistry(),
	}, w)
	w.must(err)
	s.pace = pace{look: 50 * time.Millisecond, lease: time.Hour, retry: time.Millisecond}
	for _, change := range changes {
		change(&s.pace)
	}
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	r := &replica{Service: s, world: w, db: db, stop: func() { cancel(); running.Wait() }}
	w.t.Cleanup(r.stop)
	return r
}

func (r *replica) send(req *http.Request, answer any) (err error) {
	mux, routes, recorder := http.NewServeMux(), r.Routes(), httptest.NewRecorder()
	routes[delivery.DeadLetterPrefix+"/"] = r.DeadLetters
	for pattern, handler := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { err = handler(w, r) })
	}
	if mux.ServeHTTP(recorder, req); err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(recorder.Body.Bytes(), answer)
}

// as makes the request that a router forwards for a tenant. A body that is no string goes as JSON.
func (r *replica) as(scope, method, target string, body any) *http.Request {
	data, _ := json.Marshal(body)
	if text, ok := body.(string); ok {
		data = []byte(text)
	}
	req := httptest.NewRequestWithContext(r.world.t.Context(), method, target, bytes.NewReader(data))
	tenant, _ := r.world.lookup(scope)
	req.Header.Set(delivery.HeaderScope, scope)
	req.Header.Set(delivery.HeaderTenantUID, string(tenant.UID))
	return req
}

func (r *replica) ask(tenant, method, path string, body, answer any) error {
	return r.send(r.as(tenant, method, delivery.TenantPath(tenant)+path, body), answer)
}

// subscribe names each trigger after its function.
func (r *replica) subscribe(tenant string, triggers ...broker.Trigger) (report broker.Report) {
	r.world.t.Helper()
	for i, trigger := range triggers {
		triggers[i].Name, triggers[i].UID, triggers[i].Topic = trigger.Function, trigger.Function, cmp.Or(trigger.Topic, "orders")
	}
	r.world.must(r.ask(tenant, http.MethodPut, delivery.SubscriptionsPath, broker.Assignment{Triggers: triggers}, &report))
	return report
}

func (r *replica) offer(tenant, topic, body string) error {
	return r.ask(tenant, http.MethodPost, "/topics/"+topic, body, nil)
}

func (r *replica) post(topic string, bodies ...string) {
	r.world.t.Helper()
	for _, body := range bodies {
		r.world.must(r.offer("acme", topic, body))
	}
}

func (r *replica) wantKept(topic string, want ...string) delivery.Peek {
	r.world.t.Helper()
	var peek delivery.Peek
	r.world.must(r.ask("acme", http.MethodGet, "/topics/"+topic, "", &peek))
	var got []string
	for _, event := range peek.Events {
		got = append(got, string(event.Payload))
	}
	if !slices.Equal(got, want) {
		r.world.t.Fatalf("%s keeps %q, want %q", topic, got, want)
	}
	return peek
}
