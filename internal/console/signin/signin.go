// Package signin tells who holds a token or a session, and signs people in and out.
//
// Sessions are in storage, so any replica serves any browser. Every error of a [Sessions]
// method that is meant for the person is a [*manage.Error], whose detail can be shown.
package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

// askTimeout bounds each question to storage or to the provider, with the wait for its turn.
const askTimeout = 10 * time.Second

// Config configures [New].
type Config struct {
	Accounts account.Client
	// URL is where people open the pages. Without it there is no OIDC.
	URL  string
	OIDC OIDC
	// Lookup is [membership.Directory.Lookup].
	Lookup func(name string) (membership.Tenant, bool)
	Log    *slog.Logger
}

// Sessions is safe for concurrent use.
type Sessions struct {
	config   Config
	verifier *verifier
	// session has a session's secret, and attempt what a sign-in at the provider must come back with.
	session, attempt cookie
	// provider is nil without OIDC.
	provider *provider
}

// New checks the configuration. It calls nobody.
func New(config Config) (*Sessions, error) {
	origin, err := url.Parse(config.URL)
	if err != nil {
		return nil, fmt.Errorf("the console's URL: %w", err)
	}
	s := &Sessions{config: config, verifier: newVerifier(config.Accounts), session: newCookie("session", origin), attempt: newCookie("signin", origin)}
	if s.provider, err = newProvider(config.OIDC, origin); err != nil {
		return nil, fmt.Errorf("OIDC: %w", err)
	}
	return s, nil
}

// Identify returns who holds a token or a session, as storage knew it at most 2 s ago. It refuses any other secret with the status 401.
func (s *Sessions) Identify(ctx context.Context, secret string) (manage.Identity, error) {
	if account.KindOf(secret) == account.KindLink {
		return manage.Identity{}, account.Kind("").Refusal()
	}
	return s.verifier.verify(ctx, secret)
}

// Secret returns the secret of the browser's session, which may have ended, or "".
func (s *Sessions) Secret(r *http.Request) string {
	if secret := s.session.read(r); account.KindOf(secret) == account.KindSession {
		return secret
	}
	return ""
}

// WithToken begins a session that has a token's rights, and ends when the token does.
func (s *Sessions) WithToken(w http.ResponseWriter, r *http.Request, token string) error {
	if token = strings.TrimSpace(token); account.KindOf(token) != account.KindToken {
		return account.Kind("").Refusal()
	}
	return s.withSecret(w, r, token)
}

// WithLink begins a session with the code of a link.
func (s *Sessions) WithLink(w http.ResponseWriter, r *http.Request, code string) error {
	if account.KindOf(code) != account.KindLink {
		return account.KindLink.Refusal()
	}
	return s.withSecret(w, r, code)
}

func (s *Sessions) withSecret(w http.ResponseWriter, r *http.Request, secret string) error {
	if _, err := s.verifier.verify(r.Context(), secret); err != nil {
		return s.worded(r.Context(), err)
	}
	return s.begin(w, r, account.Visitor{Secret: secret})
}

// begin replaces the browser's session, if it has one.
func (s *Sessions) begin(w http.ResponseWriter, r *http.Request, visitor account.Visitor) error {
	ctx, cancel := context.WithTimeout(r.Context(), askTimeout)
	defer cancel()
	session, err := s.config.Accounts.Begin(ctx, visitor)
	if err != nil {
		return s.worded(ctx, err)
	}
	if err := s.end(ctx, s.Secret(r)); err != nil {
		s.config.Log.WarnContext(ctx, "a session that was replaced lasts until it expires", "error", err)
	}
	s.session.set(w, session.Secret, time.Until(session.ExpiresAt))
	return nil
}

// End signs the browser out. After an error the cookie is gone all the same, but a copy of it would still work.
func (s *Sessions) End(w http.ResponseWriter, r *http.Request) error {
	s.session.clear(w)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), askTimeout)
	defer cancel()
	if err := s.end(ctx, s.Secret(r)); err != nil {
		return s.worded(ctx, err)
	}
	return nil
}

func (s *Sessions) end(ctx context.Context, secret string) error {
	// Only a session that lasts is worth a write.
	if _, err := s.verifier.verify(ctx, secret); isRefusal(err) {
		return nil
	} else if err != nil {
		return err
	}
	if err := s.config.Accounts.End(ctx, secret); err != nil {
		return err
	}
	s.verifier.refuse(secret, account.KindSession.Refusal())
	return nil
}

// worded returns what a person may be told. Any other cause may name the platform's insides, and goes to the log.
func (s *Sessions) worded(ctx context.Context, err error) *manage.Error {
	if p := problem.As(err); p != nil {
		return &manage.Error{Problem: *p}
	}
	if !errors.Is(err, context.Canceled) {
		s.config.Log.ErrorContext(ctx, "a sign-in or sign-out failed", "error", err)
	}
	return manage.Errorf(http.StatusServiceUnavailable, manage.ReasonUnavailable, "a part of the platform does not answer; try again in a moment")
}
