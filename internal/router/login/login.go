// Package login is Fission's optional router login: one user name and password, exchanged for a short-lived JWT.
package login

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

const (
	defaultPath     = "/auth/login"
	defaultIssuer   = "fission"
	defaultLifetime = 2 * time.Minute

	// clockSkew lets one router accept at once what another has issued.
	clockSkew    = 5 * time.Second
	maxBodyBytes = 4 << 10
)

// Config configures the login. The zero value turns it off.
type Config struct {
	Username, Password, SigningKey string
	// Path, Issuer and Lifetime default to /auth/login, fission and two minutes.
	Path, Issuer string
	Lifetime     time.Duration
}

// FromEnv reads Fission's variables. Half a configuration is an error, not an open router.
func FromEnv(getenv func(string) string) (Config, error) {
	c := Config{Username: getenv("AUTH_USERNAME"), Password: getenv("AUTH_PASSWORD"), SigningKey: getenv("JWT_SIGNING_KEY")}
	c.Path, c.Issuer = getenv("AUTH_URI_PATH"), getenv("JWT_ISSUER")
	if c == (Config{}) {
		return c, nil
	}
	if c.Username == "" || c.Password == "" || c.SigningKey == "" {
		return c, errors.New("the login needs all of AUTH_USERNAME, AUTH_PASSWORD and JWT_SIGNING_KEY")
	}
	if c.Path != "" && !strings.HasPrefix(c.Path, "/") {
		return c, fmt.Errorf("AUTH_URI_PATH is %q, but must start with a slash", c.Path)
	}
	if text := getenv("JWT_EXPIRY_SECONDS"); text != "" {
		seconds, err := strconv.ParseInt(text, 10, 32)
		if err != nil || seconds < 1 {
			return c, fmt.Errorf("JWT_EXPIRY_SECONDS is %q, but must be a whole number above 0", text)
		}
		c.Lifetime = time.Duration(seconds) * time.Second
	}
	return c, nil
}

// Guard issues and checks tokens. A nil Guard lets everyone in.
type Guard struct {
	config Config
	parser *jwt.Parser
}

// New returns a Guard, or nil if the login is off.
func New(config Config) *Guard {
	if config.SigningKey == "" {
		return nil
	}
	config.Path = cmp.Or(config.Path, defaultPath)
	config.Issuer = cmp.Or(config.Issuer, defaultIssuer)
	config.Lifetime = cmp.Or(config.Lifetime, defaultLifetime)
	return &Guard{config: config, parser: jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithIssuer(config.Issuer), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew),
	)}
}

// Serves reports whether r asks for a token.
func (g *Guard) Serves(r *http.Request) bool {
	return g != nil && r.Method == http.MethodPost && r.URL.Path == g.config.Path
}

// Issue answers a request for a token, unless it returns a problem.
func (g *Guard) Issue(w http.ResponseWriter, r *http.Request) *problem.Problem {
	var given struct{ Username, Password string }
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&given); err != nil {
		return problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidRequest, "the body must be JSON with a username and a password")
	}
	if same(given.Username, g.config.Username)&same(given.Password, g.config.Password) == 0 {
		return problem.New(http.StatusUnauthorized, lodgev1.ReasonUnauthenticated, "the user name or the password is wrong")
	}
	now := time.Now()
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
		Issuer: g.config.Issuer, NotBefore: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(g.config.Lifetime)),
	}).SignedString([]byte(g.config.SigningKey))
	if err != nil {
		return problem.New(http.StatusInternalServerError, lodgev1.ReasonRouterUnavailable, "sign token: %v", err)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusCreated)
	_ = json.NewEncoder(w).Encode(map[string]string{"accesstoken": token, "tokentype": "Bearer"}) // fails only when the caller has gone
	return nil
}

// Check returns a problem unless header has a valid token.
func (g *Guard) Check(header http.Header) *problem.Problem {
	if g == nil {
		return nil
	}
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return problem.New(http.StatusUnauthorized, lodgev1.ReasonUnauthenticated, "the call has no bearer token")
	}
	if _, err := g.parser.Parse(strings.TrimSpace(token), func(*jwt.Token) (any, error) { return []byte(g.config.SigningKey), nil }); err != nil {
		return problem.New(http.StatusUnauthorized, lodgev1.ReasonUnauthenticated, "the bearer token is not valid: %v", err)
	}
	return nil
}

// Strip removes the token, which opens every tenant's routes and so is for no tenant's code to see.
func (g *Guard) Strip(header http.Header) {
	if g != nil {
		delete(header, "Authorization")
	}
}

// same compares digests, so that its time tells nothing of the length either.
func same(a, b string) int {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:])
}
