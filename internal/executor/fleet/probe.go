package fleet

import (
	"context"
	"errors"
	"net"
	"syscall"
	"time"

	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// A pod that has not settled is probed after firstPause, then ever later up to lastPause.
	firstPause = 5 * time.Millisecond
	lastPause  = 500 * time.Millisecond
	// A pod that carries out an order is asked for its status after firstEscortPause, and then each escortPause.
	firstEscortPause = 200 * time.Millisecond
	escortPause      = time.Second
	// dialTimeout is short because only a refusal counts, and that comes at once.
	dialTimeout = 500 * time.Millisecond
)

// probe has the pod followed until it settles. A settled pod costs no goroutine.
func (f *Fleet) probe(r *record) {
	r.stale = true
	if !r.following && !r.over() && r.Target.Fetcher != "" && r.Target.UID != "" {
		r.following, r.heard, r.misses = true, time.Now(), 0
		go f.follow(r)
	}
}

func (f *Fleet) follow(r *record) {
	for pause := firstPause; f.life.Err() == nil; {
		f.mu.Lock()
		pod, order, limit, began := r.Pod, r.order, r.patience(), time.Now()
		runtime := r.crash.runtime
		r.stale = false
		f.mu.Unlock()

		got := f.findCause(pod, runtime, f.ask(r, pod, order, limit))

		f.mu.Lock()
		was, settled := r.Pod, r.over()
		// An order that was given meanwhile makes the answer obsolete.
		if !settled && r.order == order {
			if got.err == nil {
				f.confirm(r, got.status.Assignment)
			}
			settled = r.learn(got, began, time.Now())
			f.act(r)
			if settled && got.err == nil && r.Confirmed && !r.labelled {
				f.writes.AddAfter(r.Key, labelDelay)
			}
		}
		again := r.stale && !r.over()
		r.following = again || !settled
		pod = r.Pod
		f.mu.Unlock()

		if !was.Checked.IsZero() {
			was.Checked = pod.Checked // only the first answer is news by itself
		}
		f.tell(was, pod)
		switch {
		case again:
			pause = firstPause
		case settled:
			return
		default:
			time.Sleep(pause)
			pause = min(pause*3/2, lastPause)
		}
	}
}

// ask learns how the pod is, and sends it its order if it has one. With no limit on silence it asks only once.
func (f *Fleet) ask(r *record, pod Pod, order *fetcherapi.Order, limit time.Duration) answer {
	got := f.status(f.life, pod, limit)
	switch {
	case got.err != nil, got.status.State == fetcherapi.Draining:
	case order != nil:
		got = f.deliver(r, pod, got.status, *order)
	case got.status.State == fetcherapi.Loaded:
		got.err = refusal(f.life, pod.Target.Runtime)
	}
	return got
}

func (f *Fleet) status(ctx context.Context, pod Pod, limit time.Duration) answer {
	once := func(ctx context.Context) answer {
		status, err := f.fetchers.Status(ctx, pod.Target)
		return f.config.Keys.vouch(pod, answer{status, err})
	}
	if limit == 0 {
		return once(ctx)
	}
	return hail(ctx, limit, once, func() { f.doubtSpares(pod) })
}

// deliver waits for an order's outcome, which may take minutes, for as long as the pod answers beside it.
func (f *Fleet) deliver(r *record, pod Pod, before fetcherapi.Status, order fetcherapi.Order) answer {
	ctx, cancel := context.WithCancelCause(f.life)
	defer cancel(nil)
	go func() {
		for pause := firstEscortPause; sleep.For(ctx, pause); pause = escortPause {
			if got := f.status(ctx, pod, busyLimit); got.err != nil {
				cancel(got.err)
			} else if pod.Shared() {
				f.showTenant(r, got.status.Assignment)
			}
		}
	}()
	status, err := f.fetchers.Deliver(ctx, pod.Target, before, order, f.signing)
	if errors.Is(err, fetcherapi.ErrOutdated) {
		return outdatedFetcher(order)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return f.config.Keys.vouch(pod, answer{status, err})
}

// refusal finds a runtime that has exited, which the kubelet takes a second or more to report.
// A dial that hangs is no error: a busy runtime's accept queue may be full.
func refusal(ctx context.Context, address string) error {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err == nil {
		conn.Close()
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return err
	}
	return nil
}
