package api

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// A read ends after readTimeout. A change may wait for a build.
	readTimeout   = 30 * time.Second
	changeTimeout = 30 * time.Minute
	// bodyTimeout is for a JSON body, and uploadTimeout for code in either direction.
	bodyTimeout   = 30 * time.Second
	uploadTimeout = 15 * time.Minute
	// keepAlive is well below the idle timeouts of load balancers.
	keepAlive = 15 * time.Second
)

// handle serves an operation whose answer is JSON, or [manage.None].
func handle[In manage.Request[Out], Out any](s *Server, do func(context.Context, *call, *In) (Out, error)) {
	var request In
	op, answer := request.Op(), reflect.TypeFor[Out]()
	media := "application/json"
	if answer == reflect.TypeFor[manage.None]() {
		op.Status, media, answer = http.StatusNoContent, "", nil
	}
	op.Status = cmp.Or(op.Status, http.StatusOK)
	register(s, s.operation(op, media, answer), func(ctx context.Context, w http.ResponseWriter, c *call, in *In) error {
		timeout := changeTimeout
		if op.Method == http.MethodGet {
			timeout = readTimeout
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		out, err := do(ctx, c, in)
		if err != nil {
			return err
		}
		c.settle(op.Status)
		if answer == nil {
			w.WriteHeader(op.Status)
			return nil
		}
		w.Header().Set("Content-Type", media)
		w.WriteHeader(op.Status)
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(readTimeout))
		_ = json.NewEncoder(w).Encode(out) // fails only when the caller has gone
		return nil
	})
}

// handleFile serves an operation whose answer is to be saved.
func handleFile[In manage.Request[manage.File]](s *Server, do func(context.Context, *call, *In) (manage.File, error)) {
	var request In
	op := request.Op()
	op.Status = http.StatusOK
	register(s, s.operation(op, op.Media, nil), func(ctx context.Context, w http.ResponseWriter, c *call, in *In) error {
		ctx, cancel := context.WithTimeout(ctx, uploadTimeout)
		defer cancel()
		file, err := do(ctx, c, in)
		if err != nil {
			return err
		}
		defer file.Body.Close()
		c.settle(op.Status)
		w.Header().Set("Content-Type", op.Media)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(uploadTimeout))
		if _, err := io.Copy(w, file.Body); err != nil {
			// Only a broken connection tells the caller that the file is not whole.
			panic(http.ErrAbortHandler)
		}
		return nil
	})
}

// handleStream serves an operation whose answer comes line by line. An error before the first line is an ordinary refusal.
func handleStream[In manage.Request[manage.Stream[T]], T any](s *Server, do func(ctx context.Context, c *call, in *In, send func(T)) error) {
	var request In
	op := request.Op()
	op.Status = http.StatusOK
	register(s, s.operation(op, manage.MediaStream, reflect.TypeFor[manage.Line[T]]()), func(ctx context.Context, w http.ResponseWriter, c *call, in *In) error {
		ctx, cancel := context.WithCancelCause(ctx)
		lines := &lineWriter{w: w, broken: cancel}
		var watching sync.WaitGroup
		watching.Go(func() { s.watch(ctx, op, c, lines) })
		// Also after a panic, nothing may write once the handler has ended.
		defer watching.Wait()
		defer cancel(nil)
		err := do(ctx, c, in, func(item T) { lines.write(manage.Line[T]{Item: &item}) })
		err = cmp.Or(context.Cause(ctx), err)
		cancel(nil)
		watching.Wait()
		switch {
		case err == nil:
			c.settle(op.Status)
			lines.write(manage.Line[T]{Done: true})
		case lines.begun:
			refusal := s.refusalOf(ctx, c, err)
			c.settle(refusal.Status)
			lines.write(manage.Line[T]{Error: refusal})
		default:
			return err
		}
		return nil
	})
}

// watch keeps a stream's connection alive, and ends the stream when its credential does.
func (s *Server) watch(ctx context.Context, op manage.Op, c *call, lines *lineWriter) {
	recheck, alive := time.NewTicker(time.Second), time.NewTicker(keepAlive)
	defer recheck.Stop()
	defer alive.Stop()
	stopping := s.Stopping
	if op.Method != http.MethodGet {
		// A change has the shutdown's grace to finish in.
		stopping = nil
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-stopping:
			lines.broken(unavailable("the console is restarting"))
		case <-alive.C:
			// To begin the answer would discard the rest of the request, whose bytes keep the connection alive anyway.
			if !c.body.arriving() {
				lines.write(struct{}{})
			}
		case <-recheck.C:
			switch who, err := s.Identify(ctx, c.secret); {
			case isUnauthenticated(err), err != nil && op.Method == http.MethodGet:
				// A change is not broken off because storage is away for a moment.
				lines.broken(err)
			case err == nil && !who.RoleIn(c.Tenant.Name, string(c.Tenant.UID)).Covers(op.Needs):
				lines.broken(account.KindSession.Refusal())
			}
		}
	}
}

type lineWriter struct {
	w      http.ResponseWriter
	broken context.CancelCauseFunc

	mu    sync.Mutex
	begun bool
}

func (l *lineWriter) write(line any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.begun {
		l.begun = true
		l.w.Header().Set("Content-Type", manage.MediaStream)
		l.w.Header().Set("X-Accel-Buffering", "no")
	}
	control := http.NewResponseController(l.w)
	_ = control.SetWriteDeadline(time.Now().Add(readTimeout))
	if err := cmp.Or(json.NewEncoder(l.w).Encode(line), control.Flush()); err != nil {
		l.broken(context.Canceled)
	}
}

// register has Huma parse and validate the request, and leaves the answer to serve.
func register[In any](s *Server, op huma.Operation, serve func(context.Context, http.ResponseWriter, *call, *In) error) {
	huma.Register(s.huma, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(exchange huma.Context) {
			r, w := humago.Unwrap(exchange)
			c := ctx.Value(callKey{}).(*call)
			if request, ok := any(in).(interface{ Uploaded() *manage.Upload }); ok {
				c.body = newUploadBody(w, r, op.MaxBodyBytes)
				*request.Uploaded() = manage.Upload{Content: c.body, ContentType: r.Header.Get("Content-Type")}
			}
			if err := serve(ctx, w, c, in); err != nil {
				refusal := s.refusalOf(ctx, c, err)
				c.settle(refusal.Status)
				refuse(w, refusal)
			}
		}}, nil
	})
}
