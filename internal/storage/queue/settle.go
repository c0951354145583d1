package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
)

const (
	maxSettlements = 32
	// maxBatchBytes ends any batch, so that its transaction stays short.
	maxBatchBytes = 2 << 20
)

// settleBatch is how many of the landed calls go into the next transaction.
func settleBatch(landed []*flight) int {
	if landed[0].failures > 0 {
		return 1
	}
	var batch sum
	for _, f := range landed {
		batch.add(f.size + f.outcome.resultBytes())
		if batch.calls == maxSettlements || batch.bytes >= maxBatchBytes {
			break
		}
	}
	return int(batch.calls)
}

func (o outcome) resultBytes() int64 {
	if o.result == nil {
		return 0
	}
	return int64(len(o.result.Body))
}

// settlement is one transaction of outcomes, with what follows once it is committed.
type settlement struct {
	*Queue
	tx      *sql.Tx
	now     time.Time
	notices []notice
	after   []func()
}

// settle stores outcomes, but for those of calls that are no longer this replica's. It returns the calls that it has queued.
func (q *Queue) settle(ctx context.Context, batch []*flight) ([]notice, error) {
	names, owners := map[types.UID]string{}, map[types.UID]membership.Tenant{}
	for _, f := range batch {
		names[f.tenant], owners[f.tenant] = f.owner.Name, f.owner
	}
	// Topics lock rows of their own, also in the order of tenants.
	batch = slices.SortedStableFunc(slices.Values(batch), func(a, b *flight) int { return cmp.Compare(a.tenant, b.tenant) })
	s := &settlement{Queue: q, now: time.Now()}
	err := q.transact(ctx, names, func(ctx context.Context, tx *sql.Tx, held accounts) error {
		s.tx = tx
		for _, f := range batch {
			if err := s.store(ctx, f, held[f.tenant]); err != nil {
				return err
			}
		}
		for uid, a := range held {
			if err := q.trim(ctx, tx, owners[uid], a); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, do := range s.after {
		do()
	}
	return s.notices, nil
}

func (s *settlement) store(ctx context.Context, f *flight, a *account) error {
	o := f.outcome
	if f.function == handOvers && o.state != delivery.Queued {
		return s.endHandOver(ctx, f, a)
	}
	size, err := s.update(ctx, f)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case o.state == delivery.Queued:
		a.open.bytes += size - f.size
		s.notices = append(s.notices, notice{f.lane, f.owner.Name, o.due})
		return nil
	}
	a.open.remove(f.size)
	a.of(o.state).add(size)
	s.after = append(s.after, s.metrics.ended.WithLabelValues(string(o.state)).Inc)
	return s.tellDestination(ctx, f, a)
}

// update returns the call's new size. An outcome without a result or a message leaves the last one.
func (s *settlement) update(ctx context.Context, f *flight) (size int64, err error) {
	o, p := f.outcome, s.params()
	set := `claim = '', state = ` + p.Add(string(o.state)) + `, attempts = ` + p.Add(o.attempts) + `, cuts = ` + p.Add(o.cuts) + `, reason = ` + p.Add(o.reason)
	if o.message != "" || o.state == delivery.Succeeded {
		set += `, message = ` + p.Add(storable(o.message))
	}
	if o.state == delivery.Queued {
		set += `, due = ` + p.Add(o.due.UnixMicro())
	} else {
		set += ending(p, o.state, f.Once, s.now)
	}
	if r := o.result; r != nil {
		body, truncated := r.Body, r.Truncated
		if o.state == delivery.Queued && len(body) > maxInterimBytes {
			body, truncated = body[:maxInterimBytes], true
		}
		set += `, status = ` + p.Add(r.StatusCode) + `, content_type = ` + p.Add(storable(r.ContentType)) +
			`, truncated = ` + p.Add(truncated) + `, result = ` + p.Add(body) + `, size = ` + p.Add(len(f.encoded)+len(f.body)+len(body))
	}
	err = s.tx.QueryRowContext(ctx, `UPDATE calls SET `+set+` WHERE `+f.held(p)+` RETURNING size`, p.Values...).Scan(&size)
	return size, err
}

// maxInterimBytes is how much is kept of the answer to an attempt that is not the last. No bound can refuse it.
const maxInterimBytes = 1 << 10

// ending returns the assignments that every end of a call has.
func ending(p *database.Params, state delivery.State, once bool, now time.Time) string {
	set := `, ended = ` + p.Add(now.UnixMicro()) + `, due = ` + p.Add(now.Add(lifeOf(state)).UnixMicro())
	if !once {
		set += `, dedup = NULL`
	}
	return set
}

// held is the condition that the call is still this flight's.
func (f *flight) held(p *database.Params) string {
	return `tenant = ` + p.Add(string(f.tenant)) + ` AND id = ` + p.Add(f.id) + ` AND claim = ` + p.Add(f.claim)
}
