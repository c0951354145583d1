package accounts

import (
	"context"
	"database/sql"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// maxTokens is for each tenant, and for the operator.
	maxTokens = 100
	// keepExpired is how long a token stays listed, so that people can see why it stopped working.
	keepExpired = 30 * 24 * time.Hour
	// useInterval is how exact a token's last use is.
	useInterval = 5 * time.Minute
	useTimeout  = time.Second

	maxNameBytes = 256
	// lastYear keeps a time within what JSON can say, in any zone.
	lastYear = 9000
)

// roleFor returns the role of an owner's new credential, given the one that was asked for.
func roleFor(owner account.Owner, asked manage.Role) (manage.Role, error) {
	switch operator := owner.UID == ""; {
	case operator && asked == "", operator && asked == manage.Operator:
		return manage.Operator, nil
	case operator:
		return "", invalid("a token that belongs to no tenant has the role operator, not %q", asked)
	case asked == "":
		return manage.Deploy, nil
	case asked == manage.View, asked == manage.Deploy:
		return asked, nil
	}
	return "", invalid("a tenant's token has the role deploy or view, not %q", asked)
}

func isName(name string) bool { return validation.IsDNS1123Label(name) == nil }

// admitOwner enrols an owner that is to get a credential. It does not depend on the cache, since a tenant may be a moment old.
func (s *Store) admitOwner(ctx context.Context, owner account.Owner) error {
	if owner.UID == "" {
		return nil
	}
	switch exists, err := s.Roster.Exists(ctx, owner.Tenant, types.UID(owner.UID)); {
	case err != nil:
		return err
	case !exists:
		return problem.New(http.StatusNotFound, manage.ReasonNotFound, "tenant %q has been deleted", owner.Tenant)
	}
	return s.enrol(ctx, owner)
}

func (s *Store) issue(ctx context.Context, owner account.Owner, order account.Order) (issued manage.IssuedToken, err error) {
	now := s.now()
	role, err := roleFor(owner, order.Role)
	switch expiring := !order.ExpiresAt.IsZero(); {
	case err != nil:
		return issued, err
	case !isName(order.Name):
		return issued, invalid("a token's name has at most 63 lower-case letters, digits and hyphens, and no hyphen at either end")
	case expiring && !order.ExpiresAt.After(now):
		return issued, invalid("the token would have expired already, at %s", order.ExpiresAt.UTC().Format(time.RFC3339))
	case order.ExpiresAt.Year() > lastYear:
		return issued, invalid("the expiry is after the year %d; give none for a token that lasts", lastYear)
	}
	if err := s.admitOwner(ctx, owner); err != nil {
		return issued, err
	}
	stamp, err := s.stamp(ctx)
	if err != nil {
		return issued, err
	}
	secret := stamp.NewSecret(account.KindToken)
	if order.Seed != "" {
		secret = s.seeded(stamp, owner, order, micros(now))
	}
	token := manage.Token{
		Name: order.Name, Role: role, CreatedAt: timeOf(micros(now)),
		CreatedBy: storable(order.CreatedBy, maxNameBytes), ExpiresAt: timeOf(micros(order.ExpiresAt)),
	}
	err = s.write(ctx, owner.UID, func(tx *sql.Tx) error {
		if earlier, found, err := s.repeated(ctx, tx, stamp, owner, order); found || err != nil {
			token, secret = earlier.Token, earlier.Secret
			return err
		}
		if err := makeRoom(ctx, tx, owner.UID, order, now); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO tokens (hash, tenant, tenant_name, name, role, created, created_by, expires)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			hashOf(secret), owner.UID, owner.Tenant, token.Name, string(role), micros(now), token.CreatedBy, micros(token.ExpiresAt))
		return err
	})
	return manage.IssuedToken{Token: token, Secret: secret}, err
}

// makeRoom frees the order's name and a place for it, or says why it cannot. Expired tokens give way.
func makeRoom(ctx context.Context, tx *sql.Tx, tenant string, order account.Order, now time.Time) error {
	const expired = `tenant = $1 AND expires > 0 AND expires <= $2`
	if order.Replace {
		if err := dropTokens(ctx, tx, `tenant = $1 AND name = $2`, tenant, order.Name); err != nil {
			return err
		}
	}
	var all, live, namesakes int
	if err := tx.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE expires = 0 OR expires > $2),
		count(*) FILTER (WHERE (expires = 0 OR expires > $2) AND name = $3) FROM tokens WHERE tenant = $1`,
		tenant, micros(now), order.Name).Scan(&all, &live, &namesakes); err != nil {
		return err
	}
	switch {
	case namesakes > 0:
		return problem.New(http.StatusConflict, manage.ReasonConflict, "there is a token %q already; revoke it, or choose another name", order.Name)
	case live >= maxTokens:
		return problem.New(http.StatusConflict, manage.ReasonConflict, "there are %d tokens already, which is the most; revoke one", live)
	case all >= maxTokens:
		return dropTokens(ctx, tx, expired, tenant, micros(now))
	}
	return dropTokens(ctx, tx, expired+` AND name = $3`, tenant, micros(now), order.Name)
}

func (s *Store) tokens(ctx context.Context, owner account.Owner) ([]manage.Token, error) {
	tokens := []manage.Token{}
	err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		var (
			token                  manage.Token
			created, expires, used int64
		)
		err := rows.Scan(&token.Name, &token.Role, &token.CreatedBy, &created, &expires, &used)
		token.CreatedAt, token.ExpiresAt, token.LastUsedAt = timeOf(created), timeOf(expires), timeOf(used)
		tokens = append(tokens, token)
		return err
	}, `SELECT name, role, created_by, created, expires, last_used FROM tokens WHERE tenant = $1 ORDER BY name`, owner.UID)
	return tokens, err
}

func (s *Store) revoke(ctx context.Context, owner account.Owner, name string) error {
	missing := problem.New(http.StatusNotFound, manage.ReasonNotFound, "there is no token %.100q", name)
	if !isName(name) {
		return missing
	}
	return s.write(ctx, owner.UID, func(tx *sql.Tx) error {
		const named = `tenant = $1 AND name = $2`
		var found int
		if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM tokens WHERE `+named, owner.UID, name).Scan(&found); err != nil {
			return err
		}
		if found == 0 {
			return missing
		}
		return dropTokens(ctx, tx, named, owner.UID, name)
	})
}

// revokeAll leaves a person's session with its grants in other tenants.
func revokeAll(ctx context.Context, tx *sql.Tx, tenant string) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM session_grants WHERE tenant = $1`, tenant); err != nil {
		return err
	}
	return dropTokens(ctx, tx, `tenant = $1`, tenant)
}

// dropTokens deletes the tokens that meet a condition, and their sessions.
func dropTokens(ctx context.Context, tx *sql.Tx, condition string, args ...any) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE holder IN (SELECT hash FROM tokens WHERE `+condition+`)`, args...); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM tokens WHERE `+condition, args...)
	return err
}

// holderOf returns who holds the token that has this hash, if there is one, and notes its use.
func (s *Store) holderOf(ctx context.Context, hash string) (who manage.Identity, found bool, err error) {
	var (
		grant         manage.Grant
		expires, used int64
	)
	if err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(&who.Name, &grant.Tenant, &grant.UID, &grant.Role, &expires, &used)
	}, `SELECT name, tenant_name, tenant, role, expires, last_used FROM tokens WHERE hash = $1`, hash); err != nil || !found {
		return who, false, err
	}
	now := s.now()
	if expires != 0 && expires <= micros(now) {
		return manage.Identity{}, true, problem.New(http.StatusUnauthorized, manage.ReasonUnauthenticated,
			"the token expired at %s", timeOf(expires).Format(time.RFC3339))
	}
	if now.Sub(timeOf(used)) >= useInterval {
		// A database that is too busy or too full to note it does not keep the caller out.
		ctx, cancel := context.WithTimeout(ctx, useTimeout)
		defer cancel()
		if _, err := s.DB.Exec(ctx, `UPDATE tokens SET last_used = $2 WHERE hash = $1`, hash, micros(now)); err != nil {
			s.Log.DebugContext(ctx, "a token's use is not noted", "error", err)
		}
	}
	who.Kind, who.ExpiresAt = manage.KindToken, timeOf(expires)
	return granted(who, grant), true, nil
}

// granted gives an identity its grants, of which one in no tenant is the operator's.
func granted(who manage.Identity, grants ...manage.Grant) manage.Identity {
	who.Grants = []manage.Grant{}
	for _, grant := range grants {
		if grant.UID == "" {
			who.Operator = true
		} else {
			who.Grants = append(who.Grants, grant)
		}
	}
	return who
}
