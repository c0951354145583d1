package remote

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"time"

	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/client/logs"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	reconnectAfter = time.Second
	// overlap is how far a follower goes back when it connects again, since lines do not come in order of time.
	overlap = time.Minute
	// maxRemembered bounds the lines of that time that it keeps in mind. With more, it goes back less far.
	maxRemembered = 100_000
)

// Logs does what [logs.Read] does, or [logs.Follow]. A follower outlasts a restart of the console, with no gap and no line twice.
func (t Tenant) Logs(ctx context.Context, opts logs.Options, follow bool) error {
	q := opts.Query
	request := manage.StreamLogs{InTenant: t.InTenant, Tail: max(opts.Tail, -1), Follow: follow, LogFilter: manage.LogFilter{
		Function: opts.Function.Name, Since: q.Since, Until: q.Until, Search: q.Grep, RequestID: q.RequestID, Version: q.Version,
	}}
	for _, kind := range q.Kinds {
		request.Kinds = append(request.Kinds, string(kind))
	}
	if !follow {
		return manage.Follow(ctx, t.Client, request, func(event manage.LogEvent) { opts.Report(logs.Decode(event)) })
	}

	b := &bookmark{from: q.Since, shown: map[mark]int{}}
	if opts.Tail >= 0 {
		b.from, b.tail = time.Now(), true
	}
	var lastFault string
	for first := true; ; first = false {
		repeats := maps.Clone(b.shown)
		err := manage.Follow(ctx, t.Client, request, func(event manage.LogEvent) {
			if lastFault = ""; b.isNew(event, repeats) {
				opts.Report(logs.Decode(event))
			}
		})
		refusal, refused := errors.AsType[*manage.Error](err)
		worthRetrying := refused && refusal.Transient() && !first
		final := refused && refusal.Status < http.StatusInternalServerError && !worthRetrying
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil, final:
			return err
		case err.Error() != lastFault:
			lastFault = err.Error()
			opts.Report(logs.Trouble{Err: err, Retrying: true})
		}
		if !sleep.For(ctx, reconnectAfter) {
			return nil
		}
		request.Since, request.Tail = b.resume(), -1
	}
}

// mark tells an event from nearly any other. A notice's has no time.
type mark struct {
	nanos           int64
	kind            journal.Kind
	pod, id, notice string
}

// bookmark knows where a follower is.
type bookmark struct {
	// from is the time from which shown has every line that was shown.
	from, newest time.Time
	shown        map[mark]int
	// tail is set until the first line of a tail has told where that begins.
	tail bool
}

// isNew notes an event, unless it is among the repeats that this connection is yet to bring.
func (b *bookmark) isNew(event manage.LogEvent, repeats map[mark]int) bool {
	m := mark{notice: event.Notice}
	if line := event.Line; line != nil {
		m = mark{nanos: line.Time.UnixNano(), kind: line.Kind, pod: line.Pod, id: line.RequestID}
		if b.tail && line.Time.Before(b.from) {
			b.from = line.Time
		}
		if b.tail = false; line.Time.After(b.newest) {
			b.newest = line.Time
		}
	}
	if repeats[m] > 0 {
		repeats[m]--
		return false
	}
	b.shown[m]++
	if len(b.shown) > maxRemembered {
		for span := overlap; len(b.shown) > maxRemembered/2 && span > 0; span /= 2 {
			b.forgetBefore(b.newest.Add(-span))
		}
		maps.DeleteFunc(b.shown, func(m mark, _ int) bool { return m.notice != "" })
	}
	return true
}

// resume returns the time from which to ask again.
func (b *bookmark) resume() time.Time {
	b.tail = false
	if !b.newest.IsZero() {
		b.forgetBefore(b.newest.Add(-overlap))
	}
	return b.from
}

func (b *bookmark) forgetBefore(t time.Time) {
	if t.After(b.from) {
		b.from = t
		maps.DeleteFunc(b.shown, func(m mark, _ int) bool { return m.notice == "" && m.nanos < t.UnixNano() })
	}
}
