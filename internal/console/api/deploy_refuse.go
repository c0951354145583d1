package api

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/protocol/manage"
)

// maxCauseBytes has room for all the mistakes that a project lists at once.
const maxCauseBytes = 32 << 10

// deployRefusal words the error of a deploy, which may have several causes. The first decides the status.
func (s *Server) deployRefusal(ctx context.Context, c *call, err error) *manage.Error {
	joined, several := err.(interface{ Unwrap() []error })
	if !several {
		if refusal := deployFault(err); refusal != nil {
			return refusal
		}
		refusal := s.refusalOf(ctx, c, err)
		if restore, ok := errors.AsType[*deploy.RestoreError](err); ok {
			refusal.Detail = "not all of " + restore.Function + " could be put back; deploy again: " + refusal.Detail
		}
		return refusal
	}
	var first *manage.Error
	for _, cause := range joined.Unwrap() {
		if refusal := s.deployRefusal(ctx, c, cause); first == nil {
			first = refusal
		} else {
			first.Detail = clipCause(first.Detail + "\n" + refusal.Detail)
			first.Log, first.Advice = cmp.Or(first.Log, refusal.Log), cmp.Or(first.Advice, refusal.Advice)
		}
	}
	return first
}

func clipCause(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxCauseBytes)], "")
}

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// deployFault returns nil for an error that is not the fault of whoever deploys.
func deployFault(err error) *manage.Error {
	known := classify(err)
	// These errors name the platform's addresses and accounts.
	unreachable := has[*net.OpError](err) || has[*url.Error](err)
	platforms := unreachable || has[*apierrors.StatusError](err) && known == nil

	refusal := invalid("")
	refusal.Detail = clipCause(err.Error())
	if advised, ok := errors.AsType[*advice.Error](err); ok {
		refusal.Advice, refusal.Function = string(advised.Action), advised.Function
	}
	build, _ := errors.AsType[*deploy.BuildError](err)
	request, _ := errors.AsType[*deploy.RequestError](err)
	switch {
	case has[*deploy.TimeoutError](err) && platforms:
		return manage.Errorf(http.StatusUnprocessableEntity, manage.ReasonTimedOut, "timed out")
	case platforms, errors.Is(err, context.Canceled):
		return nil
	case has[*deploy.TimeoutError](err):
		// Not 408, which clients repeat by themselves.
		refusal.Reason = manage.ReasonTimedOut
	case build != nil:
		refusal.Reason, refusal.Log = manage.ReasonBuildFailed, build.Log
	case has[*deploy.RunError](err):
		refusal.Reason = manage.ReasonCannotRun
	case has[*deploy.RouteError](err):
		refusal.Reason = manage.ReasonRouteFailed
	case errors.Is(err, deploy.ErrOvertaken):
		refusal.Status, refusal.Reason = http.StatusConflict, manage.ReasonConflict
	case request != nil:
		if request.Remedy != "" {
			refusal.Detail = strings.Replace(refusal.Detail, request.Remedy, "ask the operator to move it to Lodge's", 1)
		}
	case has[*project.Mistake](err):
	case has[*bundle.Error](err):
		refusal.Reason = manage.ReasonInvalidCode
	case known == nil:
		return nil
	case has[*http.MaxBytesError](err):
		return known
	default:
		known.Detail = refusal.Detail
		return known
	}
	return refusal
}
