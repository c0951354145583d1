package records

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/service"
)

// Names returns those of the records from the day of since onwards.
func (s *Store) Names(ctx context.Context, since time.Time) ([]string, error) {
	days, err := s.days(ctx, since.UTC(), time.Now().Add(oneDay))
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, day := range days {
		objects, err := s.list(ctx, day)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			names = append(names, o.name)
		}
	}
	return names, nil
}

// Export returns an owner's rows of a record. A record that has been removed since it was listed has none.
func (s *Store) Export(ctx context.Context, owner transfer.Owner, name string) (usage.Record, error) {
	if _, ok := objectNamed(name); !ok || !fs.ValidPath(name) {
		return usage.Record{}, service.BadRequest("%.200q is no usage record's name", name)
	}
	found, err := s.get(ctx, s.config.Folder+name)
	if bucket.IsNotFound(err) {
		err = nil
	}
	own := selection{tenant: owner.Tenant, uid: string(owner.UID)}
	found.Rows = slices.DeleteFunc(found.Rows, func(row usage.Row) bool {
		return !own.has(row)
	})
	return found.Record, err
}

// Import merges a record into the one of the same hour and source. That is what keeps it from counting
// twice, whether it comes again, from another backup, or into the bucket that it was taken from.
func (s *Store) Import(ctx context.Context, owner transfer.Owner, given transfer.Usage) error {
	name, err := nameOf(given.Record)
	if err != nil {
		return err
	}
	for _, row := range given.Record.Rows {
		if shrinks(row) {
			return service.BadRequest("the usage of %.100q has a negative count", row.Tenant)
		}
		foreign := row.Tenant != owner.Tenant || moved(row, given.Moves).TenantUID != owner.UID
		if owner.Tenant != "" && foreign {
			return service.BadRequest("the record has usage that is not that of tenant %q", owner.Tenant)
		}
	}
	// Without a sequence, the record gives way to any from a source that still runs.
	blank := usage.Record{Version: usage.FormatVersion, Hour: given.Record.Hour, Source: given.Record.Source}
	return s.amend(ctx, name, blank, func(rows []usage.Row) []usage.Row { return merge(rows, given.Record.Rows, given.Moves) })
}

// Rekey gives tenants' new UIDs to their rows in the records from a time onwards.
func (s *Store) Rekey(ctx context.Context, rekeying transfer.Rekeying) error {
	names, err := s.Names(ctx, rekeying.Since)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := s.amend(ctx, name, usage.Record{}, func(rows []usage.Row) []usage.Row { return merge(rows, nil, rekeying.Moves) }); err != nil {
			return err
		}
	}
	return nil
}

func moved(row usage.Row, moves map[string]transfer.Move) usage.Row {
	if move, ok := moves[row.Tenant]; ok && move.From == row.TenantUID {
		row.TenantUID = move.To
	}
	return row
}

// merge returns the rows of a record that is stored, after those of a copy of it have been added.
func merge(stored, copied []usage.Row, moves map[string]transfer.Move) []usage.Row {
	// Within a record, a row that differs only in its UID is the same usage as an earlier restore left it.
	anonymous := func(row usage.Row) usage.Row { row.TenantUID = ""; return row }
	rows, byKey, byContent := make([]usage.Row, len(stored)), map[usage.Key]int{}, map[usage.Row]int{}
	for i, row := range stored {
		rows[i] = moved(row, moves)
		byKey[rows[i].Key()], byContent[anonymous(row)] = i, i
	}
	for _, row := range copied {
		row = moved(row, moves)
		if i, found := byKey[row.Key()]; found {
			// Counts only grow, so the larger is the later.
			theirs := countFields(&row.Counts)
			for field, count := range countFields(&rows[i].Counts) {
				*count = max(*count, *theirs[field])
			}
		} else if i, found := byContent[anonymous(row)]; !found {
			rows = append(rows, row)
		} else if moves[row.Tenant].To == row.TenantUID {
			rows[i] = row
		}
	}
	return rows
}

// amend changes the rows of a record, or of blank if there is none, and keeps its sequence.
func (s *Store) amend(ctx context.Context, name string, blank usage.Record, change func([]usage.Row) []usage.Row) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.backlog.add(name)
	key := s.config.Folder + name
	for attempt := 1; ; attempt++ {
		found, err := s.get(ctx, key)
		if bucket.IsNotFound(err) {
			found.Record = blank
		} else if err != nil {
			return err
		}
		rows := change(found.Rows)
		if slices.Equal(rows, found.Rows) {
			return nil
		}
		found.Rows = rows
		packed, err := pack(found.Record)
		if err != nil {
			return err
		}
		if s.config.Shared {
			err = s.config.Bucket.Replace(ctx, key, found.version, packed.Bytes())
		} else {
			err = s.config.Bucket.Put(ctx, key, packed)
		}
		if err == nil {
			return nil
		} else if !errors.Is(err, bucket.ErrChanged) || attempt == replaceAttempts {
			return fmt.Errorf("store usage record: %w", err)
		}
	}
}
