package caller

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	authenticationv1 "k8s.io/api/authentication/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	account = "fission-fetcher"

	keepToken = 10 * time.Second
)

// Tokens finds callers by a token of their tenant's fetcher account. Whoever can
// get one may already run code in that namespace.
type Tokens struct {
	api      client.Writer
	audience string
	answers  *answers[string]
}

// NewTokens needs the right to create TokenReviews.
func NewTokens(api client.Writer, audience string) *Tokens {
	return &Tokens{api: api, audience: audience, answers: newAnswers[string](keepToken)}
}

// Audience is the one that a token must have.
func (t *Tokens) Audience() string { return t.audience }

// Namespace returns the namespace that token is valid for, which is empty if there is none.
func (t *Tokens) Namespace(ctx context.Context, token string) (string, error) {
	// What could never be valid is not worth a question.
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil || t.namespaceOf(claims.Subject, claims.Audience) == "" {
		return "", nil
	}
	digest := sha256.Sum256([]byte(token))
	return t.answers.get(ctx, string(digest[:]), func(ctx context.Context) (string, error) {
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{t.audience}}}
		if err := t.api.Create(ctx, review); err != nil {
			return "", fmt.Errorf("review the caller's token: %w", err)
		}
		if !review.Status.Authenticated {
			return "", nil
		}
		return t.namespaceOf(review.Status.User.Username, review.Status.Audiences), nil
	})
}

func (t *Tokens) namespaceOf(user string, audiences []string) string {
	qualified, isAccount := strings.CutPrefix(user, "system:serviceaccount:")
	namespace, name, _ := strings.Cut(qualified, ":")
	if !isAccount || name != account || !slices.Contains(audiences, t.audience) {
		return ""
	}
	return namespace
}
