package fetcher_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/fetcher"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

func TestCallersAreAuthenticated(t *testing.T) {
	p := running(t, fetcherapi.KindPool)
	for _, other := range []fetcherapi.Pod{{UID: p.UID, Token: "other", Fetcher: p.Fetcher}, {UID: "other", Token: p.Token, Fetcher: p.Fetcher}} {
		if _, err := p.client.Load(t.Context(), other, order("code"), p.key); !errors.Is(err, fetcherapi.ErrWrongPod) {
			t.Errorf("as %+v: got %v", other, err)
		}
	}
	otherKey := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	if _, err := p.client.Load(t.Context(), p.Pod, order("code"), otherKey); err == nil || !strings.Contains(err.Error(), "not signed") {
		t.Errorf("with another key: got %v", err)
	}

	const stray = `{"podUID":"another pod's"}`
	req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+p.Fetcher+fetcherapi.PathLoad, strings.NewReader(stray)))
	req.Header.Set(fetcherapi.HeaderProof, fetcherapi.RequestProof(p.Token, p.UID, ""))
	req.Header.Set(fetcherapi.HeaderSignature, base64.StdEncoding.EncodeToString(ed25519.Sign(p.key, []byte(stray))))
	resp, err := http.DefaultClient.Do(req)
	check(err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusBadRequest {
		t.Errorf("another pod's order: got %d", resp.StatusCode)
	}

	for path, want := range map[string]int{
		fetcherapi.PathStatus: 401, fetcherapi.PathDrain: 401, fetcherapi.PathHealth: 200, fetcherapi.PathReady: 503,
		"/wsevent/start": 200, "/wsevent/end": 200, "/fetch": 404,
	} {
		if got := p.get(path, "guess"); got != want {
			t.Errorf("GET %s: got %d, want %d", path, got, want)
		}
	}
	p.mustLoad(order("the pod is still free"))
}

func TestAnnouncement(t *testing.T) {
	heard := make(chan fetcherapi.Announcement, 1)
	p := newPod(t, fetcherapi.KindPool)
	p.config.Announce = serve(t, func(_ http.ResponseWriter, r *http.Request) {
		var announcement fetcherapi.Announcement
		if check(json.NewDecoder(r.Body).Decode(&announcement)); r.URL.Path != fetcherapi.PathAnnounce {
			t.Errorf("posted to %s", r.URL.Path)
		}
		heard <- announcement
	})
	p.startFetcher()
	want := fetcherapi.Announcement{
		Namespace: "acme", Name: "pod", Token: p.Token,
		RuntimePort: p.config.RuntimePort, FetcherPort: must(net.ResolveTCPAddr("tcp", p.Fetcher)).Port,
	}
	if got := <-heard; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func needSocketTables(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux to list sockets")
	}
}

func TestDrainWaitsForConnections(t *testing.T) {
	needSocketTables(t)
	p := running(t, fetcherapi.KindPool)
	p.mustLoad(order("code"))
	call := must(net.Dial("tcp", p.Runtime))
	drained := make(chan int, 1)
	go func() { drained <- p.get(fetcherapi.PathDrain, p.Token) }()
	p.await(fetcherapi.Draining)
	for range 50 {
		if err := p.client.Confirm(t.Context(), p.Pod); err == nil || len(drained) > 0 {
			t.Fatalf("with a call in flight: Confirm says %v, and %d hooks have returned", err, len(drained))
		}
	}
	call.Close()
	if code := <-drained; code != http.StatusOK {
		t.Errorf("the hook got %d", code)
	}
}

func TestDrainingSpareTakesNoOrder(t *testing.T) {
	p := running(t, fetcherapi.KindPool)
	p.get(fetcherapi.PathDrain, p.Token)
	if got := p.load(order("code")); got != (fetcherapi.Status{State: fetcherapi.Draining}) {
		t.Errorf("got %+v", got)
	}
}

func TestRestartedRuntimeGetsNoCallUntilLoadedAgain(t *testing.T) {
	needSocketTables(t)
	p := newPod(t, fetcherapi.KindDeployment)
	p.startFetcher()
	stop := p.startRuntime(nil)
	p.mustLoad(order("code"))
	first := <-p.loads

	for _, answer := range []int{http.StatusInternalServerError, http.StatusOK} {
		stop()
		proceed := make(chan struct{})
		stop = p.startRuntime(func(w http.ResponseWriter, _ *http.Request) {
			<-proceed
			w.WriteHeader(answer)
		})
		if state, ready := p.state(), p.get(fetcherapi.PathReady, ""); state != fetcherapi.Loading || ready == http.StatusOK {
			t.Errorf("right after the restart: %s, probe %d", state, ready)
		}
		if again := <-p.loads; again != first {
			t.Errorf("loaded %s, and at first %s", again, first)
		}
		close(proceed)
		p.await(map[int]fetcherapi.State{http.StatusInternalServerError: fetcherapi.Failed, http.StatusOK: fetcherapi.Loaded}[answer])
	}
	if ready := p.get(fetcherapi.PathReady, ""); ready != http.StatusOK {
		t.Errorf("probe %d", ready)
	}
}

func TestRestartedFetcherDoesNotSpecializeTwice(t *testing.T) {
	needSocketTables(t)
	p := newPod(t, fetcherapi.KindDeployment)
	p.startRuntime(nil)
	for range 2 {
		stop := p.startFetcher()
		p.mustLoad(order("code"))
		stop()
	}
	if len(p.loads) != 1 {
		t.Errorf("%d loads", len(p.loads))
	}
}

func TestContainerIsLoadedWhileItsPortIsOpen(t *testing.T) {
	p := newPod(t, fetcherapi.KindContainer)
	p.config.PublicKey = nil
	p.startFetcher()
	stop := p.startRuntime(nil)
	p.await(fetcherapi.Loaded)
	if _, err := p.client.Load(t.Context(), p.Pod, order("code"), p.key); err == nil {
		t.Error("it took an order")
	}
	stop()
	p.await(fetcherapi.Loading)
}

func TestConfigMapsPorts(t *testing.T) {
	for ports, want := range map[string]fetcher.Config{
		"":                      {Listen: ":8001", RuntimePort: 8000},
		"8000=41231,8001=41232": {Listen: "127.0.0.1:41232", RuntimePort: 41231},
	} {
		env := map[string]string{fetcherapi.EnvFetcherPort: "8001", fetcherapi.EnvRuntimePort: "8000", "LODGE_PORTS": ports}
		got := must(fetcher.ConfigFromEnv(func(name string) string { return env[name] }))
		if got.Listen != want.Listen || got.RuntimePort != want.RuntimePort {
			t.Errorf("%q: got %s and %d", ports, got.Listen, got.RuntimePort)
		}
	}
}
