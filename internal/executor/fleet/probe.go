package fleet

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"syscall"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// A pod that has not settled is probed after firstPause, then ever later up to lastPause.
	firstPause = 5 * time.Millisecond
	lastPause  = 500 * time.Millisecond
	// silenceLimit is how long a running pod may go without answering.
	silenceLimit = 30 * time.Second
	dialTimeout  = 2 * time.Second
)

// probe has the pod followed until it settles. A settled pod costs no goroutine.
func (f *Fleet) probe(r *record) {
	r.stale = true
	if !r.following && r.Target.Fetcher != "" && r.Target.UID != "" {
		r.following = true
		go f.follow(r)
	}
}

func (f *Fleet) follow(r *record) {
	heard := time.Now()
	for pause := firstPause; f.life.Err() == nil; {
		f.mu.Lock()
		pod, order, began := r.Pod, r.order, time.Now()
		r.stale = false
		f.mu.Unlock()

		status, err := f.ask(pod, order)

		f.mu.Lock()
		if err == nil || !r.Running && order == nil {
			heard = time.Now()
		}
		was := r.Pod
		// An order that was given meanwhile makes the answer obsolete.
		settled := r.Leaving || r.Phase == Failed || r.order == order && f.learn(r, status, err, began, heard)
		again := r.stale && !r.Leaving && r.Phase != Failed
		r.following = again || !settled
		pod = r.Pod
		f.mu.Unlock()

		if !was.Checked.IsZero() {
			was.Checked = pod.Checked // only the first answer is news by itself
		}
		if pod != was && f.life.Err() == nil {
			f.config.Changed(pod)
		}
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

// ask sends the pod its order if it has one, and otherwise asks how it is.
func (f *Fleet) ask(pod Pod, order *fetcherapi.Order) (fetcherapi.Status, error) {
	if order != nil {
		return f.fetchers.Load(f.life, pod.Target, *order, f.signing)
	}
	status, err := f.fetchers.Status(f.life, pod.Target)
	if err != nil || status.State != fetcherapi.Loaded {
		return status, err
	}
	// The kubelet takes a second or more to report a runtime that has exited.
	ctx, cancel := context.WithTimeout(f.life, dialTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", pod.Target.Runtime)
	if err != nil {
		return status, err
	}
	return status, conn.Close()
}

// learn applies the outcome of a probe, and reports whether the pod has settled.
func (f *Fleet) learn(r *record, status fetcherapi.Status, err error, began, heard time.Time) bool {
	if err != nil {
		return r.unreachable(err, heard)
	}
	r.Checked = began
	if r.Pooled() && status.Assignment.FunctionUID != "" {
		// The fetcher settles who has the pod: an earlier executor's order may have come first.
		r.Assignment = status.Assignment
	}
	switch status.State {
	case fetcherapi.Empty:
		r.enter(Spare, r.Fault)
	case fetcherapi.Loaded:
		r.enter(Loaded, r.Fault)
	case fetcherapi.Failed:
		r.enter(Failed, failure(status.Failure))
	case fetcherapi.Draining:
		r.leave()
	default:
		r.enter(Loading, r.Fault)
		return false
	}
	r.order = nil
	if r.Assignment.FunctionUID != "" && !r.labelled {
		f.writes.AddAfter(r.Key, labelDelay)
	}
	return true
}

func (r *record) unreachable(err error, heard time.Time) (settled bool) {
	gone := errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, fetcherapi.ErrWrongPod)
	switch {
	case r.Broken() && r.order == nil:
		// The kubelet has said why. When that changes, the pod is probed again.
		return true
	case r.Pooled() && gone && r.Phase != Starting, time.Since(heard) > silenceLimit:
		r.enter(Failed, lost("the pod does not answer: %v", err))
		return true
	case !r.Pooled() && r.order == nil:
		r.enter(Starting, r.Fault)
	}
	return false
}

// failure makes a fetcher's word safe to pass on, since it runs within its tenant's reach.
func failure(reported *problem.Problem) *problem.Problem {
	if reported == nil {
		reported = &problem.Problem{}
	}
	reason := lodgev1.ReasonLoadFailed
	if slices.Contains([]string{
		lodgev1.ReasonSecretNotFound, lodgev1.ReasonConfigMapNotFound, lodgev1.ReasonDownloadFailed,
		lodgev1.ReasonChecksumMismatch, lodgev1.ReasonBadArchive,
	}, reported.Reason) {
		reason = reported.Reason
	}
	p := problem.New(http.StatusInternalServerError, reason, "%s", reported.Detail)
	if reported.Transient() {
		p.Status, p.RetryAfter = http.StatusServiceUnavailable, 1
	}
	return p
}
