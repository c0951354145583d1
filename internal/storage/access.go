package storage

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/rights"
	accountapi "lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/ticket"
)

const (
	// minProofLength keeps a token from being found from its digest.
	minProofLength = 16

	concurrentReviews = 8
	reviewTimeout     = 20 * time.Second

	keepConsoleReview  = time.Minute
	rememberedConsoles = 256
)

func credential(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return r.Header.Get(headers.Token)
}

func denied(status int, format string, args ...any) error {
	return problem.New(status, lodgev1.ReasonStorageDenied, format, args...)
}

// requireOperator admits those who could port-forward to storage, or have. A
// caller who shows a credential is judged by it alone.
func (s *server) requireOperator(r *http.Request) error {
	switch token := credential(r); {
	case ticket.Is(token):
		return denied(http.StatusForbidden, "this needs the operator's rights, which no ticket gives")
	case token != "":
		return s.review(r.Context(), func(ctx context.Context) error { return s.mayPortForward(ctx, token) })
	case ops.IsOperator(r, s.DistrustLoopback):
		return nil
	default:
		return denied(http.StatusUnauthorized, "this needs a port-forward, or a bearer token that may create pods/portforward in namespace %q", s.Namespace)
	}
}

// requireManager admits the console and the operator.
func (s *server) requireManager(r *http.Request) error {
	if !s.claimsConsole(r) {
		return s.requireOperator(r)
	}
	token := credential(r)
	digest := sha256.Sum256([]byte(token))
	check := func(ctx context.Context) error {
		who := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{accountapi.Audience}}}
		if err := s.api.Create(ctx, who); err != nil {
			return fmt.Errorf("review token: %w", err)
		}
		if !who.Status.Authenticated || !s.isConsole(who.Status.User.Username, who.Status.Audiences) {
			s.consoles.Remove(digest)
			return denied(http.StatusUnauthorized, "Kubernetes does not accept the token")
		}
		s.consoles.Add(digest, time.Now())
		return nil
	}
	reviewed, known := s.consoles.Get(digest)
	switch {
	case !known:
		return s.review(r.Context(), check)
	case time.Since(reviewed.(time.Time)) < keepConsoleReview:
		return nil
	}
	// A token that has passed before does not queue behind strangers.
	ctx, cancel := context.WithTimeout(r.Context(), reviewTimeout)
	defer cancel()
	return check(ctx)
}

// claimsConsole reports what the caller's token says of itself, which counts once [server.requireManager] has admitted it.
func (s *server) claimsConsole(r *http.Request) bool {
	var claims jwt.RegisteredClaims
	_, _, err := jwt.NewParser().ParseUnverified(credential(r), &claims)
	return err == nil && s.isConsole(claims.Subject, claims.Audience)
}

func (s *server) isConsole(user string, audiences []string) bool {
	return user == rights.Console.User(s.Namespace) && slices.Contains(audiences, accountapi.Audience)
}

func (s *server) mayPortForward(ctx context.Context, token string) error {
	who := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if err := s.api.Create(ctx, who); err != nil {
		return fmt.Errorf("review token: %w", err)
	}
	if !who.Status.Authenticated {
		return denied(http.StatusUnauthorized, "Kubernetes does not accept the token")
	}
	user := who.Status.User
	may := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "create", Resource: "pods", Subresource: "portforward", Namespace: s.Namespace,
		},
	}}
	for name, values := range user.Extra {
		may.Spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	if err := s.api.Create(ctx, may); err != nil {
		return fmt.Errorf("review access: %w", err)
	}
	if !may.Status.Allowed {
		return denied(http.StatusForbidden, "%s may not create pods/portforward in namespace %q", user.Username, s.Namespace)
	}
	return nil
}

// requireProof admits the caller who knows the token whose digest is on a
// Package. Putting it there took the right to write that Package. Every refusal
// reads the same, so that none tells whether a namespace or a Package exists.
func (s *server) requireProof(r *http.Request, name client.ObjectKey) error {
	token := r.Header.Get(headers.Token)
	refusal := denied(http.StatusForbidden, "header %s must hold a token of %d characters or more whose SHA-256 is in annotation %s of the Package",
		headers.Token, minProofLength, lodgev1.AnnotationUpload)
	if len(token) < minProofLength || validation.IsDNS1123Label(name.Namespace) != nil || validation.IsDNS1123Label(name.Name) != nil {
		return refusal
	}
	return s.review(r.Context(), func(ctx context.Context) error {
		var pkg fissionv1.Package
		if err := s.api.Get(ctx, name, &pkg); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("read Package %q: %w", name, err)
		}
		digest := sha256.Sum256([]byte(token))
		want, _ := hex.DecodeString(pkg.Annotations[lodgev1.AnnotationUpload])
		if subtle.ConstantTimeCompare(digest[:], want) != 1 {
			return refusal
		}
		return nil
	})
}

// review runs a check that asks the API server, when it is its turn.
func (s *server) review(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	select {
	case s.reviews <- struct{}{}:
		defer func() { <-s.reviews }()
		return check(ctx)
	case <-ctx.Done():
		return fmt.Errorf("wait to ask the API server: %w", ctx.Err())
	}
}
