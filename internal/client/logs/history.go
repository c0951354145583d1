package logs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// pageTimeout is the longest wait for a page, also in a stream.
	pageTimeout = 2 * journal.Heartbeat
	// pageAttempts lets a long read outlast the restart of a router or of storage.
	pageAttempts = 10
	// longestAbsence is the longest pause between tries of a history that has never answered.
	longestAbsence = 10 * time.Second
)

var errSilent = fmt.Errorf("the gateway has sent nothing for %s", pageTimeout)

// history is what storage has of one query.
type history struct {
	get   func(context.Context, journal.Query) (io.ReadCloser, error)
	query journal.Query
	// through is where a follower goes on.
	through int64
	// latest has the time of each pod's last line in the past.
	latest map[string]time.Time
}

// readHistory hands on the stored past. Where there is none to be had, it says so and leaves it to the function's pods.
func (r *reader) readHistory(ctx context.Context, fn *fissionv1.Function, each func(Line)) error {
	h, err := r.openHistory(ctx)
	var first journal.Page
	if err == nil {
		first, err = h.page(ctx, "", r.Tail)
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return ctx.Err()
	case r.Function.Name == "":
		return fmt.Errorf("read the history of logs: %w", err)
	case fn == nil:
		return r.absence()
	default:
		r.awaited = r.following && !apierrors.IsForbidden(err)
		r.report(NoHistory{Err: err, Retrying: r.awaited})
		if fn.Status.SharedPods > 0 {
			r.report(Unseen{fn.Name})
		}
		return nil
	}
	r.history = h
	return h.past(ctx, first, r.Tail, each, func(loss Loss) { r.report(loss) })
}

func (r *reader) openHistory(ctx context.Context) (*history, error) {
	tenant, err := r.cluster.Tenant(ctx, r.Function.Namespace)
	if err != nil {
		return nil, err
	}
	g, err := gateway.New(r.cluster, tenant, r.Gateway)
	if err != nil {
		return nil, err
	}
	get := func(ctx context.Context, query journal.Query) (io.ReadCloser, error) {
		resp, err := g.Do(ctx, http.MethodGet, journal.ReadPath, query.Values(), nil, nil)
		if err != nil {
			return nil, err
		}
		return resp.Body, nil
	}
	return &history{get: get, query: r.Query, latest: map[string]time.Time{}}, nil
}

// page returns the page after next: going forward if tail is negative, or else going back for so many lines.
func (h *history) page(ctx context.Context, next string, tail int64) (page journal.Page, err error) {
	query := h.query
	if query.Page = next; tail >= 0 {
		query.Tail, query.Limit = true, min(max(tail, 1), journal.MaxPageLines)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pageTimeout, errSilent)
	defer cancel()
	body, err := h.get(ctx, query)
	if err != nil {
		return page, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&page)
	return page, err
}

// past hands on the lines of the first page and of all that follow it, oldest first.
func (h *history) past(ctx context.Context, page journal.Page, tail int64, each func(Line), lost func(Loss)) error {
	h.through = page.Through
	var last []journal.Entry
	var losses []journal.Loss
	for {
		if losses = page.Losses; tail >= 0 {
			last = append(page.Lines, last...)
		} else {
			h.handOn(page.Lines, each)
		}
		filled := tail >= 0 && int64(len(last)) >= tail
		if filled || page.Next == "" {
			break
		}
		var err error
		if page, err = h.laterPage(ctx, page.Next, tail-int64(len(last))); err != nil {
			return fmt.Errorf("the history breaks off: %w", err)
		}
	}
	if tail >= 0 && int64(len(last)) >= tail {
		last = last[int64(len(last))-tail:]
		// A full tail lacks nothing that was lost before its start.
		losses = slices.DeleteFunc(losses, func(loss journal.Loss) bool { return len(last) == 0 || loss.Until.Before(last[0].Time) })
	}
	h.handOn(last, each)
	for _, loss := range losses {
		lost(Loss(loss))
	}
	return nil
}

func (h *history) laterPage(ctx context.Context, next string, tail int64) (journal.Page, error) {
	for attempt := 1; ; attempt++ {
		page, err := h.page(ctx, next, tail)
		if err == nil || attempt == pageAttempts || !sleep.For(ctx, retryAfter) {
			return page, err
		}
	}
}

func (h *history) handOn(entries []journal.Entry, each func(Line)) {
	for _, entry := range entries {
		if entry.Kind == journal.Output {
			h.latest[entry.Pod] = entry.Time
		}
		each(Line{Line: entry.Line})
	}
}

// awaitHistory waits for a history that was away when the follower began, and then reports all that it has and gets.
func (r *reader) awaitHistory(ctx context.Context, began time.Time, open func(context.Context) (*history, error)) {
	for wait := lookEvery; sleep.For(ctx, wait); wait = min(2*wait, longestAbsence) {
		h, err := open(ctx)
		if err != nil {
			continue
		}
		// The pods have given the tail.
		if r.Tail >= 0 && h.query.Since.Before(began) {
			h.query.Since = began
		}
		first, err := h.page(ctx, "", -1)
		if err != nil {
			continue
		}
		if err := h.past(ctx, first, -1, r.reportStored, func(loss Loss) { r.report(loss) }); err != nil && ctx.Err() == nil {
			r.report(Trouble{Err: err})
		}
		r.followHistory(ctx, h)
	}
}

// followHistory reports what is stored from now on, until ctx ends. A broken stream is taken up where it broke.
func (r *reader) followHistory(ctx context.Context, h *history) {
	var lastFault string
	for {
		err := h.stream(ctx, func(page journal.Page) {
			lastFault = ""
			for _, loss := range page.Losses {
				r.report(Loss(loss))
			}
			for _, entry := range page.Lines {
				r.reportStored(Line{Line: entry.Line})
			}
		})
		if err != nil && ctx.Err() == nil && err.Error() != lastFault {
			lastFault = err.Error()
			r.report(Trouble{Err: fmt.Errorf("follow the history: %w", err), Retrying: true})
		}
		if !sleep.For(ctx, lookEvery) {
			return
		}
	}
}

// stream reads one connection to its end. It fails only if that gave no page, or fell silent.
func (h *history) stream(ctx context.Context, each func(journal.Page)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(pageTimeout, func() { cancel(errSilent) })
	defer silence.Stop()
	query := h.query
	query.Follow, query.After = true, h.through
	body, err := h.get(ctx, query)
	if err != nil {
		return err
	}
	defer body.Close()
	for pages, first := json.NewDecoder(body), true; ; first = false {
		var page journal.Page
		if err := pages.Decode(&page); err != nil {
			if first || errors.Is(context.Cause(ctx), errSilent) {
				return err
			}
			return nil
		}
		// A pager may hold the output up for as long as it likes.
		silence.Stop()
		each(page)
		h.through = page.Through
		silence.Reset(pageTimeout)
	}
}
