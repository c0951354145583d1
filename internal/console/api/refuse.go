package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/protocol/manage"
)

// statusCallerGone is nginx's, and is seen only in metrics and the audit log.
const statusCallerGone = 499

// faultsTold bounds those of one request that its refusal names.
const faultsTold = 10

func notFound(format string, args ...any) *manage.Error {
	return manage.NotFoundf(format, args...)
}

func invalid(format string, args ...any) *manage.Error {
	return manage.Invalidf(format, args...)
}

func conflict(format string, args ...any) *manage.Error {
	return manage.Conflictf(format, args...)
}

func unavailable(format string, args ...any) *manage.Error {
	refusal := manage.Errorf(http.StatusServiceUnavailable, manage.ReasonUnavailable, format, args...)
	refusal.RetryAfter = 2
	return refusal
}

func isUnauthenticated(err error) bool {
	p := problem.As(err)
	return p != nil && p.Status == http.StatusUnauthorized
}

// refusalOf words an error for the caller. What is the platform's fault goes to the log, since it may name the platform's insides.
func (s *Server) refusalOf(ctx context.Context, c *call, err error) *manage.Error {
	if refusal := classify(err); refusal != nil {
		// Lodge's other parts call a tenant by its name in Kubernetes.
		refusal.Detail = strings.ReplaceAll(refusal.Detail, "namespace "+strconv.Quote(c.Tenant.Name), "tenant "+strconv.Quote(c.Tenant.Name))
		return refusal
	}
	s.Log.ErrorContext(ctx, "a request failed", "request", c.id, "tenant", c.Tenant.Name, "error", err)
	return unavailable("a part of the platform does not answer as it should; its operator can find the cause under request %s", c.id)
}

// classify returns nil for an error that is not the caller's business.
func classify(err error) *manage.Error {
	if refusal, ok := errors.AsType[*manage.Error](err); ok {
		return new(*refusal)
	}
	if p := problem.As(err); p != nil {
		return &manage.Error{Problem: *p}
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return manage.Errorf(http.StatusRequestEntityTooLarge, manage.ReasonTooLarge, "the body may have %d bytes", tooLarge.Limit)
	}
	if advised, ok := errors.AsType[*advice.Error](err); ok {
		refusal := invalid("%v", err)
		refusal.Advice, refusal.Function = string(advised.Action), advised.Function
		return refusal
	}
	overQuota := apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
	switch {
	case errors.Is(err, context.Canceled):
		return manage.Errorf(statusCallerGone, manage.ReasonFailed, "the request was cancelled")
	case apierrors.IsNotFound(err):
		return notFound("%v", err)
	case apierrors.IsAlreadyExists(err), apierrors.IsConflict(err):
		return conflict("%v", err)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err), overQuota:
		return invalid("%v", err)
	default:
		return nil
	}
}

// label sets the headers of a refusal, and completes it.
func label(header http.Header, refusal *manage.Error) {
	refusal.Title, refusal.RequestID = http.StatusText(refusal.Status), header.Get(problem.HeaderRequestID)
	header.Set("Content-Type", problem.ContentType)
	header.Set(problem.HeaderReason, refusal.Reason)
	if refusal.Transient() {
		header.Set("Retry-After", strconv.Itoa(refusal.RetryAfter))
	}
	if refusal.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
}

func refuse(w http.ResponseWriter, refusal *manage.Error) {
	label(w.Header(), refusal)
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal) // fails only when the caller has gone
}

// rewordRefusal gives Huma's refusals of a request the API's one shape. It leaves out the values, which may be secrets.
func rewordRefusal(exchange huma.Context, _ string, body any) (any, error) {
	model, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	detail, reason := model.Detail, manage.ReasonInvalid
	for _, fault := range model.Errors[:min(len(model.Errors), faultsTold)] {
		detail += "; " + strings.TrimPrefix(fault.Location+": "+fault.Message, ": ")
	}
	if model.Status == http.StatusRequestEntityTooLarge {
		reason = manage.ReasonTooLarge
	}
	refusal := manage.Errorf(model.Status, reason, "%s", detail)
	_, w := humago.Unwrap(exchange)
	label(w.Header(), refusal)
	return refusal, nil
}
