package binary

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"time"

	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	maxIdleConns = 256
	// idleConnTimeout is below that of common servers, so that no call meets a connection as it closes.
	idleConnTimeout = time.Second
)

// app is a function that listens by itself.
type app struct {
	program *program
	address string
	proxy   httputil.ReverseProxy
}

// startApp returns once the command listens. Otherwise it leaves nothing running.
func startApp(ctx context.Context, command []string) (*app, error) {
	timeout, err := listenTimeout()
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	a := &app{}
	if a.program, err = startProgram(command, port); err != nil {
		return nil, err
	}
	if a.address, err = awaitListening(ctx, a.program, port, timeout); err != nil {
		a.program.kill()
		if output := a.program.output.String(); output != "" {
			err = fmt.Errorf("%w; its last output:\n%s", err, output)
		}
		return nil, err
	}
	a.proxy = httputil.ReverseProxy{
		Rewrite:      a.rewrite,
		Transport:    &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: maxIdleConns, IdleConnTimeout: idleConnTimeout},
		ErrorHandler: hangUp,
	}
	return a, nil
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The app may answer while it still reads, and its answer gets no guessed type.
	_ = http.NewResponseController(w).EnableFullDuplex()
	w.Header()["Content-Type"] = nil
	a.proxy.ServeHTTP(w, r)
}

// rewrite gives the app the request as the caller made it.
func (a *app) rewrite(r *httputil.ProxyRequest) {
	target := r.Out.URL
	target.Scheme, target.Host, target.RawQuery = "http", a.address, r.In.URL.RawQuery
	if whole, err := url.ParseRequestURI(r.In.Header.Get(headers.Path)); err == nil {
		target.Path, target.RawPath = whole.Path, whole.RawPath
	}
	// ReverseProxy distrusts these, but they are the router's.
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
}

// hangUp passes a missing answer on as one: to the router, any status would show a working function.
func hangUp(_ http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		fmt.Fprintln(os.Stderr, "the program gave no answer:", err)
	}
	panic(http.ErrAbortHandler)
}
