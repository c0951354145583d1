package signin

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	attemptLife = 10 * time.Minute
	// maxNextBytes keeps an attempt within what a cookie holds.
	maxNextBytes = 1024
	maxGrants    = 500
)

// attempt is a sign-in that is under way at the provider. The browser keeps it, so strangers fill nothing here.
type attempt struct {
	State, Nonce, Verifier string
	Next                   []byte
}

// LocalPath returns next if it is a path of this site, perhaps with a query, and "/" otherwise.
func LocalPath(next string) string {
	// Browsers read a backslash as a slash, and skip tabs and line ends. A redirect cleans "/a/../\host" into "/\host".
	odd := func(c rune) bool { return c <= ' ' || c == '\\' || c > '~' }
	parsed, err := url.Parse(next)
	elsewhere := err != nil || !path.IsAbs(next) || strings.HasPrefix(next, "//") || strings.HasPrefix(parsed.Path, "//")
	if elsewhere || len(next) > maxNextBytes || strings.ContainsFunc(next, odd) {
		return "/"
	}
	return next
}

// OffersOIDC reports whether there is a provider, whether or not it answers.
func (s *Sessions) OffersOIDC() bool { return s.provider != nil }

func noProvider() error {
	return manage.Errorf(http.StatusNotFound, manage.ReasonNotFound, "this console has no single sign-on; sign in with a token")
}

func refused(format string, args ...any) error {
	return manage.Errorf(http.StatusForbidden, manage.ReasonForbidden, format, args...)
}

// BeginOIDC redirects the browser to the provider, unless it returns an error.
func (s *Sessions) BeginOIDC(w http.ResponseWriter, r *http.Request, next string) error {
	if s.provider == nil {
		return noProvider()
	}
	_, client, err := s.provider.discover(r.Context())
	if err != nil {
		s.config.Log.ErrorContext(r.Context(), "the OIDC provider cannot be used", "error", err)
		return manage.Errorf(http.StatusServiceUnavailable, manage.ReasonUnavailable, "the identity provider does not answer as it should; try again, or sign in with a token")
	}
	a := attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Next: []byte(LocalPath(next))}
	data, err := json.Marshal(a)
	if err != nil {
		return s.worded(r.Context(), err)
	}
	s.attempt.set(w, base64.RawURLEncoding.EncodeToString(data), attemptLife)
	http.Redirect(w, r, client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), http.StatusSeeOther)
	return nil
}

// FinishOIDC takes the request for [PathCallback], and begins a session. It returns the local path to go on to.
func (s *Sessions) FinishOIDC(w http.ResponseWriter, r *http.Request) (next string, err error) {
	if s.provider == nil {
		return "", noProvider()
	}
	var a attempt
	query := r.URL.Query()
	data, err := base64.RawURLEncoding.DecodeString(s.attempt.read(r))
	if err != nil || json.Unmarshal(data, &a) != nil || a.State == "" || a.State != query.Get("state") {
		return "", refused("this sign-in took too long, or began in another browser or tab; try again")
	}
	s.attempt.clear(w)
	if code := query.Get("error"); code != "" {
		return "", refused("the identity provider refused: %.200s", cmp.Or(query.Get("error_description"), code))
	}
	token, err := s.provider.redeem(r.Context(), query.Get("code"), a)
	var claims map[string]any
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		s.config.Log.WarnContext(r.Context(), "a sign-in through OIDC failed", "error", err)
		return "", refused("the identity provider did not confirm the sign-in; try again, and if that fails, the console's log has the cause")
	}
	person, err := s.personOf(claims)
	if err != nil {
		s.config.Log.InfoContext(r.Context(), "a person is refused", "person", person.Name, "groups", textsOf(claims[s.provider.GroupsClaim]))
		return "", err
	}
	if err := s.begin(w, r, account.Visitor{Person: person}); err != nil {
		return "", err
	}
	return LocalPath(string(a.Next)), nil
}

func (s *Sessions) personOf(claims map[string]any) (manage.Identity, error) {
	person := manage.Identity{Kind: manage.KindPerson, Name: nameOf(claims)}
	groups, given := claims[s.provider.GroupsClaim]
	person.Operator, person.Grants = s.provider.mapping.rights(textsOf(groups), s.config.Lookup)
	switch {
	case !given:
		return person, refused("the identity provider names no groups of %s (it sends no claim %q); ask the operator for access", person.Name, s.provider.GroupsClaim)
	case !person.Operator && len(person.Grants) == 0:
		return person, refused("%s is in no group that has access to a tenant here; ask the operator for access", person.Name)
	case len(person.Grants) > maxGrants:
		return person, refused("%s is in the groups of %d tenants, and a session holds %d", person.Name, len(person.Grants), maxGrants)
	}
	return person, nil
}

// nameOf is for the audit log, so it takes no address that the provider itself doubts. Some send that as text.
func nameOf(claims map[string]any) string {
	email, _ := claims["email"].(string)
	subject, _ := claims["sub"].(string)
	if verified := claims["email_verified"]; verified == false || verified == "false" {
		return subject
	}
	return cmp.Or(email, subject)
}

// textsOf reads a claim that is a list of texts, or one text, as some providers send a list of one.
func textsOf(claim any) (texts []string) {
	switch claim := claim.(type) {
	case string:
		return []string{claim}
	case []any:
		for _, item := range claim {
			if text, ok := item.(string); ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}
