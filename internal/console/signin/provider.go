package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	// PathCallback is where the provider sends people back to.
	PathCallback = "/login/oidc/callback"

	// A provider is asked again where its endpoints are after keepDiscovery, or after keepFailure if it did not say.
	keepDiscovery = time.Hour
	keepFailure   = time.Second
	// exchangesAtOnce bounds what strangers can make the console ask of the provider.
	exchangesAtOnce = 16
)

// OIDC configures sign-in through an OpenID Connect provider. The zero value turns it off.
type OIDC struct {
	// ClientSecret is empty for a public client.
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for besides openid, email and profile.
	Scopes []string
	// GroupsClaim is the ID token's claim with a person's groups: "groups" if empty.
	GroupsClaim string

	// Groups has rules of the form GROUP=TENANT:ROLE.
	Groups []string
	// GroupPattern, such as lodge:{tenant}:{role}, gives a role to each group of that form.
	GroupPattern   string
	OperatorGroups []string
}

// provider is not called until somebody signs in, so the console starts while it is down.
type provider struct {
	OIDC
	mapping   mapping
	callback  string
	client    *http.Client
	exchanges chan struct{}

	mu        sync.Mutex
	discovery *question[*oidc.Provider]
}

// newProvider returns nil if OIDC is off. Half a configuration is an error.
func newProvider(config OIDC, origin *url.URL) (*provider, error) {
	if reflect.ValueOf(config).IsZero() {
		return nil, nil
	}
	switch issuer, err := url.Parse(config.Issuer); {
	case config.Issuer == "", config.ClientID == "":
		return nil, errors.New("give both the issuer and the client's id")
	case err != nil || !isPrivate(issuer):
		return nil, fmt.Errorf("the issuer %q is not an https URL", config.Issuer)
	case origin.Host == "":
		return nil, errors.New("give the console's URL, to which the provider sends people back")
	}
	mapping, err := newMapping(config)
	if err != nil {
		return nil, err
	}
	config.GroupsClaim = cmp.Or(config.GroupsClaim, "groups")
	return &provider{
		OIDC: config, mapping: mapping, callback: origin.JoinPath(PathCallback).String(),
		client: &http.Client{Timeout: askTimeout}, exchanges: make(chan struct{}, exchangesAtOnce),
	}, nil
}

// isPrivate reports whether nobody on the way can change what an address answers.
func isPrivate(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name is not a loopback address
	local := ip.IsLoopback() || address.Hostname() == "localhost"
	if local && address.Scheme == "http" {
		return true
	}
	return address.Host != "" && address.Scheme == "https"
}

func (p *provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	p.mu.Lock()
	q, keep := p.discovery, keepDiscovery
	if q != nil && q.failure() != nil {
		keep = keepFailure
	}
	if q == nil || time.Since(q.asked) >= keep {
		q = ask(time.Now(), func(ctx context.Context) (*oidc.Provider, error) {
			return oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
		})
		p.discovery = q
	}
	p.mu.Unlock()
	found, err := q.await(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("discover %s: %w", p.Issuer, err)
	}
	return found, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: found.Endpoint(), RedirectURL: p.callback,
		Scopes: slices.Concat([]string{oidc.ScopeOpenID, "email", "profile"}, p.Scopes),
	}, nil
}

// redeem exchanges a code for the ID token of the person who made this attempt.
func (p *provider) redeem(ctx context.Context, code string, a attempt) (*oidc.IDToken, error) {
	ctx, cancel := context.WithTimeout(oidc.ClientContext(ctx, p.client), askTimeout)
	defer cancel()
	found, client, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	select {
	case p.exchanges <- struct{}{}:
		defer func() { <-p.exchanges }()
	case <-ctx.Done():
		return nil, fmt.Errorf("wait to ask the provider: %w", ctx.Err())
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return nil, fmt.Errorf("exchange the code: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, fmt.Errorf("check the ID token: %w", err)
	}
	if token.Nonce != a.Nonce {
		return nil, errors.New("the ID token has another sign-in's nonce")
	}
	return token, nil
}
