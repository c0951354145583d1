package queue

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/internal/storage/service"
)

// world is a database, some tenants, and a router whose functions are handlers.
type world struct {
	t      testing.TB
	db     *database.DB
	sender *delivery.Sender

	mu        sync.Mutex
	tenants   map[string]membership.Tenant
	watchers  []func(string)
	functions map[string]http.HandlerFunc
	arrivals  []arrival
}

type arrival struct {
	*http.Request
	function, body string
}

func each(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, db *database.DB) { test(t, newWorld(t, db)) })
}

func newWorld(t testing.TB, db *database.DB) *world {
	w := &world{t: t, db: db, tenants: map[string]membership.Tenant{}, functions: map[string]http.HandlerFunc{}}
	router := httptest.NewUnstartedServer(http.HandlerFunc(w.route))
	router.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	router.StartTLS()
	t.Cleanup(router.Close)
	w.sender = delivery.NewSender([]string{router.Listener.Addr().String()}, router.Client().Transport.(*http.Transport).TLSClientConfig)
	for _, name := range []string{"a", "b"} {
		w.tenants[name] = membership.Tenant{Member: membership.Member{Name: name, UID: types.UID("uid-" + name)}, Plan: membership.PlanOf(nil)}
	}
	// Every test also shows that the accounts are the sums of the calls.
	t.Cleanup(func() {
		if off := w.count(`SELECT count(*) FROM call_accounts a WHERE
			(open_calls, open_bytes) <> (SELECT count(*), coalesce(sum(size), 0) FROM calls WHERE tenant = a.tenant AND ended = 0) OR
			(result_calls, result_bytes) <> (SELECT count(*), coalesce(sum(size), 0) FROM calls WHERE tenant = a.tenant AND ` + isResult + `) OR
			(dead_calls, dead_bytes) <> (SELECT count(*), coalesce(sum(size), 0) FROM calls WHERE tenant = a.tenant AND ` + isDead + `)`); off > 0 {
			t.Errorf("%d accounts differ from their calls", off)
		}
	})
	return w
}

func (w *world) route(rw http.ResponseWriter, r *http.Request) {
	parts := strings.Split(r.URL.Path, "/")
	function := parts[2] + "/" + parts[3]
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	w.mu.Lock()
	w.arrivals = append(w.arrivals, arrival{r, function, string(body)})
	handler := w.functions[function]
	w.mu.Unlock()
	if handler != nil {
		handler(rw, r)
	}
}

// serve sets what namespace/function does. Any other answers 200.
func (w *world) serve(function string, handler http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.functions[function] = handler
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func refuse(p *problem.Problem) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { p.Write(w) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func (w *world) arrived(function string) (found []arrival) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, a := range w.arrivals {
		if a.function == function {
			found = append(found, a)
		}
	}
	return found
}

func (w *world) awaitArrivals(function string, count int) []arrival {
	w.t.Helper()
	w.await("calls of "+function, func() bool { return len(w.arrived(function)) >= count })
	return w.arrived(function)
}

func (w *world) lookup(name string) (membership.Tenant, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	tenant, ok := w.tenants[name]
	return tenant, ok && tenant.Name != ""
}

func (w *world) tenant(name string) membership.Tenant {
	tenant, _ := w.lookup(name)
	return tenant
}

// edit changes a tenant. Without a name it is none.
func (w *world) edit(name string, edit func(*membership.Tenant)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	tenant := w.tenants[name]
	edit(&tenant)
	w.tenants[name] = tenant
	for _, changed := range w.watchers {
		changed(name)
	}
}

func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("still waiting for %s", what)
		}
	}
}

func (w *world) count(query string, args ...any) (n int) {
	w.t.Helper()
	w.must(w.db.Each(context.Background(), func(rows *sql.Rows) error { return rows.Scan(&n) }, query, args...))
	return n
}

func (w *world) exec(statement string, args ...any) {
	w.t.Helper()
	_, err := w.db.Exec(context.Background(), statement, args...)
	w.must(err)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

type replica struct {
	*Queue
	*world
	mux      *http.ServeMux
	registry *prometheus.Registry
	stop     func()
}

// replica accepts calls, and delivers none until it is started. Its leases never lapse unless a test says so.
func (w *world) replica() *replica {
	r := &replica{world: w, mux: http.NewServeMux(), registry: prometheus.NewPedanticRegistry()}
	var err error
	r.Queue, err = New(service.Env{
		DB: w.db, Roster: service.NewRoster(w.db, nil), Lookup: w.lookup, Log: slog.New(slog.NewTextHandler(w.t.Output(), nil)), Metrics: r.registry,
		OnChange: func(changed func(string)) error {
			w.watchers = append(w.watchers, changed)
			return nil
		},
	}, Config{Sender: w.sender})
	w.must(err)
	r.pace = pace{beat: 50 * time.Millisecond, lease: time.Hour, patience: time.Minute}
	for pattern, handler := range r.Routes() {
		r.mux.HandleFunc(pattern, func(rw http.ResponseWriter, req *http.Request) {
			if err := handler(rw, req); err != nil {
				cmp.Or(problem.As(err), database.ProblemOf(err), problem.New(500, "Unexpected", "%v", err)).Write(rw)
			}
		})
	}
	return r
}

func (r *replica) start() *replica {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	r.t.Cleanup(r.stop)
	return r
}

// ask makes a request as a router does for a tenant, or for the operator. A path without /v1 is below the tenant's.
func (r *replica) ask(who, method, path string, body, into any) *problem.Problem {
	if !strings.HasPrefix(path, "/v1") {
		path = delivery.TenantPath(who) + path
	}
	encoded, _ := json.Marshal(body)
	req := httptest.NewRequest(method, path, bytes.NewReader(encoded))
	req.Header.Set(delivery.HeaderScope, who)
	req.Header.Set(delivery.HeaderTenantUID, string(r.tenant(who).UID))
	recorder := httptest.NewRecorder()
	r.mux.ServeHTTP(recorder, req)
	if p := problem.FromResponse(recorder.Result()); p != nil || into == nil {
		return p
	}
	if err := json.Unmarshal(recorder.Body.Bytes(), into); err != nil {
		r.t.Errorf("%s %s answered %q: %v", method, path, recorder.Body, err)
	}
	return nil
}

// fetch is ask where the answer must not be a problem.
func fetch[T any](r *replica, who, method, path string, body any) (into T) {
	r.t.Helper()
	if p := r.ask(who, method, path, body, &into); p != nil {
		r.t.Fatalf("%s %s: %v", method, path, p)
	}
	return into
}

// refuses returns the limit that the refusal names.
func (r *replica) refuses(status int, who, method, path string, body any) string {
	r.t.Helper()
	p := r.ask(who, method, path, body, nil)
	if p == nil || p.Status != status {
		r.t.Fatalf("%s %s: got %v, want %d", method, path, p, status)
	}
	return p.Limit
}

func job(function string, edits ...func(*delivery.Submission)) delivery.Submission {
	s := delivery.Submission{
		Function: function,
		Request:  delivery.Request{Method: http.MethodPost, Path: "/", Body: []byte("work")},
		Policy:   &fissionv1.Invocation{Retry: &fissionv1.Retry{BackoffBase: "1ms"}},
	}
	for _, edit := range edits {
		edit(&s)
	}
	return s
}

func oneAttempt(s *delivery.Submission) { s.Policy.Retry.MaxAttempts = ptr.To[int32](1) }
func tomorrow(s *delivery.Submission)   { s.Delay = 24 * time.Hour }

func keyed(key string) func(*delivery.Submission) {
	return func(s *delivery.Submission) { s.DedupKey = key }
}

func (r *replica) send(who string, s delivery.Submission) string {
	r.t.Helper()
	return fetch[delivery.Receipt](r, who, "POST", delivery.SubmitPath, s).ID
}

// flood stores calls in few transactions.
func (r *replica) flood(who string, count int, s delivery.Submission) {
	r.t.Helper()
	for ; count > 0; count -= maxSubmissions {
		var batch []*submission
		for range min(count, maxSubmissions) {
			c, err := newCall(r.tenant(who).UID, s, nil, time.Now())
			r.must(err)
			batch = append(batch, &submission{call: c, owner: r.tenant(who)})
		}
		r.must(r.commit(r.t.Context(), batch))
	}
}

func (r *replica) show(who, id string) delivery.Call {
	r.t.Helper()
	return fetch[delivery.Call](r, who, "GET", "/calls/"+id, nil)
}

func (r *replica) summary(who string) delivery.Summary {
	r.t.Helper()
	return fetch[delivery.Summary](r, who, "GET", delivery.SummaryPath, nil)
}

func (r *replica) ends(who, id string, state delivery.State, reason string, attempts int) (c delivery.Call) {
	r.t.Helper()
	r.await("the call's end", func() bool {
		c = r.show(who, id)
		return !c.Ended.IsZero()
	})
	if c.State != state || c.Reason != reason || c.Attempts != attempts {
		r.t.Fatalf("got %+v, want %s %q after %d attempts", c, state, reason, attempts)
	}
	return c
}

func (r *replica) drained(who string) {
	r.t.Helper()
	r.await("an empty queue", func() bool {
		s := r.summary(who)
		return s.Queued+s.Running == 0
	})
}

func attemptOf(r *http.Request) string { return r.Header.Get(headers.InvocationAttempt) }
