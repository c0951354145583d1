package collector

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// startDelay keeps the API server and the node from competing with a pod's first call.
	startDelay = 200 * time.Millisecond
	// handOver is how long the last leader's last batch has to reach storage, before its cursors are read.
	handOver = time.Second

	firstRetry, longestRetry = 250 * time.Millisecond, 30 * time.Second
	openTimeout              = 15 * time.Second
	// A flooding container is left alone for skipPause, and then read from its last skipTail lines.
	skipPause = 2 * time.Second
	skipTail  = 100
)

// stream is the log of one container, through all of its runs.
type stream struct {
	*Collector

	pod             *followed
	container, name string
	changed         chan struct{}
	// safe is true while the log is open, or has been read as far as it went.
	safe atomic.Bool

	// The rest belongs to follow.
	intake intake
	// resumed is true until storage has said how far an earlier leader got.
	resumed bool
	// restarts is that of the last run that was opened, and finished is the last that was read whole.
	restarts int32
	finished run
	skipping bool
}

func (s *stream) run() run {
	v := s.pod.view.Load()
	return runOf(v.pod, v.kind, s.container)
}

// exposed reports whether the container may have written what deleting its pod would lose.
func (s *stream) exposed() bool {
	ran := s.run().readable || s.pod.view.Load().answered
	return ran && !s.safe.Load()
}

// follow reads the log until the pod has gone.
func (s *stream) follow() {
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	overstay := time.AfterFunc(time.Hour, cancel)
	overstay.Stop()
	defer overstay.Stop()
	defer context.AfterFunc(s.pod.present, func() { overstay.Reset(maxAfterlife) })()
	s.intake = newIntake(s.config.Shipper, s.name, s.container, &s.pod.view)

	s.pod.pause(startDelay, s.pod.doomed)
	for retry := firstRetry; s.awaitNews(); {
		now, began := s.run(), time.Now()
		err := s.read(ctx, now)
		s.safe.Store(err == nil)
		if time.Since(began) > longestRetry {
			retry = firstRetry
		}
		switch {
		case errors.Is(err, errFlood):
			s.skip()
		case err == nil && now.ended:
			s.finished, retry = now, firstRetry
		default:
			if err != nil && retry == longestRetry/2 && ctx.Err() == nil {
				s.config.Log.WarnContext(ctx, "cannot read a pod's log; retrying", "tenant", s.pod.key.Namespace, "pod", s.pod.key.Name, "error", err)
			}
			s.backOff(retry, now, err != nil)
			retry = nextRetry(retry)
		}
	}
	if s.exposed() && !s.intake.opened && s.life.Err() == nil {
		s.intake.drop(journal.Unread, 0)
	}
}

// nextRetry doubles a pause, by way of half the longest.
func nextRetry(retry time.Duration) time.Duration {
	if retry >= longestRetry/2 {
		return longestRetry
	}
	return min(2*retry, longestRetry/2)
}

// awaitNews waits until the log may have lines that have not been read. It reports false once the pod has gone.
func (s *stream) awaitNews() bool {
	for s.pod.present.Err() == nil {
		switch now := s.run(); {
		case !now.readable, now == s.finished:
			select {
			case <-s.changed:
			case <-s.pod.present.Done():
			}
		case s.config.Shipper.Off():
			s.pod.pause(longestRetry, nil)
		default:
			return true
		}
	}
	return false
}

// backOff waits for d, or until the container's status is no longer was. After a failure, a deletion is worth a try too.
func (s *stream) backOff(d time.Duration, was run, failed bool) {
	var doomed <-chan struct{}
	if failed && s.pod.heldSince.Load() == nil {
		doomed = s.pod.doomed
	}
	for over := time.After(d); s.run() == was; {
		select {
		case <-s.changed:
			continue
		case <-over:
		case <-doomed:
		case <-s.pod.present.Done():
		}
		return
	}
}

func (s *stream) skip() {
	s.skips.Inc()
	s.intake.drop(journal.Skipped, 0)
	s.skipping = true
	if s.pod.heldSince.Load() == nil {
		s.pod.pause(skipPause, s.pod.doomed)
	} else {
		s.pod.pause(firstRetry, nil) // its last words are still wanted
	}
}

// read takes in the log from the cursor on, until the container ends.
func (s *stream) read(ctx context.Context, now run) error {
	s.safe.Store(false)
	if err := s.resume(ctx); err != nil {
		return err
	}
	if now.restarts > s.restarts {
		// The run before may have ended unread. Its log may also be gone, which must not hold up this one.
		if err := s.copy(ctx, corev1.PodLogOptions{Previous: true}); errors.Is(err, errFlood) {
			return err
		}
		s.restarts = now.restarts
	}
	return s.copy(ctx, corev1.PodLogOptions{Follow: true})
}

func (s *stream) resume(ctx context.Context) error {
	if !s.resumed {
		return nil
	}
	s.pod.pause(time.Until(s.started.Add(handOver))+s.resumes.Reserve().Delay(), s.pod.doomed)
	cursors, err := s.config.Cursors(ctx, []string{s.name})
	if err == nil {
		s.intake.cursor, s.resumed = cursors[s.name], false
	}
	return err
}

func (s *stream) copy(ctx context.Context, options corev1.PodLogOptions) error {
	options.Container, options.Timestamps = s.container, true
	var unreadUntil time.Time
	if options.Previous {
		unreadUntil = s.intake.first
		defer func() { s.intake.first = time.Time{} }()
	}
	if since := s.intake.cursor.Time; !since.IsZero() && unreadUntil.IsZero() {
		options.SinceTime = new(metav1.NewTime(since)) // whole seconds, so some lines come again
	}
	if s.skipping {
		options.TailLines = new(int64(skipTail))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	log, err := s.openWithin(ctx, &options, cancel)
	if err != nil {
		return err
	}
	defer log.Close()
	s.open.Inc()
	defer s.open.Dec()
	if options.Follow {
		s.skipping = false
		s.safe.Store(true)
	}
	return s.intake.consume(ctx, log, unreadUntil)
}

// openWithin bounds the wait for a log's first byte, but not its length.
func (s *stream) openWithin(ctx context.Context, options *corev1.PodLogOptions, cancel func()) (io.ReadCloser, error) {
	defer time.AfterFunc(openTimeout, cancel).Stop()
	return s.config.Open(ctx, s.pod.key, options)
}
