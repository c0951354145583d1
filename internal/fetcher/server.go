package fetcher

import (
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// maxOrderBytes holds the largest literal and the largest metadata.
	maxOrderBytes  = 8 << 20
	maxHeaderBytes = 16 << 10

	headerTimeout = 10 * time.Second
	// idleTimeout is longer than the client's, so that it is the client that closes.
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = time.Second
)

// Serve runs a function pod's fetcher on listener until ctx ends.
func Serve(ctx context.Context, config Config, listener net.Listener) error {
	defer listener.Close()
	if config.Token == "" || config.UID == "" {
		return fmt.Errorf("%s and %s must be set", fetcherapi.EnvToken, fetcherapi.EnvPodUID)
	}
	if config.Kind != fetcherapi.KindContainer && len(config.PublicKey) != ed25519.PublicKeySize {
		return fmt.Errorf("%s must hold an Ed25519 public key", fetcherapi.EnvPublicKey)
	}
	var work sync.WaitGroup
	defer work.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	key, err := fetcherapi.NewKey()
	if err != nil {
		return fmt.Errorf("make the pod's key: %w", err)
	}
	pod := newPod(config, key)
	server := &http.Server{
		Handler:           pod.routes(),
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	work.Go(func() { pod.live(ctx) })
	if config.Kind == fetcherapi.KindPool {
		work.Go(pod.rehearse)
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok && config.Announce != "" {
		work.Go(func() { announce(ctx, config, address.Port) })
	}
	work.Go(func() {
		<-ctx.Done()
		// The runtime's hook may still be waiting for its answer.
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		if server.Shutdown(patience) != nil {
			server.Close()
		}
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (p *pod) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+fetcherapi.PathHealth, func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET "+fetcherapi.PathReady, p.serveReady)
	mux.HandleFunc("GET "+fetcherapi.PathDrain, p.serveDrain)
	mux.HandleFunc("GET "+fetcherapi.PathStatus, p.proved(func(*http.Request) (fetcherapi.Status, error) { return p.status(), nil }))
	mux.HandleFunc("POST "+fetcherapi.PathLoad, p.proved(p.serveLoad))
	mux.HandleFunc("GET /wsevent/start", serveSocketEvent)
	mux.HandleFunc("GET /wsevent/end", serveSocketEvent)
	return mux
}

// proved answers only a caller that knows the token, and proves its answer in turn.
func (p *pod) proved(handle func(*http.Request) (fetcherapi.Status, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		nonce := r.Header.Get(fetcherapi.HeaderNonce)
		if !hmac.Equal([]byte(r.Header.Get(fetcherapi.HeaderProof)), []byte(fetcherapi.RequestProof(p.Token, p.UID, nonce))) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		status, err := handle(r)
		code := http.StatusOK
		body, _ := json.Marshal(status) // strings and numbers only
		if err != nil {
			code, body = http.StatusBadRequest, []byte(err.Error())
		}
		w.Header().Set(fetcherapi.HeaderProof, fetcherapi.ResponseProof(p.Token, p.UID, nonce, body))
		w.WriteHeader(code)
		_, _ = w.Write(body) // fails only when the caller has gone
	}
}

func (p *pod) serveLoad(r *http.Request) (fetcherapi.Status, error) {
	if p.Kind == fetcherapi.KindContainer {
		return fetcherapi.Status{}, errors.New("a container function takes no order")
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxOrderBytes))
	if err != nil {
		return fetcherapi.Status{}, fmt.Errorf("read order: %w", err)
	}
	signature, err := base64.StdEncoding.DecodeString(r.Header.Get(fetcherapi.HeaderSignature))
	if err != nil || !ed25519.Verify(p.PublicKey, body, signature) {
		return fetcherapi.Status{}, errors.New("the order is not signed by the executor")
	}
	var order fetcherapi.Order
	if err := json.Unmarshal(body, &order); err != nil {
		return fetcherapi.Status{}, fmt.Errorf("decode order: %w", err)
	}
	if order.PodUID != p.UID {
		return fetcherapi.Status{}, errors.New("the order is for another pod")
	}
	if err := p.key.Open(&order); err != nil {
		return fetcherapi.Status{}, err
	}
	if p.accept(order) {
		select {
		case <-p.settled:
		case <-r.Context().Done():
		}
	}
	return p.status(), nil
}

// rehearse has a spare build the tables that its first signature check and decoding would, while no call waits for that.
func (p *pod) rehearse() {
	body, _ := json.Marshal(fetcherapi.Order{})
	_ = ed25519.Verify(p.PublicKey, body, make([]byte, ed25519.SignatureSize))
	_ = json.Unmarshal(body, &fetcherapi.Order{})
}

func (p *pod) serveReady(w http.ResponseWriter, _ *http.Request) {
	if p.status().State != fetcherapi.Loaded {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (p *pod) serveDrain(w http.ResponseWriter, r *http.Request) {
	if !hmac.Equal([]byte(r.Header.Get(fetcherapi.HeaderToken)), []byte(p.Token)) {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	p.drain(r.Context())
}

// serveSocketEvent humours the stock runtimes, which report WebSockets and expect
// a 200. It does nothing, since a router holds a slot for as long as a socket is
// open. The runtime has no token, so it is known by being in the pod.
func serveSocketEvent(w http.ResponseWriter, r *http.Request) {
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err != nil || !peer.Addr().IsLoopback() {
		w.WriteHeader(http.StatusUnauthorized)
	}
}
