package accounts

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	sessionLife = 12 * time.Hour
	linkLife    = 24 * time.Hour
	// maxSessions is for each token, link and person. The oldest gives way.
	maxSessions = 50
)

// verify returns who holds a secret of any kind.
func (s *Store) verify(ctx context.Context, secret string) (who manage.Identity, err error) {
	var found bool
	kind := account.KindOf(secret)
	switch kind {
	case account.KindToken:
		who, found, err = s.holderOf(ctx, hashOf(secret))
	case account.KindSession, account.KindLink:
		who, found, err = s.visitorOf(ctx, hashOf(secret))
	}
	if err == nil && !found {
		return manage.Identity{}, kind.Refusal()
	}
	return who, err
}

func (s *Store) visitorOf(ctx context.Context, hash string) (who manage.Identity, found bool, err error) {
	var (
		holder  string
		expires int64
		grants  []manage.Grant
	)
	if err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		var grant manage.Grant
		err := rows.Scan(&holder, &who.Name, &expires, &grant.Tenant, &grant.UID, &grant.Role)
		if grant.Role != "" {
			grants = append(grants, grant)
		}
		return err
	}, `SELECT holder, name, expires, coalesce(tenant_name, ''), coalesce(tenant, ''), coalesce(role, '')
		FROM sessions LEFT JOIN session_grants ON session = hash WHERE hash = $1 AND expires > $2 ORDER BY 4`,
		hash, micros(s.now())); err != nil || holder == "" {
		return who, false, err
	}
	if len(grants) == 0 {
		// It began with a token, or else it has lost its grants and no token has this hash.
		return s.holderOf(ctx, holder)
	}
	who.Kind, who.ExpiresAt = manage.KindPerson, timeOf(expires)
	return granted(who, grants...), true, nil
}

func (s *Store) begin(ctx context.Context, visitor account.Visitor) (session account.Session, err error) {
	who, holder := visitor.Person, hashOf("person:"+visitor.Person.Name)
	if visitor.Secret != "" {
		if account.KindOf(visitor.Secret) == account.KindSession {
			return session, service.BadRequest("a session cannot prolong itself")
		}
		if who, err = s.verify(ctx, visitor.Secret); err != nil {
			return session, err
		}
		holder = hashOf(visitor.Secret)
	}
	grants, writer := slices.Clone(who.Grants), holder
	if slices.ContainsFunc(grants, func(grant manage.Grant) bool { return grant.UID == "" }) {
		return session, service.BadRequest("a grant needs its tenant's UID")
	}
	if who.Operator {
		grants = append(grants, manage.Grant{Role: manage.Operator})
	}
	if len(grants) == 0 {
		return session, service.BadRequest("a session needs a grant")
	}
	session.ExpiresAt = s.now().Add(sessionLife)
	if account.KindOf(visitor.Secret) == account.KindToken {
		grants, writer = nil, grants[0].UID
		if !who.ExpiresAt.IsZero() && who.ExpiresAt.Before(session.ExpiresAt) {
			session.ExpiresAt = who.ExpiresAt
		}
	}
	if err := s.pace("sign-ins", writer); err != nil {
		return session, err
	}
	session.Secret, err = s.open(ctx, account.KindSession, holder, who.Name, session.ExpiresAt, grants)
	return session, err
}

func (s *Store) link(ctx context.Context, owner account.Owner, asked manage.Role) (string, error) {
	role, err := roleFor(owner, asked)
	if err != nil {
		return "", err
	}
	if err := s.admitOwner(ctx, owner); err != nil {
		return "", err
	}
	grant := manage.Grant{Tenant: owner.Tenant, UID: owner.UID, Role: role}
	return s.open(ctx, account.KindLink, hashOf("links:"+owner.UID), "link", s.now().Add(linkLife), []manage.Grant{grant})
}

// open stores a session or a link, and returns its secret.
func (s *Store) open(ctx context.Context, kind account.Kind, holder, name string, expires time.Time, grants []manage.Grant) (string, error) {
	for _, grant := range grants {
		if err := s.enrol(ctx, account.Owner{Tenant: grant.Tenant, UID: grant.UID}); err != nil {
			return "", err
		}
	}
	secret, err := s.newSecret(ctx, kind)
	if err != nil {
		return "", err
	}
	hash := hashOf(secret)
	return secret, s.write(ctx, holder, func(tx *sql.Tx) error {
		if err := dropSessions(ctx, tx, `holder = $1 AND hash NOT IN (SELECT hash FROM sessions WHERE holder = $1 ORDER BY created DESC, hash LIMIT $2)`,
			holder, maxSessions-1); err != nil {
			return err
		}
		for _, grant := range grants {
			if _, err := tx.ExecContext(ctx, `INSERT INTO session_grants (session, tenant, tenant_name, role) VALUES ($1, $2, $3, $4)`,
				hash, grant.UID, grant.Tenant, string(grant.Role)); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO sessions (hash, holder, name, created, expires) VALUES ($1, $2, $3, $4, $5)`,
			hash, holder, storable(name, maxNameBytes), micros(s.now()), micros(expires))
		return err
	})
}

func (s *Store) end(ctx context.Context, secret string) error {
	return s.DB.Write(ctx, func(tx *sql.Tx) error { return dropSessions(ctx, tx, `hash = $1`, hashOf(secret)) })
}

// dropSessions deletes the sessions that meet a condition, and their grants.
func dropSessions(ctx context.Context, tx *sql.Tx, condition string, args ...any) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM session_grants WHERE session IN (SELECT hash FROM sessions WHERE `+condition+`)`, args...); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE `+condition, args...)
	return err
}
