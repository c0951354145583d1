package router

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/submit"
)

const (
	patience = time.Minute
	// staleToken marks a pod whose address another has taken.
	staleToken = "stale"
)

func confirm(_ context.Context, pod fetcherapi.Pod) error {
	if pod.Token == staleToken {
		return errors.New("another pod answers")
	}
	return nil
}

// rig is a router without Kubernetes. Tenant acme has the function fn, on the prefix /fn and on /k/{key}.
type rig struct {
	*handler
	t                      testing.TB
	registry               *prometheus.Registry
	public, internal, mesh *port
	// fetchersSilent makes the fetchers give no sign of life, and proofs counts how often they were asked.
	fetchersSilent atomic.Bool
	proofs         atomic.Int32
}

func (r *rig) fetcherStatus(ctx context.Context, _ fetcherapi.Pod) (fetcherapi.Status, error) {
	r.proofs.Add(1)
	if r.fetchersSilent.Load() {
		<-ctx.Done()
	}
	return fetcherapi.Status{}, ctx.Err()
}

func newRig(t testing.TB, config Config) *rig {
	meshTLS, err := mesh.Key{}.TLS()
	if err != nil {
		t.Fatal(err)
	}
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	upstream := proxy.New(proxy.Config{PeerTLS: meshTLS, Confirm: confirm, Fast: !config.NoFastPath})
	t.Cleanup(upstream.Close)
	r := &rig{t: t, registry: prometheus.NewPedanticRegistry()}
	checks := checker{upstream: upstream, status: r.fetcherStatus}
	holder := holder.New(holder.Config{Ended: upstream.ClosePod, Check: func(check holder.Check) {
		go func() { check.Done(checks.find(t.Context(), check)) }()
	}})
	holder.Connect()
	table := routing.NewTable(routing.Options{Domain: "fn.test", SharedHost: true})
	meter := (&process{Config: config}).newMeter(table)
	r.registry.MustRegister(meter)
	r.handler = newHandler(&config, table, holder, upstream, meter, r.registry)
	r.submitter = submit.NewClient(config.StorageMesh, meshTLS)
	t.Cleanup(r.submitter.Close)

	r.public = newPort(t, &config, http.HandlerFunc(r.servePublic), nil)
	r.internal = newPort(t, &config, http.HandlerFunc(r.serveInternal), nil)
	r.mesh = newPort(t, &config, r.meshHandler(http.NotFoundHandler()), meshTLS)

	r.setTenant("acme", func(*membership.Plan) {})
	table.SetFunction(&fissionv1.Function{ObjectMeta: meta("acme", "fn")})
	table.SetTrigger(trigger("prefix", fissionv1.HTTPTriggerSpec{Prefix: "/fn"}))
	table.SetTrigger(trigger("template", fissionv1.HTTPTriggerSpec{RelativeURL: "/k/{key}"}))
	return r
}

// port is one of a router's listeners, and a client of it.
type port struct {
	URL      string
	Listener net.Listener
	server   server
	client   *http.Client
}

func newPort(t testing.TB, config *Config, handler http.Handler, secure *tls.Config) *port {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &port{URL: "http://" + listener.Addr().String(), Listener: listener, server: config.inFrontOf(ops.NewServer(handler))}
	if p.client = (&http.Client{Transport: &http.Transport{TLSClientConfig: secure}}); secure != nil {
		p.URL, p.Listener = "https://"+listener.Addr().String(), tls.NewListener(listener, secure)
	}
	go func() { _ = p.server.Serve(p.Listener) }()
	t.Cleanup(p.Close)
	return p
}

func (p *port) Client() *http.Client { return p.client }

// Close waits for the requests that are being handled.
func (p *port) Close() {
	p.client.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	shutDown(ctx, p.server)
}

func meta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(namespace + "-" + name), ResourceVersion: "7"}
}

func trigger(name string, spec fissionv1.HTTPTriggerSpec) *fissionv1.HTTPTrigger {
	spec.Methods = []string{http.MethodGet, http.MethodPost}
	if spec.FunctionReference.Type == "" {
		spec.FunctionReference = fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "fn"}
	}
	return &fissionv1.HTTPTrigger{ObjectMeta: meta("acme", name), Spec: spec}
}

func (r *rig) setTenant(name string, change func(*membership.Plan)) {
	tenant := membership.Tenant{Member: membership.Member{Name: name, UID: types.UID(name)}, Plan: membership.PlanOf(nil)}
	change(&tenant.Plan)
	r.table.SetTenant(tenant)
}

func leaseOf(namespace, name string) lease.Function {
	return lease.Function{Namespace: namespace, Name: name, UID: meta(namespace, name).UID}
}

// pod starts a backend and returns a lease on it.
func (r *rig) pod(function http.HandlerFunc) lease.Lease {
	backend := httptest.NewServer(function)
	r.t.Cleanup(backend.Close)
	address := backend.Listener.Addr().String()
	return lease.Lease{Pod: fetcherapi.Pod{UID: address, Runtime: address}, Slots: 1}
}

// serve gives fn one slot in a pod that runs function.
func (r *rig) serve(function http.HandlerFunc) {
	r.holder.Apply(lease.Grant{Function: leaseOf("acme", "fn"), Leases: []lease.Lease{r.pod(function)}})
}

// passTo makes r pass fn's calls to peer.
func (r *rig) passTo(peer *rig) {
	r.holder.Apply(lease.Grant{Function: leaseOf("acme", "fn"), Holders: []string{peer.mesh.Listener.Addr().String()}})
}

// seen is what echo answers with.
type seen struct {
	URI, Host, Body string
	Header          http.Header
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_ = json.NewEncoder(w).Encode(seen{URI: r.RequestURI, Host: r.Host, Body: string(body), Header: r.Header})
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (a answer) reason() string { return a.header.Get(problem.HeaderReason) }

func decode[T any](t testing.TB, a answer) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(a.body), &value); err != nil {
		t.Fatalf("answer %d %q: %v", a.status, a.body, err)
	}
	return value
}

// do sends "METHOD /path" with a body and pairs of header names and values.
func do(t testing.TB, server *port, request, body string, header ...string) answer {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header[header[i]] = []string{header[i+1]}
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	resp, err := server.Client().Transport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return answerOf(t, resp)
}

func answerOf(t testing.TB, resp *http.Response) answer {
	t.Helper()
	got, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Header, string(got)}
}

// send writes raw bytes to the public listener.
func (r *rig) send(request string) *net.TCPConn {
	r.t.Helper()
	conn, err := net.Dial("tcp", r.public.Listener.Addr().String())
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(patience))
	if _, err := io.WriteString(conn, request); err != nil {
		r.t.Fatal(err)
	}
	return conn.(*net.TCPConn)
}

func (r *rig) receive(conn net.Conn) answer {
	r.t.Helper()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		r.t.Fatal(err)
	}
	defer resp.Body.Close()
	return answerOf(r.t, resp)
}

func (r *rig) scrape() string {
	r.t.Helper()
	families, err := r.registry.Gather()
	if err != nil {
		r.t.Fatal(err)
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			r.t.Fatal(err)
		}
	}
	return text.String()
}

func (r *rig) awaitSeries(line string) {
	r.t.Helper()
	if !waitUntil(r.t.Context(), patience, func() bool { return strings.Contains(r.scrape(), line+"\n") }) {
		r.t.Fatalf("no series %s in\n%s", line, r.scrape())
	}
}
