package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Invoke returns the function's answer, whatever its status, with a body that can be read as it arrives.
func (t Tenant) Invoke(ctx context.Context, call gateway.Call) (*http.Response, error) {
	function, version, _ := strings.Cut(call.Function, ":")
	request := manage.StreamInvoke{InFunction: t.Function(function), Body: manage.Invocation{
		Version: version, Method: call.Method, Path: call.Path, Headers: call.Header,
	}}
	if call.Body != nil {
		var err error
		if request.Body.Body, err = io.ReadAll(io.LimitReader(call.Body, manage.MaxInvocationBytes+1)); err != nil {
			return nil, err
		}
	}
	if len(request.Body.Body) > manage.MaxInvocationBytes {
		return nil, fmt.Errorf("with a token, a call's body may have %d MiB; send a larger one to the function's route", manage.MaxInvocationBytes>>20)
	}

	ctx, cancel := context.WithCancel(ctx)
	body, writer := io.Pipe()
	head, ended := make(chan manage.AnswerPart), make(chan error, 1)
	go func() {
		defer cancel()
		begun := false
		err := manage.Follow(ctx, t.Client, request, func(part manage.AnswerPart) {
			if !begun {
				begun = true
				head <- part
			} else if _, err := writer.Write(part.Body); err != nil {
				cancel()
			}
		})
		writer.CloseWithError(err)
		ended <- err
	}()
	select {
	case part := <-head:
		status := strings.TrimSpace(fmt.Sprintf("%d %s", part.Status, http.StatusText(part.Status)))
		return &http.Response{StatusCode: part.Status, Status: status, Header: part.Headers, Body: watchedPipe{body, cancel}}, nil
	case err := <-ended:
		return nil, cmp.Or(err, errors.New("the API has sent no answer"))
	}
}

// watchedPipe ends its writer's stream when it is closed.
type watchedPipe struct {
	*io.PipeReader
	cancel context.CancelFunc
}

func (p watchedPipe) Close() error {
	p.cancel()
	return p.PipeReader.Close()
}
