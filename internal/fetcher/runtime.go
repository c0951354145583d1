package fetcher

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// The pause between dials grows with the wait, and so adds a fiftieth to it at most.
	firstDialPause = time.Millisecond
	lastDialPause  = 100 * time.Millisecond
	dialPauseShare = 50

	probeTimeout = time.Second

	maxAnswerBytes = 64 << 10
	// maxErrorBytes is what a problem's detail has room for.
	maxErrorBytes = 1400
)

// runtime is the tenant's server in the same pod.
type runtime struct {
	port        int
	restartable bool
}

func (r runtime) address() string { return net.JoinHostPort(loopback, strconv.Itoa(r.port)) }

// dial connects as soon as the runtime listens. It returns nil if ctx ends first.
func (r runtime) dial(ctx context.Context) net.Conn {
	var dialer net.Dialer
	for started := time.Now(); ; {
		if conn, err := dialer.DialContext(ctx, "tcp", r.address()); err == nil {
			return conn
		}
		if !sleep.For(ctx, min(max(time.Since(started)/dialPauseShare, firstDialPause), lastDialPause)) {
			return nil
		}
	}
}

// await reports whether the runtime listens before ctx ends.
func (r runtime) await(ctx context.Context) bool {
	conn := r.dial(ctx)
	if conn != nil {
		conn.Close()
	}
	return conn != nil
}

// post sends one request, and never a second: the first may have run the tenant's
// code. Where the runtime may restart, it returns the socket that took it.
func (r runtime) post(ctx context.Context, path, contentType string, body []byte) (listener socketID, shape string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+r.address()+path, bytes.NewReader(body))
	if err != nil {
		return noSocket, "", err
	}
	req.Header.Set("Content-Type", contentType)
	req.Close = true

	conn := r.dial(ctx)
	if conn == nil {
		return noSocket, "", lasting(reasonLoadFailed, "the runtime does not listen on port %d: %v", r.port, context.Cause(ctx))
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	listener = noSocket
	if r.restartable {
		listener = r.listener()
	}

	// A runtime may answer without reading the request, so only the answer counts.
	_ = req.Write(conn)
	resp, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxAnswerBytes)), req)
	switch {
	case err != nil && ctx.Err() != nil:
		return listener, "", lasting(reasonLoadFailed, "the runtime is still loading the code: %v", context.Cause(ctx))
	case err != nil:
		return listener, "", lasting(reasonLoadFailed, "the runtime gave no answer while loading the code, and may have crashed; its log may say why")
	}
	defer resp.Body.Close()
	if resp.StatusCode < http.StatusMultipleChoices {
		return listener, resp.Header.Get(fetcherapi.HeaderShape), nil
	}
	text, _ := io.ReadAll(resp.Body) // whatever arrived is worth showing
	return listener, "", lasting(reasonLoadFailed, "the runtime answered %d: %s", resp.StatusCode, abridge(strings.TrimSpace(string(text)), maxErrorBytes))
}

// abridge drops the middle of a long text, since languages differ on which end of a trace has the cause.
func abridge(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size/2]+" … "+text[len(text)-size/2:], "")
}
