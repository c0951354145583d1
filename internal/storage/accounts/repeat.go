package accounts

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strconv"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/storage/service"
)

// claimAge is how long an idempotency key is kept from other requests.
const claimAge = 30 * 24 * time.Hour

// claim is one statement, so that of two requests with one key, on any replicas, only one passes.
func (s *Store) claim(ctx context.Context, claim account.Claim) error {
	if claim.Key == "" || claim.Request == "" {
		return service.BadRequest("a claim needs a key and a request")
	}
	taken, err := s.DB.Exec(ctx, `INSERT INTO claims (id, request, created) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET created = excluded.created WHERE claims.request = excluded.request`,
		storable(claim.Key, maxNameBytes), storable(claim.Request, maxNameBytes), micros(s.now()))
	if err == nil && taken == 0 {
		return problem.New(http.StatusConflict, manage.ReasonConflict, "this Idempotency-Key has been used with another body; give each sign-up its own")
	}
	return err
}

// seeded returns the secret of an order that has a seed. The database alone does not give it, since that
// lacks the key. And a token that is made again after it was revoked has another, since its time differs.
func (s *Store) seeded(stamp account.Stamp, owner account.Owner, order account.Order, created int64) string {
	return stamp.SecretFrom(account.KindToken, s.Key.Derive("token", owner.UID, order.Name, strconv.FormatInt(created, 10), order.Seed))
}

// repeated returns the token that an order with a seed has made before, if that is still there.
func (s *Store) repeated(ctx context.Context, tx *sql.Tx, stamp account.Stamp, owner account.Owner, order account.Order) (issued manage.IssuedToken, found bool, err error) {
	if order.Seed == "" {
		return issued, false, nil
	}
	var (
		hash             string
		created, expires int64
	)
	err = tx.QueryRowContext(ctx, `SELECT hash, role, created, created_by, expires FROM tokens WHERE tenant = $1 AND name = $2`, owner.UID, order.Name).
		Scan(&hash, &issued.Role, &created, &issued.CreatedBy, &expires)
	if errors.Is(err, sql.ErrNoRows) {
		return issued, false, nil
	}
	issued.Name, issued.CreatedAt, issued.ExpiresAt = order.Name, timeOf(created), timeOf(expires)
	issued.Secret = s.seeded(stamp, owner, order, created)
	live := expires == 0 || expires > micros(s.now())
	return issued, err == nil && live && hashOf(issued.Secret) == hash, err
}
