package router

import (
	"context"
	"errors"
	"syscall"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
)

// checker asks pods for the signs of life that the holder wants, off the calls' path.
type checker struct {
	upstream *proxy.Proxy
	status   func(context.Context, fetcherapi.Pod) (fetcherapi.Status, error)
}

func (c checker) find(ctx context.Context, check holder.Check) holder.Finding {
	if check.Part == holder.Fetcher {
		// A refusal comes from a node that runs: the fetcher may be restarting beside a runtime that works.
		if _, err := c.status(ctx, check.Pod); err == nil || errors.Is(err, syscall.ECONNREFUSED) {
			return holder.Alive
		}
		return holder.Mute
	}
	switch err := c.upstream.Ping(ctx, check.Pod); {
	case err == nil:
		return holder.Alive
	case errors.Is(err, proxy.ErrTimeout):
		return holder.Mute
	default:
		return holder.Unreachable
	}
}
