// Package history keeps tenants' logs after their pods have gone, and serves them.
//
// Lines are stored in compressed blocks. Each tenant's lines are numbered in the
// order of their commits, on every replica alike, so one number says how far a
// reader has come. Logs give way to all else that storage keeps.
package history

import (
	"cmp"
	"context"
	"database/sql"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/service"
)

// DefaultBytes is the room for all tenants' logs together.
const DefaultBytes = 1 << 30

// Config configures a [Store].
type Config struct {
	// Bytes is DefaultBytes if zero.
	Bytes int64
	// Space measures the volume that the database is on. It is nil for PostgreSQL.
	Space func() (Space, error)
	// Exporter also gets every line, if it is not nil.
	Exporter *Exporter
}

// Store is the part of storage that has the logs.
type Store struct {
	service.Env
	Config
	now     func() time.Time
	codec   *codec
	metrics *metrics
	readers *readers
	relay   *relay

	// spare is how many more bytes the volume has for logs, and untilPrune how many may come before the next pruning.
	spare, untilPrune atomic.Int64
	pruneSoon         chan struct{}
	// stopped ends the followers' streams, which would hold up a shutdown.
	stopped chan struct{}
}

// New returns a Store that takes and serves lines. It deletes none until it is run.
func New(env service.Env, config Config) (*Store, error) {
	config.Bytes = cmp.Or(config.Bytes, DefaultBytes)
	codec, err := newCodec()
	if err != nil {
		return nil, err
	}
	s := &Store{
		Env: env, Config: config, now: time.Now, codec: codec, metrics: newMetrics(env.Metrics),
		readers: newReaders(), relay: newRelay(), pruneSoon: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	s.spare.Store(config.Bytes)
	return s, nil
}

// Routes are served on the mesh port.
func (s *Store) Routes() map[string]service.Handler {
	return map[string]service.Handler{
		http.MethodPost + " " + journal.AppendPath:                      s.serveAppend,
		http.MethodPost + " " + journal.CursorPath:                      s.serveCursors,
		http.MethodGet + " " + delivery.TenantPrefix + journal.ReadPath: s.serveRead,
	}
}

// Held returns the bytes of a tenant's logs, as they count against its plan.
func (s *Store) Held(ctx context.Context, tenant types.UID) (bytes int64, err error) {
	err = s.DB.Each(ctx, func(rows *sql.Rows) error { return rows.Scan(&bytes) }, `SELECT bytes FROM log_tenants WHERE tenant = $1`, string(tenant))
	return bytes, err
}

// Run prunes until ctx ends.
func (s *Store) Run(ctx context.Context) {
	defer close(s.stopped)
	for ctx.Err() == nil {
		if err := s.prune(ctx); err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "the pruning of logs is put off", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-s.pruneSoon:
		case <-time.After(pruneInterval):
		}
	}
}

// nudge leaves a signal in a channel that has room for one.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
