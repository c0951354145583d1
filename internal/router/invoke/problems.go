package invoke

import (
	"errors"
	"net/http"
	"os"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
)

func (c *Call) problemOf(err error) *problem.Problem {
	switch {
	case errors.Is(err, proxy.ErrIdle):
		return problem.New(http.StatusGatewayTimeout, lodgev1.ReasonStreamIdle, "function %q sent nothing for %s", c.result.Function.Name, c.limits.Silence)
	case errors.Is(err, proxy.ErrTimeout):
		return problem.New(http.StatusGatewayTimeout, lodgev1.ReasonFunctionTimeout, "function %q did not finish within %s", c.result.Function.Name, c.limits.Timeout)
	case errors.Is(err, proxy.ErrRequest):
		return BadBody(err)
	case errors.Is(err, proxy.ErrSilent):
		return problem.New(http.StatusBadGateway, lodgev1.ReasonNoAnswer, "the pod of function %q went silent during the call; its node may be lost", c.result.Function.Name)
	default:
		return problem.New(http.StatusBadGateway, lodgev1.ReasonNoAnswer, "function %q gave no valid answer; its process may have exited", c.result.Function.Name)
	}
}

func endingOf(err error) holder.Ending {
	switch {
	case err == nil, errors.Is(err, proxy.ErrRequest), errors.Is(err, proxy.ErrBodyPending):
		return holder.Blameless
	case errors.Is(err, proxy.ErrTimeout):
		return holder.TimedOut
	case errors.Is(err, proxy.ErrCallerGone):
		return holder.HungUp
	default:
		return holder.Lost
	}
}

// hungUp reaches only a caller who has closed no more than its sending side, or whom a router's
// end has cut off. It has no Retry-After, since the call may have run.
func hungUp() *problem.Problem {
	return problem.New(http.StatusBadGateway, lodgev1.ReasonCallAbandoned, "the caller closed its side of the connection, or the router stopped, before the answer came")
}

// BadBody is the problem for an error in reading a request's body.
func BadBody(err error) *problem.Problem {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(large.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return problem.New(http.StatusRequestTimeout, lodgev1.ReasonInvalidRequest, "the request's body did not arrive in time")
	}
	return problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidRequest, "the request cannot be read: %v", err)
}

// TooLarge is not a 429, because sending the same body later will not help.
func TooLarge(limit int64) *problem.Problem {
	p := membership.OverLimit("requestBytes", limit)
	p.Status, p.RetryAfter = http.StatusRequestEntityTooLarge, 0
	return p
}

// Unavailable says that this router cannot take a call now.
func Unavailable(format string, args ...any) *problem.Problem {
	p := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonRouterUnavailable, format, args...)
	p.RetryAfter = 1
	return p
}
