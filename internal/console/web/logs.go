package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	linesPerPage = 200
	// keepAlive is well below the idle timeouts of load balancers.
	keepAlive = 15 * time.Second
)

func logFilter(v *visit) manage.LogFilter {
	filter := manage.LogFilter{Function: v.Function.Name, Search: v.Query("search"), RequestID: v.Query("request")}
	if filter.Search != "" && v.Query("regexp") == "" {
		filter.Search = "(?i)" + regexp.QuoteMeta(filter.Search)
	}
	if kind := v.Query("kind"); kind != "" {
		filter.Kinds = []string{kind}
	}
	return filter
}

func showLogs(v *visit) page {
	filter := logFilter(v)
	data := fields{"Filtered": filter.Search != "" || filter.RequestID != "" || filter.Kinds != nil || v.Query("since") != ""}
	if v.Query("live") != "" {
		data["Stream"] = v.Path() + "/stream?" + v.r.URL.Query().Encode()
		return page{"logs", "Logs", data}
	}
	data["Lines"] = loadWith(v, func(ctx context.Context) (lines manage.Page[journal.Line], err error) {
		if since := v.Query("since"); since != "" {
			span, err := time.ParseDuration(since)
			if err != nil {
				return lines, invalid("%q is not a span of time, such as 1h", since)
			}
			filter.Since = time.Now().Add(-span)
		}
		paging := manage.Paging{Limit: linesPerPage, Page: v.Query("page")}
		lines, err = manage.Call(ctx, v.api, manage.ListLogs{InTenant: v.tenant(), LogFilter: filter, Paging: paging})
		slices.SortStableFunc(lines.Items, func(a, b journal.Line) int { return a.Time.Compare(b.Time) })
		return lines, err
	})
	return page{"logs", "Logs", data}
}

// streamLogs sends server-sent events: "line" with a row of HTML, and "failed" with a cause that trying again will not mend.
func streamLogs(v *visit) {
	ctx, cancel := context.WithCancel(v.r.Context())
	events := &eventWriter{w: v.w, broken: cancel}
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	events.send("alive", "")
	var beating sync.WaitGroup
	defer beating.Wait()
	defer cancel()
	beating.Go(func() {
		for beats := time.Tick(keepAlive); ctx.Err() == nil; {
			select {
			case <-beats:
				events.send("alive", "")
			case <-ctx.Done():
			}
		}
	})
	request := manage.StreamLogs{InTenant: v.tenant(), LogFilter: logFilter(v), Tail: linesPerPage, Follow: true}
	err := manage.Follow(ctx, v.api, request, func(event manage.LogEvent) {
		row, err := v.server.execute("log-event", fields{"Page": v, "Line": event.Line, "Notice": event.Notice})
		if err != nil {
			v.server.Log.Error("a line of the log cannot be drawn", "error", err)
			return
		}
		events.send("line", row)
	})
	if refusal, ok := errors.AsType[*manage.Error](err); ok && !refusal.Transient() {
		events.send("failed", reveal(sentence(refusal.Error())))
	}
}

type eventWriter struct {
	mu     sync.Mutex
	w      http.ResponseWriter
	broken func()
}

func (e *eventWriter) send(event, text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	data, _ := json.Marshal(text) // which puts it on one line
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	if _, err := fmt.Fprintf(e.w, "event: %s\ndata: %s\n\n", event, data); err != nil || control.Flush() != nil {
		e.broken()
	}
}
