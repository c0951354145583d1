package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"time"

	"lodge.dev/lodge/internal/storage/database"
)

// contested is how long a lane rests when another replica is just claiming what it has.
const contested = 20 * time.Millisecond

// haul is what a lane has yielded, and when its next call is due, if it has one.
type haul struct {
	calls []*call
	next  time.Time
}

// claim leases up to the granted number of each lane's due calls. Their claim is new each
// time, so that if the commit's answer is lost nobody renews it.
func (q *Queue) claim(ctx context.Context, grants map[lane]int, now time.Time) (map[lane]haul, error) {
	hauls, claim := map[lane]haul{}, rand.Text()
	return hauls, q.write(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
		for l, count := range grants {
			if hauls[l], err = q.claimLane(ctx, tx, l, count, claim, now); err != nil {
				return err
			}
		}
		return nil
	})
}

func (q *Queue) claimStatement() string {
	const due = `FROM calls WHERE state = 'queued' AND tenant = $3 AND function = $4 AND due <= $5 ORDER BY due LIMIT $6`
	// By their addresses, since no statistics can mislead a planner about those.
	rows := `rowid IN (SELECT rowid ` + due + `)`
	if q.env.DB.Dialect == database.Postgres {
		rows = `ctid = ANY (ARRAY (SELECT ctid ` + due + ` FOR UPDATE SKIP LOCKED))`
	}
	return `UPDATE calls SET state = 'running', claim = $1, lease = $2 WHERE ` + rows + `
		RETURNING id, version, request_id, accepted, first_due, due, attempts, cuts, size, terms, body`
}

const nextDue = `SELECT due FROM calls WHERE state = 'queued' AND tenant = $1 AND function = $2 ORDER BY due LIMIT 1`

func (q *Queue) claimLane(ctx context.Context, tx *sql.Tx, l lane, count int, claim string, now time.Time) (h haul, err error) {
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		c := &call{lane: l, claim: claim}
		var accepted, firstDue, due int64
		if err := rows.Scan(&c.id, &c.version, &c.requestID, &accepted, &firstDue, &due, &c.attempts, &c.cuts, &c.size, &c.encoded, &c.body); err != nil {
			return err
		}
		c.accepted, c.firstDue, c.due = timeOf(accepted), timeOf(firstDue), timeOf(due)
		c.undecodable = json.Unmarshal(c.encoded, &c.terms)
		h.calls = append(h.calls, c)
		return nil
	}, q.claimStatement(), claim, now.Add(q.pace.lease).UnixMicro(), string(l.tenant), l.function, now.UnixMicro(), count)
	if err == nil {
		err = excuse(ctx, tx, l.tenant, h.calls, now)
	}
	if err != nil || len(h.calls) == count {
		h.next = now
		return h, err
	}
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		var due int64
		err := rows.Scan(&due)
		if h.next = timeOf(due); !h.next.After(now) {
			h.next = now.Add(contested)
		}
		return err
	}, nextDue, string(l.tenant), l.function)
	return h, err
}

// lease names one delivery of a call.
type lease struct{ id, claim string }

// renew returns the leases of these claims that still hold.
func (q *Queue) renew(ctx context.Context, claims []any, now time.Time) (map[lease]bool, error) {
	held, p := map[lease]bool{}, q.params()
	statement := `UPDATE calls SET lease = ` + p.Add(now.Add(q.pace.lease).UnixMicro()) +
		` WHERE state = 'running' AND claim IN (` + p.Add(claims...) + `) RETURNING id, claim`
	return held, q.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		return database.Each(ctx, tx, func(rows *sql.Rows) error {
			var l lease
			err := rows.Scan(&l.id, &l.claim)
			held[l] = true
			return err
		}, statement, p.Values...)
	})
}

const lapsed = `FROM calls WHERE state = 'running' AND lease < $1`

// reclaim queues some of the calls whose leases have lapsed, and returns how many.
func (q *Queue) reclaim(ctx context.Context, now time.Time) (count int64, err error) {
	found := false
	err = q.read(ctx, func(*sql.Rows) error {
		found = true
		return nil
	}, `SELECT 1 `+lapsed+` LIMIT 1`, now.UnixMicro())
	if err != nil || !found {
		return 0, err
	}
	err = q.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `UPDATE calls SET state = 'queued', claim = '', cuts = cuts + 1,
			attempts = attempts + CASE WHEN cuts >= $2 THEN 1 ELSE 0 END, message = 'storage was lost during the delivery'
			WHERE state = 'running' AND (tenant, id) IN (SELECT tenant, id `+lapsed+` LIMIT $3`+q.env.DB.OnPostgres("FOR UPDATE SKIP LOCKED")+`)`,
			now.UnixMicro(), freeCuts, maxInFlight)
		if err != nil {
			return err
		}
		count, err = result.RowsAffected()
		return err
	})
	return count, err
}

const countRunning = `SELECT tenant, function, count(*) FROM calls WHERE state = 'running' GROUP BY tenant, function`

// running counts the deliveries of all replicas.
func (q *Queue) running(ctx context.Context) (map[lane]int, error) {
	counts := map[lane]int{}
	return counts, q.read(ctx, func(rows *sql.Rows) error {
		var l lane
		var count int
		err := rows.Scan(&l.tenant, &l.function, &count)
		counts[l] = count
		return err
	}, countRunning)
}

// surveyQuery hops through the index from one lane to the next, so it costs nothing for an idle tenant, and no more for a long lane than a short.
func (q *Queue) surveyQuery() string {
	first := func(columns, condition string) string {
		return `(SELECT ` + columns + ` FROM calls WHERE state = 'queued' AND ` + condition + ` ORDER BY tenant, function, due LIMIT 1)`
	}
	const head = `tenant, function, due`
	// SQLite would read a whole lane to compare rows.
	hop := `calls c WHERE c.rowid = coalesce(` + first("rowid", `tenant = h.tenant AND function > h.function`) + `, ` + first("rowid", `tenant > h.tenant`) + `)`
	if q.env.DB.Dialect == database.Postgres {
		hop = `LATERAL ` + first(head, `(tenant, function, due) > (h.tenant, h.function, 9223372036854775807)`) + ` c`
	}
	return `WITH RECURSIVE heads (tenant, function, due) AS (
			SELECT * FROM ` + first(head, "TRUE") + ` f
			UNION ALL SELECT c.tenant, c.function, c.due FROM heads h CROSS JOIN ` + hop + `)
		SELECT tenant, function, due, coalesce((SELECT namespace FROM call_accounts a WHERE a.tenant = heads.tenant), '') FROM heads`
}

// survey returns the first queued call of every lane.
func (q *Queue) survey(ctx context.Context) (heads []notice, err error) {
	err = q.read(ctx, func(rows *sql.Rows) error {
		var n notice
		var due int64
		err := rows.Scan(&n.tenant, &n.function, &due, &n.namespace)
		n.due = timeOf(due)
		heads = append(heads, n)
		return err
	}, q.surveyQuery())
	return heads, err
}
