package leases

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/executor/downlink"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/uplink"
	"lodge.dev/lodge/test/framework"
)

// bare runs the two ends of the link without executor and router around them, so that they can die abruptly.
type bare struct {
	*framework.Cluster
	t   *testing.T
	tls *tls.Config
}

type leaderEnd struct {
	*ledger.Ledger
	address string
	stop    func()
}

type routerEnd struct {
	*holder.Holder
	*uplink.Client
	port *httptest.Server
	// answering is the router that the port speaks for.
	answering atomic.Pointer[uplink.Client]
	stop      func()
}

func newBare(t *testing.T) *bare {
	config, err := mesh.NewKey().TLS()
	framework.Must(t, err)
	return &bare{Cluster: framework.Shared(t), t: t, tls: config}
}

func (b *bare) listen(handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = b.tls
	server.StartTLS()
	b.t.Cleanup(server.Close)
	return server
}

func (b *bare) run(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() {
		if err := run(ctx); err != nil {
			b.t.Errorf("Run() = %v", err)
		}
	})
	stop = func() { cancel(); group.Wait() }
	b.t.Cleanup(stop)
	return stop
}

func (b *bare) log() *slog.Logger { return slog.New(slog.NewTextHandler(b.t.Output(), nil)) }

// startLeader begins a term. Routers hear of it only from announce.
func (b *bare) startLeader() *leaderEnd {
	ledger := ledger.New(ledger.Config{})
	server := downlink.NewServer(downlink.Config{
		Ledger: ledger, Client: framework.NewClient(b.t, b.Account(b.t, framework.ExecutorAccount)),
		Namespace: framework.LodgeNamespace, TLS: b.tls, Log: b.log(),
	})
	return &leaderEnd{Ledger: ledger, address: b.listen(server).Listener.Addr().String(), stop: b.run(server.Run)}
}

func (b *bare) announce(leader *leaderEnd) *leaderEnd {
	election := &coordinationv1.Lease{ObjectMeta: framework.Meta(framework.LodgeNamespace, lease.LeaderLease)}
	remove := func() { framework.Must(b.t, client.IgnoreNotFound(b.Client.Delete(context.Background(), election))) }
	remove()
	b.t.Cleanup(remove)
	election.Spec.HolderIdentity = new(string(lease.NewLeader(leader.address)))
	b.Create(b.t, election)
	return leader
}

func (b *bare) startRouter() *routerEnd {
	r := &routerEnd{Holder: holder.New(holder.Config{})}
	r.port = b.listen(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { r.answering.Load().ServeHTTP(w, req) }))
	r.Client = uplink.NewClient(uplink.Config{
		Holder: r.Holder, Client: framework.NewClient(b.t, b.Account(b.t, framework.RouterAccount)),
		Namespace: framework.LodgeNamespace, Address: r.address(), TLS: b.tls, Log: b.log(),
	})
	r.answering.Store(r.Client)
	r.stop = b.run(r.Run)
	return r
}

func (r *routerEnd) address() string { return r.port.Listener.Addr().String() }

func (b *bare) await(what string, done func() bool) {
	b.t.Helper()
	framework.Eventually(b.t, func() error {
		if !done() {
			return fmt.Errorf("not yet: %s", what)
		}
		return nil
	})
}

func (b *bare) acquire(r *routerEnd, fn lease.Function) holder.Slot {
	b.t.Helper()
	slot, err := r.Acquire(b.t.Context(), fn, holder.Options{MaxWait: framework.Timeout})
	framework.Must(b.t, err)
	return slot
}

func function(n int) (lease.Function, ledger.Offer) {
	name := fmt.Sprint("f", n)
	return lease.Function{Namespace: "acme", Name: name}, ledger.Offer{Pod: fetcherapi.Pod{UID: name}, Slots: 1}
}

func TestDeadRoutersSlotsReturn(t *testing.T) {
	for name, die := range map[string]func(*routerEnd){
		"its address refuses":    func(r *routerEnd) { r.port.Close() },
		"another router answers": func(r *routerEnd) { r.answering.Store(uplink.NewClient(uplink.Config{})) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBare(t)
			leader := b.announce(b.startLeader())
			victim, survivor := b.startRouter(), b.startRouter()
			fn, offer := function(0)
			leader.Offer(fn, offer)
			b.acquire(victim, fn)
			b.await("the routers know each other", func() bool { return slices.Equal(survivor.Peers(), []string{victim.address()}) })

			victim.stop()
			die(victim)
			b.acquire(survivor, fn)
			awaitRoster(t, survivor.address())
		})
	}
}

func TestSilentRouterIsFenced(t *testing.T) {
	b := newBare(t)
	leader := b.announce(b.startLeader())
	silent := b.startRouter()
	fn, offer := function(0)
	leader.Offer(fn, offer)
	b.acquire(silent, fn)

	silent.stop() // its port still answers
	b.await("the pod is fenced", func() bool { return leader.Usage(fn).Pods[offer.Pod.UID].Fenced })
	awaitRoster(t, silent.address())
}

func TestNextLeaderLearnsAllThatWasGranted(t *testing.T) {
	const functions = 2500 // several frames each way
	b := newBare(t)
	first := b.announce(b.startLeader())
	router := b.startRouter()
	b.await("the router connects", router.Connected)
	for n := range functions {
		first.Offer(function(n))
	}
	first.stop() // with grants pending

	second := b.announce(b.startLeader())
	b.await("the router declares", func() bool { return len(second.Routers()) == 1 })
	for n := range functions {
		if fn, offer := function(n); !second.Usage(fn).Pods[offer.Pod.UID].Held {
			t.Fatalf("the new leader does not know of %s", fn.Name)
		}
	}
	b.await("the router connects", router.Connected)
	framework.Must(t, router.Leave(t.Context()))
	awaitRoster(t)
}

func TestDeposedLeaderEnrolsNobody(t *testing.T) {
	b := newBare(t)
	deposed := b.announce(b.startLeader())
	known := b.startRouter()
	b.await("the first router connects", known.Connected)
	successor := b.startLeader()
	b.await("the successor has read the roster", func() bool { return len(successor.Roster()) > 0 })

	var turnedAway atomic.Bool
	holder := holder.New(holder.Config{})
	late := uplink.NewClient(uplink.Config{
		Holder: holder, Client: b.Client, Namespace: framework.LodgeNamespace, Address: known.address(), TLS: b.tls,
		Log: slog.New(slog.NewTextHandler(onWrite(func() { turnedAway.Store(true) }), &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	b.run(late.Run)
	b.await("the second router has tried", func() bool { return turnedAway.Load() || late.Connected() })
	if n := len(deposed.Routers()); n != 1 {
		t.Fatalf("the deposed leader has %d routers", n)
	}
	b.announce(successor)
	b.await("both follow the successor", func() bool { return len(successor.Routers()) == 2 })
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) { f(); return len(p), nil }
