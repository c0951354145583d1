package remote

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// A request that the API has throttled is sent maxAttempts times, if each pause is at most longestPause.
	maxAttempts  = 6
	longestPause = 5 * time.Second
	// longestSilence is well above the API's limit on a read, and the pauses of its streams.
	longestSilence = time.Minute
)

var errSilent = fmt.Errorf("the API has sent nothing for %s", longestSilence)

// patient waits out the API's own throttle, which turns a request away before it has any effect. It does not wait out silence.
type patient struct{ next http.RoundTripper }

func (p patient) RoundTrip(req *http.Request) (*http.Response, error) {
	repeatable := req.Body == nil || req.GetBody != nil
	for attempt := 1; ; attempt++ {
		resp, err := p.send(req)
		if err != nil {
			return nil, err
		}
		pause, throttled := pauseOf(resp)
		if !throttled || !repeatable || attempt == maxAttempts {
			return resp, nil
		}
		resp.Body.Close()
		if !sleep.For(req.Context(), pause) {
			return nil, req.Context().Err()
		}
		if req = req.Clone(req.Context()); req.Body != nil {
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// pauseOf reports whether an answer asks for a pause that is worth making.
func pauseOf(resp *http.Response) (time.Duration, bool) {
	throttled := resp.StatusCode == http.StatusTooManyRequests && resp.Header.Get(problem.HeaderReason) == manage.ReasonTooMany
	seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16)
	pause := time.Duration(seconds) * time.Second
	return pause, throttled && err == nil && pause <= longestPause
}

func (p patient) send(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	silence := time.AfterFunc(longestSilence, func() { cancel(errSilent) })
	defer silence.Stop()
	if req.Method != http.MethodGet {
		// A change may wait for a build before it answers.
		silence.Stop()
	}
	resp, err := p.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		cancel(nil)
		return nil, err
	}
	resp.Body = watched{resp.Body, silence, cancel}
	return resp, nil
}

// watched is a body that ends when a read of it has waited too long.
type watched struct {
	io.ReadCloser
	silence *time.Timer
	cancel  context.CancelCauseFunc
}

func (w watched) Read(p []byte) (int, error) {
	w.silence.Reset(longestSilence)
	defer w.silence.Stop()
	return w.ReadCloser.Read(p)
}

func (w watched) Close() error {
	defer w.cancel(nil)
	return w.ReadCloser.Close()
}
