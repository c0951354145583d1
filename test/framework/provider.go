package framework

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"lodge.dev/lodge/internal/console/signin"
)

// Provider is an OpenID Connect provider that asks nothing: it sends each browser back at once, as the person
// given to [Provider.SignInAs]. It checks the client, PKCE and the redirect as a real one does.
type Provider struct {
	// Config has the client, the group pattern lodge:{tenant}:{role}, and the operator group lodge:operators.
	Config signin.OIDC
	// Down makes it answer everything with 503.
	Down atomic.Bool

	key *ecdsa.PrivateKey

	mu     sync.Mutex
	claims map[string]any
	codes  map[string]providerCode
}

// providerCode is what a code was given for.
type providerCode struct {
	request url.Values
	claims  map[string]any
}

// StartProvider starts one on the loopback address, until the test ends.
func StartProvider(t testing.TB) *Provider {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	p := &Provider{key: key, codes: map[string]providerCode{}}
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "test", Algorithm: oidc.ES256}}, Algorithms: []string{oidc.ES256}}
	mux := http.NewServeMux()
	mux.Handle("/", keys)
	mux.HandleFunc("GET /auth", p.authorize)
	mux.HandleFunc("POST /token", p.exchange)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.Down.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	keys.SetIssuer(server.URL)
	p.Config = signin.OIDC{
		Issuer: server.URL, ClientID: "lodge", ClientSecret: rand.Text(),
		GroupPattern: "lodge:{tenant}:{role}", OperatorGroups: []string{"lodge:operators"},
	}
	return p
}

// SignInAs chooses who signs in from now on.
func (p *Provider) SignInAs(email string, groups ...string) {
	p.SignInWith(map[string]any{"email": email, "email_verified": true, "groups": append([]string{}, groups...)})
}

// SignInWith gives the claims of the next ID tokens. They may replace the standard ones. With nil, people are refused.
func (p *Provider) SignInWith(claims map[string]any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.claims = claims
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	if request.Get("client_id") != p.Config.ClientID || request.Get("response_type") != "code" || request.Get("code_challenge_method") != "S256" {
		http.Error(w, "not the code flow with PKCE, or not a known client", http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	answer := url.Values{"state": {request.Get("state")}}
	if p.claims == nil {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		p.codes[answer.Get("code")] = providerCode{request, p.claims}
	}
	http.Redirect(w, r, request.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (p *Provider) exchange(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	given, known := p.codes[r.PostFormValue("code")]
	delete(p.codes, r.PostFormValue("code"))
	p.mu.Unlock()
	id, secret, _ := r.BasicAuth()
	fromClient := id == p.Config.ClientID && secret == p.Config.ClientSecret && r.PostFormValue("redirect_uri") == given.request.Get("redirect_uri")
	proven := oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) == given.request.Get("code_challenge")
	w.Header().Set("Content-Type", "application/json")
	if !known || !fromClient || !proven {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]string{"error": "invalid_grant"})
		return
	}
	claims := map[string]any{
		"iss": p.Config.Issuer, "aud": id, "sub": "subject", "nonce": given.request.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix(),
	}
	maps.Copy(claims, given.claims)
	text, _ := json.Marshal(claims) // a test's claims are plain values
	_ = json.NewEncoder(w).Encode(map[string]string{
		"access_token": rand.Text(), "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "test", oidc.ES256, string(text)),
	})
}
