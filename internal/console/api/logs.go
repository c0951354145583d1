package api

import (
	"context"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/client/logs"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// logStreamsAtOnce is for each tenant and replica. It leaves most of the tenant's requests for other work.
	logStreamsAtOnce = 8
	// logReadTimeout ends a stream of past lines that a slow reader would keep open.
	logReadTimeout = 15 * time.Minute
)

func (s *Server) serveLogs() {
	handle(s, func(ctx context.Context, _ *call, in *manage.ListLogs) (page manage.Page[journal.Line], err error) {
		page.Items, page.Next, err = logs.Search(ctx, s.Cluster, s.logOptions(in.Tenant, in.LogFilter, int64(in.Limit)), in.Page)
		return page, err
	})

	streams := &logStreams{open: map[string]int{}}
	handleStream(s, func(ctx context.Context, c *call, in *manage.StreamLogs, send func(manage.LogEvent)) error {
		if in.Follow && !in.Until.IsZero() {
			return invalid("follow has no end, so it takes no until")
		}
		if !streams.enter(in.Tenant) {
			return tooMany("%d streams of logs are open already", logStreamsAtOnce)
		}
		defer streams.leave(in.Tenant)
		opts := s.logOptions(in.Tenant, in.LogFilter, in.Tail)
		opts.Report = func(event logs.Event) {
			if fault := logs.Fault(event); fault != nil {
				s.Log.InfoContext(ctx, "a part of a log cannot be read", "request", c.id, "tenant", in.Tenant, "error", fault)
			}
			send(logs.Encode(event))
		}
		if in.Follow {
			return logs.Follow(ctx, s.Cluster, opts)
		}
		ctx, cancel := context.WithTimeout(ctx, logReadTimeout)
		defer cancel()
		return logs.Read(ctx, s.Cluster, opts)
	})
}

func (s *Server) logOptions(tenant string, f manage.LogFilter, tail int64) logs.Options {
	opts := logs.Options{
		Function: client.ObjectKey{Namespace: tenant, Name: f.Function}, Tail: tail, Gateway: s.Gateway, Frugal: true,
		Query: journal.Query{Since: f.Since, Until: f.Until, Grep: f.Search, RequestID: f.RequestID, Version: f.Version},
	}
	for _, kind := range f.Kinds {
		opts.Query.Kinds = append(opts.Query.Kinds, journal.Kind(kind))
	}
	return opts
}

// logStreams counts each tenant's open streams.
type logStreams struct {
	mu   sync.Mutex
	open map[string]int
}

func (l *logStreams) enter(tenant string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[tenant] >= logStreamsAtOnce {
		return false
	}
	l.open[tenant]++
	return true
}

func (l *logStreams) leave(tenant string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[tenant]--; l.open[tenant] == 0 {
		delete(l.open, tenant)
	}
}
