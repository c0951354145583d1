package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"filippo.io/age"

	"lodge.dev/lodge/internal/protocol/usage"
)

// Source is a backup, and the part of it that is wanted.
type Source struct {
	File       io.ReadSeeker
	Identities []age.Identity
	// Tenant is the one that is restored. It is the operator's word, never the file's, that allows more.
	Tenant string
}

// OneTenantError refuses a tenant's backup for which no tenant was named.
type OneTenantError struct{ Tenant string }

func (e OneTenantError) Error() string {
	return fmt.Sprintf("this is the backup of tenant %.100q alone; name that tenant to restore it", e.Tenant)
}

// Verified is a [Source] that has been read to its end and found whole.
type Verified struct {
	Summary
	source  Source
	tenants []*savedTenant
	// archives has the id of each archive, by tenant.
	archives map[string]map[string]bool
	largest  int64
}

// Verify reads all of a backup, and writes nothing.
func Verify(ctx context.Context, source Source) (*Verified, error) {
	v := &Verified{source: source, Summary: Summary{Rows: map[string]int{}}, archives: map[string]map[string]bool{}}
	// An entry that makes no sense is most likely a damaged one, which only the digests at the end can tell.
	var refusal error
	manifest, err := source.scan(ctx, func(e entry, err error) error {
		if refusal == nil && err == nil {
			err = v.note(e)
		}
		if refusal == nil {
			refusal = err
		}
		return nil
	})
	switch v.Manifest = manifest; {
	case err != nil:
		return nil, err
	case source.Tenant == "" && manifest.Tenant != "":
		return nil, OneTenantError{manifest.Tenant}
	case manifest.Tenant != "" && manifest.Tenant != source.Tenant:
		return nil, fmt.Errorf("this is the backup of tenant %.100q, not of %q", manifest.Tenant, source.Tenant)
	case refusal != nil:
		return nil, refusal
	case source.Tenant != "" && len(v.tenants) == 0:
		return nil, fmt.Errorf("the backup has no tenant %q", source.Tenant)
	}
	return v, nil
}

func (v *Verified) note(e entry) error {
	v.count(e)
	switch known := v.archives[e.tenant] != nil; {
	case e.member != nil && known:
		return fmt.Errorf("the backup has tenant %q twice", e.tenant)
	case e.member != nil:
		v.tenants, v.archives[e.tenant] = append(v.tenants, e.member), map[string]bool{}
	case e.tenant != "" && !known:
		return fmt.Errorf("the backup has parts of tenant %q, but not its Namespace", e.tenant)
	case e.archive != nil:
		v.archives[e.tenant][e.archive.id], v.largest = true, max(v.largest, e.archive.size)
	}
	return nil
}

// scan hands each entry that is wanted to visit, or else why it is refused. Every pass goes
// through here, so a file that is changed between two passes gets no further than the first would let it.
func (s Source) scan(ctx context.Context, visit func(entry, error) error) (Manifest, error) {
	if _, err := s.File.Seek(0, io.SeekStart); err != nil {
		return Manifest{}, fmt.Errorf("read the backup: %w", err)
	}
	var own usage.Function
	return read(s.File, s.Identities, func(manifest Manifest, name string, size int64, body io.Reader) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		e, err := decode(name, size, body)
		if err == nil && s.Tenant != "" {
			if e.member != nil && e.tenant == s.Tenant {
				own = usage.Function{Tenant: s.Tenant, TenantUID: e.member.Namespace.UID}
			}
			wanted, foreign := e.tenant == s.Tenant, e.tenant != s.Tenant
			if e.record != nil {
				all := len(e.record.Rows)
				e.record.Rows = slices.DeleteFunc(e.record.Rows, func(row usage.Row) bool {
					return own.Tenant == "" || row.Tenant != own.Tenant || row.TenantUID != own.TenantUID
				})
				wanted, foreign = len(e.record.Rows) > 0, len(e.record.Rows) < all
			}
			if foreign && manifest.Tenant != "" {
				err = errors.New("it is not this tenant's")
			} else if !wanted {
				return nil
			}
		}
		if err != nil {
			err = fmt.Errorf("the backup's entry %.300q is refused: %w", name, err)
		}
		return visit(e, err)
	})
}

// each is one pass of a restore.
func (v *Verified) each(ctx context.Context, visit func(entry) error) error {
	_, err := v.source.scan(ctx, func(e entry, err error) error {
		if err == nil && e.tenant != "" && v.archives[e.tenant] == nil {
			err = errors.New("the file has changed since it was verified")
		}
		if err != nil {
			return err
		}
		return visit(e)
	})
	return err
}
