package api

import (
	"context"

	"lodge.dev/lodge/internal/client/key"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveKeys() {
	ring := func(in manage.InFunction, route string) key.Ring {
		return key.Ring{Cluster: s.Cluster, Namespace: in.Tenant, Function: in.Function, Route: route}
	}
	handle(s, func(ctx context.Context, _ *call, in *manage.GetKeys) (manage.Keys, error) {
		return ring(in.InFunction, in.Route).List(ctx)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.CreateKey) (manage.IssuedKey, error) {
		made, err := ring(in.InFunction, in.Body.Route).Create(ctx, in.Body.Name)
		c.Detail = made.Name
		return made, err
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.RevokeKey) (manage.Key, error) {
		return ring(in.InFunction, in.Route).Revoke(ctx, in.Name, in.Open)
	})
}
