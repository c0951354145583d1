// Package queue stores asynchronous calls, and delivers each at least once through a router.
//
// The database is the only truth. A replica keeps in memory just which
// functions have calls and when those are due, and holds a call that it
// delivers by a lease, so any replica may be killed at any time.
//
// A transaction that changes the sums of a tenant's calls first locks that
// tenant's account. That makes the plan's bounds and dedup keys exact.
package queue

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

// Config is what a [Queue] needs beyond its [service.Env].
type Config struct {
	Sender *delivery.Sender
	// Publish stores an event for a topic destination in the transaction that ends its call.
	// A *problem.Problem is a refusal, and leaves the transaction usable.
	Publish func(context.Context, *sql.Tx, membership.Tenant, delivery.Event) error
	// Published is called after such a transaction has been committed.
	Published func(membership.Tenant)
	// OtherQueues serves the dead-letter routes for any queue but that of calls.
	OtherQueues service.Handler
}

// pace holds the times that tests shorten.
type pace struct {
	// beat is how often leases are renewed, and lapsed ones looked for.
	beat  time.Duration
	lease time.Duration
	// grace is how long a stopping replica lets deliveries finish.
	grace time.Duration
	// patience bounds every transaction and query.
	patience time.Duration
}

// Queue is one replica's part in asynchronous calls.
type Queue struct {
	env     service.Env
	config  Config
	pace    pace
	lobby   lobby
	scans   turnstile
	inbox   *inbox
	metrics *metrics
}

// New returns a Queue that accepts calls once the database is usable, and delivers them while it is run.
func New(env service.Env, config Config) (*Queue, error) {
	q := &Queue{
		env:    env,
		config: config,
		pace:   pace{beat: time.Second, lease: 10 * time.Second, grace: 5 * time.Second, patience: 5 * time.Second},
		inbox:  newInbox(),
	}
	q.metrics = newMetrics(q)
	if err := env.Metrics.Register(q.metrics); err != nil {
		return nil, err
	}
	return q, env.OnChange(q.inbox.tenantChanged)
}

// Run delivers calls and deletes old ones until ctx ends. It then hands back the calls that it holds.
func (q *Queue) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { q.keepExpiring(ctx) })
	newDispatcher(q).run(ctx)
	tasks.Wait()
}
