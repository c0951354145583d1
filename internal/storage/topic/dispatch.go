package topic

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/sleep"
)

const (
	// A replica runs up to tenantTurns of one tenant. Beyond sharedTurns in all, it
	// starts one only for a tenant that has none, so slow functions hold up no other tenant.
	tenantTurns = 32
	sharedTurns = 256
	maxTurns    = 2048
)

// turn is a replica's time with one subscription.
type turn struct {
	tenant  types.UID
	trigger string
}

// turns are those that run in this replica. The zero value has none.
type turns struct {
	mu       sync.Mutex
	leases   map[turn]string
	byTenant map[types.UID]int
}

// start returns the turn's lease, unless it runs already or must wait.
func (ts *turns) start(t turn) (lease string, ok bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if _, running := ts.leases[t]; running || !mayStart(ts.byTenant[t.tenant], len(ts.leases)) {
		return "", false
	}
	if ts.leases == nil {
		ts.leases, ts.byTenant = map[turn]string{}, map[types.UID]int{}
	}
	ts.leases[t] = rand.Text()
	ts.byTenant[t.tenant]++
	return ts.leases[t], true
}

func mayStart(own, all int) bool {
	if own == 0 {
		return all < maxTurns
	}
	return own < tenantTurns && all < sharedTurns
}

func (ts *turns) end(t turn) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.leases, t)
	if ts.byTenant[t.tenant]--; ts.byTenant[t.tenant] == 0 {
		delete(ts.byTenant, t.tenant)
	}
}

func (ts *turns) held() (leases []any) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, lease := range ts.leases {
		leases = append(leases, lease)
	}
	return leases
}

func (s *Service) wakeDispatcher() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// dispatch starts a turn for each subscription that is due, until ctx ends and the turns have too.
func (s *Service) dispatch(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for failing := false; ctx.Err() == nil; {
		due, err := s.dueTurns(ctx)
		if !failing {
			s.warn(ctx, "look for events to deliver", err)
		}
		failing = err != nil
		for _, t := range due {
			if lease, ok := s.turns.start(t); ok {
				running.Go(func() { s.runTurn(ctx, t, lease) })
			}
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(s.pace.look):
		}
	}
}

// dueTurns lists each tenant's first before any tenant's second. It reads only subscriptions that have work.
func (s *Service) dueTurns(ctx context.Context) (due []turn, err error) {
	err = s.env.DB.Each(ctx, func(rows *sql.Rows) error {
		var t turn
		err := rows.Scan(&t.tenant, &t.trigger)
		due = append(due, t)
		return err
	}, `SELECT tenant, uid FROM (
			SELECT tenant, uid, due, row_number() OVER (PARTITION BY tenant ORDER BY due) AS place FROM topic_subscriptions WHERE due <= $1
		) AS waiting WHERE place <= $2 ORDER BY place, due LIMIT $3`, time.Now().UnixMilli(), tenantTurns, 2*maxTurns)
	return due, err
}

func (s *Service) runTurn(ctx context.Context, t turn, lease string) {
	s.metrics.turns.Inc()
	pause, err := s.takeTurn(ctx, t, lease)
	s.metrics.turns.Dec()
	if err != nil {
		s.warn(ctx, "deliver a topic's event", fmt.Errorf("trigger %s: %w", t.trigger, err))
		sleep.For(ctx, s.pace.look) // or the next wake would try again at once
	}
	s.turns.end(t)
	s.wakeDispatcher()
	if pause > 0 {
		time.AfterFunc(pause, s.wakeDispatcher)
	}
}

// renew extends all of this replica's leases. It passes a row that is being written, and so cannot deadlock.
func (s *Service) renew(ctx context.Context, now time.Time) error {
	leases := s.turns.held()
	if len(leases) == 0 {
		return nil
	}
	marks := make([]string, len(leases))
	for i := range marks {
		marks[i] = fmt.Sprintf("$%d", i+2)
	}
	_, err := s.env.DB.Exec(ctx, `UPDATE topic_subscriptions SET due = $1 WHERE lease IN (SELECT lease FROM topic_subscriptions WHERE lease IN (`+
		strings.Join(marks, ", ")+`)`+s.env.DB.OnPostgres("FOR UPDATE SKIP LOCKED")+`)`, append([]any{now.Add(s.pace.lease).UnixMilli()}, leases...)...)
	return err
}
