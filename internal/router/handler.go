package router

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/router/admit"
	"lodge.dev/lodge/internal/router/caller"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/invoke"
	"lodge.dev/lodge/internal/router/login"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
	"lodge.dev/lodge/internal/router/submit"
)

// handler holds what requests on all listeners share.
type handler struct {
	table    *routing.Table
	limiter  *admit.Limiter
	holder   *holder.Holder
	upstream *proxy.Proxy
	invoker  *invoke.Invoker

	rules            membership.Rules
	login            *login.Guard
	pods             *caller.Pods
	tokens           *caller.Tokens
	keepers          *caller.Tokens // of the management API's tokens
	trustedProxies   []netip.Prefix
	distrustLoopback bool

	health func() lease.Health

	storageMesh string
	submitter   *submit.Client
	atStorage   crowd
	// leaving ends when the router takes no more requests.
	leaving context.Context
	leave   context.CancelFunc

	book     *stats.Book
	metrics  metrics
	tracer   trace.Tracer
	log      *slog.Logger
	logLimit *logLimit

	carriers sync.Pool
	// aheadBytes counts what has been read ahead of all waiting calls' bodies.
	aheadBytes atomic.Int64
}

func newHandler(config *Config, table *routing.Table, holder *holder.Holder, upstream *proxy.Proxy, meter *usage.Meter, registry prometheus.Registerer) *handler {
	h := &handler{
		table:            table,
		limiter:          admit.NewLimiter(rand.Text(), table.Tenant),
		holder:           holder,
		upstream:         upstream,
		rules:            config.Rules,
		login:            login.New(config.Login),
		trustedProxies:   config.TrustedProxies,
		distrustLoopback: config.DistrustLoopback,
		storageMesh:      config.StorageMesh,
		book:             stats.NewBook(table, meter),
		metrics:          newMetrics(registry, holder),
		tracer:           config.Tracer,
		log:              config.Log,
		logLimit:         newLogLimit(),
	}
	h.invoker = invoke.New(h.limiter, holder, h.book, registry)
	h.leaving, h.leave = context.WithCancel(context.Background())
	h.carriers.New = h.newCarrier
	registry.MustRegister(h.book)
	return h
}

// sweep forgets what belongs to tenants that are idle or gone.
func (h *handler) sweep() {
	h.limiter.Sweep()
	h.book.Sweep(time.Now())
	h.logLimit.sweep(time.Now())
}
