package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	maxHeaderBytes  = 32 << 10
	answerPartBytes = 32 << 10
)

func (s *Server) serveInvocations() {
	handle(s, func(ctx context.Context, c *call, in *manage.Invoke) (manage.Answer, error) {
		began := time.Now()
		resp, err := s.invoke(ctx, c, in.Function, in.Body)
		if err != nil {
			return manage.Answer{}, err
		}
		defer resp.Body.Close()
		// An answer that breaks off is the function's doing, and what has come of it helps to find out why.
		// One that has no room is cut short too: a refusal would have the call repeated.
		body, err := c.hold.ReadAll(io.LimitReader(resp.Body, manage.MaxInvocationBytes+1))
		return manage.Answer{
			Status: resp.StatusCode, Headers: resp.Header, Body: body[:min(len(body), manage.MaxInvocationBytes)],
			Truncated: err != nil || len(body) > manage.MaxInvocationBytes, DurationMS: float64(time.Since(began).Microseconds()) / 1000,
		}, nil
	})
	handleStream(s, func(ctx context.Context, c *call, in *manage.StreamInvoke, send func(manage.AnswerPart)) error {
		ctx, cancel := context.WithTimeout(ctx, changeTimeout)
		defer cancel()
		resp, err := s.invoke(ctx, c, in.Function, in.Body)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		send(manage.AnswerPart{Status: resp.StatusCode, Headers: resp.Header})
		for part := make([]byte, answerPartBytes); err == nil; {
			var n int
			if n, err = resp.Body.Read(part); n > 0 {
				send(manage.AnswerPart{Body: part[:n]})
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return manage.Errorf(http.StatusBadGateway, lodgev1.ReasonNoAnswer, "the function's answer broke off")
	})
}

// invoke sends nothing of the request to the API but its invocation, so the caller's token stays here.
func (s *Server) invoke(ctx context.Context, c *call, function string, in manage.Invocation) (*http.Response, error) {
	request, err := callOf(function, in)
	if err != nil {
		return nil, err
	}
	// A refusal has the API's id, under which the function's log should have the call.
	if request.Header.Get(problem.HeaderRequestID) == "" {
		request.Header.Set(problem.HeaderRequestID, c.id)
	}
	g, err := s.gateway(c)
	if err != nil {
		return nil, err
	}
	resp, err := g.Invoke(ctx, request)
	if isUnauthenticated(err) {
		// It is the console's token that the gateway refuses, and not the caller's.
		return nil, errors.New(err.Error())
	}
	return resp, err
}

// callOf refuses what the gateway would take for its own, or what could not reach the function as it was given.
func callOf(function string, in manage.Invocation) (gateway.Call, error) {
	request := gateway.Call{Function: strings.TrimSuffix(function+":"+in.Version, ":"), Method: http.MethodGet, Path: in.Path}
	if len(in.Body) > manage.MaxInvocationBytes {
		return request, manage.Errorf(http.StatusRequestEntityTooLarge, manage.ReasonTooLarge, "a call's body may have %d MiB", manage.MaxInvocationBytes>>20)
	}
	if len(in.Body) > 0 {
		request.Method, request.Body = http.MethodPost, bytes.NewReader(in.Body)
	}
	request.Method = cmp.Or(strings.ToUpper(in.Method), request.Method)
	if !httpguts.ValidHeaderFieldName(request.Method) || request.Method == http.MethodConnect {
		return request, invalid("a function cannot be called with the method %.20q", in.Method)
	}
	target, err := url.Parse("http://function/" + strings.TrimPrefix(in.Path, "/"))
	if err != nil {
		return request, invalid("the path has a control character, or a %% that starts no escape")
	}
	climbs := slices.ContainsFunc(strings.Split(target.Path, "/"), func(segment string) bool { return segment == "." || segment == ".." })
	if climbs || strings.Contains(target.EscapedPath(), "//") {
		return request, invalid("give a path like /orders/7, without a host, and without empty, . or .. parts")
	}
	if request.Header, err = headerOf(in.Headers); err == nil && in.Async {
		request.Header.Set(headers.InvokeMode, string(fissionv1.InvokeAsync))
	}
	return request, err
}

func headerOf(given map[string][]string) (http.Header, error) {
	ofConnection := []string{
		"Host", "Connection", "Content-Length", "Expect", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade",
	}
	header, size := http.Header{}, 0
	for name, values := range given {
		name = http.CanonicalHeaderKey(name)
		lodges := headers.Lodges(name) && name != headers.Delay
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, invalid("%.64q cannot be the name of a header", name)
		case lodges, slices.Contains(ofConnection, name):
			return nil, invalid("the header %.64s is set by Lodge, so a call cannot have it", name)
		}
		for _, value := range values {
			if !httpguts.ValidHeaderFieldValue(value) {
				return nil, invalid("the header %.64s has a line end or another control character", name)
			}
			size += len(name) + len(value)
			header.Add(name, value)
		}
	}
	if size > maxHeaderBytes {
		return nil, invalid("a call's headers may have %d KiB", maxHeaderBytes>>10)
	}
	return header, nil
}
