package api

import (
	"context"
	"net/http"
	"time"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

// serveTokens serves each operation twice. A call whose path has no tenant is about the operator's tokens.
func (s *Server) serveTokens() {
	handle(s, func(_ context.Context, c *call, _ *manage.GetIdentity) (manage.Identity, error) { return c.Who, nil })

	handle(s, func(ctx context.Context, c *call, in *manage.ListTokens) (manage.Page[manage.Token], error) {
		return s.listTokens(ctx, c, in.Paging)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.CreateToken) (manage.IssuedToken, error) {
		return s.createToken(ctx, c, in.Body)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.RevokeToken) (manage.None, error) {
		return manage.None{}, s.Accounts.Revoke(ctx, c.owner(), in.Name)
	})
	handle(s, func(ctx context.Context, c *call, _ *manage.RevokeAllTokens) (manage.None, error) {
		return manage.None{}, s.Accounts.RevokeAll(ctx, c.owner())
	})

	handle(s, func(ctx context.Context, c *call, in *manage.ListOperatorTokens) (manage.Page[manage.Token], error) {
		return s.listTokens(ctx, c, in.Paging)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.CreateOperatorToken) (manage.IssuedToken, error) {
		return s.createToken(ctx, c, in.Body)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.RevokeOperatorToken) (manage.None, error) {
		return manage.None{}, s.Accounts.Revoke(ctx, c.owner(), in.Name)
	})
	handle(s, func(ctx context.Context, c *call, _ *manage.RevokeAllOperatorTokens) (manage.None, error) {
		return manage.None{}, s.Accounts.RevokeAll(ctx, c.owner())
	})
}

func (s *Server) listTokens(ctx context.Context, c *call, paging manage.Paging) (manage.Page[manage.Token], error) {
	tokens, err := s.Accounts.Tokens(ctx, c.owner())
	if err != nil {
		return manage.Page[manage.Token]{}, err
	}
	return paged(tokens, paging, func(token manage.Token) string { return token.Name })
}

func (s *Server) createToken(ctx context.Context, c *call, spec manage.TokenSpec) (issued manage.IssuedToken, err error) {
	c.Detail = spec.Name
	if spec.ExpiresAt, err = expiryFor(c.Who, spec.ExpiresAt); err != nil {
		return issued, err
	}
	if issued, err = s.Accounts.Issue(ctx, c.owner(), account.Order{TokenSpec: spec, CreatedBy: c.actor()}); err == nil {
		c.Detail = issued.Describe()
	}
	return issued, err
}

// expiryFor keeps a token from making one that outlives it. A person's rights do not end with their session.
func expiryFor(maker manage.Identity, asked time.Time) (time.Time, error) {
	switch {
	case maker.Kind == manage.KindPerson, maker.ExpiresAt.IsZero():
		return asked, nil
	case asked.IsZero():
		return maker.ExpiresAt, nil
	case asked.After(maker.ExpiresAt):
		return asked, manage.Errorf(http.StatusForbidden, manage.ReasonForbidden,
			"this token expires at %s, and cannot make one that lasts longer", maker.ExpiresAt.Format(time.RFC3339))
	}
	return asked, nil
}
