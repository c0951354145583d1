package web

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"sync"
)

var errAborted = errors.New("the answer was cut off")

// inProcess is a transport that calls a handler. Bodies flow through it in both directions, and none is held.
type inProcess struct {
	handler http.Handler
	log     *slog.Logger
}

func (t inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	req = req.Clone(ctx)
	if req.Body == nil {
		req.Body = http.NoBody
	} else if req.ContentLength == 0 {
		req.ContentLength = -1 // which is how a server is told that the length is unknown
	}
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	w := &pipedAnswer{header: http.Header{}, body: writer, head: make(chan *http.Response, 1)}
	go func() {
		// As in a server, a panic ends only its own request.
		defer func() {
			cause := recover()
			if cause == nil {
				w.WriteHeader(http.StatusOK)
				writer.Close()
				return
			}
			if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
				t.log.Error("the API panicked", "path", req.URL.Path, "panic", cause, "stack", string(debug.Stack()))
			}
			w.WriteHeader(http.StatusInternalServerError)
			writer.CloseWithError(errAborted)
		}()
		t.handler.ServeHTTP(w, req)
	}()
	select {
	case resp := <-w.head:
		resp.Body = pipedBody{reader, cancel}
		return resp, nil
	case <-ctx.Done():
		cancel()
		return nil, context.Cause(ctx)
	}
}

// pipedBody ends the handler's request when it is closed.
type pipedBody struct {
	io.Reader
	cancel context.CancelFunc
}

func (b pipedBody) Close() error {
	b.cancel()
	return nil
}

type pipedAnswer struct {
	header http.Header
	body   io.Writer
	head   chan *http.Response
	once   sync.Once
}

func (a *pipedAnswer) Header() http.Header { return a.header }

func (a *pipedAnswer) WriteHeader(status int) {
	a.once.Do(func() {
		a.head <- &http.Response{StatusCode: status, Status: strconv.Itoa(status), Header: a.header.Clone()}
	})
}

func (a *pipedAnswer) Write(data []byte) (int, error) {
	a.WriteHeader(http.StatusOK)
	return a.body.Write(data)
}

func (a *pipedAnswer) Flush() { a.WriteHeader(http.StatusOK) }
