package api

import (
	"context"

	"lodge.dev/lodge/internal/client/calls"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveCalls() {
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.ListCalls) (manage.Page[delivery.Call], error) {
		page, err := calls.Client{Gateway: g}.Page(ctx, calls.Filter{Function: in.Function, State: delivery.State(in.State)}, in.Limit, in.Page)
		return manage.Page[delivery.Call]{Items: append([]delivery.Call{}, page.Calls...), Next: page.NextToken}, err
	})
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, _ *manage.GetQueue) (delivery.Summary, error) {
		return calls.Client{Gateway: g}.Summary(ctx)
	})
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.GetCall) (delivery.Call, error) {
		return calls.Client{Gateway: g}.Get(ctx, in.ID)
	})
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.CancelCall) (delivery.Call, error) {
		return calls.Client{Gateway: g}.Cancel(ctx, in.ID)
	})
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.RedriveCall) (delivery.Call, error) {
		return calls.Client{Gateway: g}.Redrive(ctx, in.ID)
	})
}

// handleAtGateway serves an operation that storage answers at once, through the tenant's gateway.
func handleAtGateway[In manage.Request[Out], Out any](s *Server, do func(context.Context, *gateway.Client, *In) (Out, error)) {
	handle(s, func(ctx context.Context, c *call, in *In) (out Out, err error) {
		g, err := s.gateway(c)
		if err != nil {
			return out, err
		}
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		return do(ctx, g, in)
	})
}
