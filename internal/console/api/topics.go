package api

import (
	"cmp"
	"context"
	"net/http"

	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/client/secret"
	"lodge.dev/lodge/internal/client/topic"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveTopics() {
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.ListTopics) (manage.Page[delivery.Topic], error) {
		all, err := topic.Client{Gateway: g}.List(ctx)
		if err != nil {
			return manage.Page[delivery.Topic]{}, err
		}
		return paged(all, in.Paging, func(each delivery.Topic) string { return each.Name })
	})
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.PublishEvent) (delivery.Published, error) {
		spec := in.Body
		if spec.Secret != "" {
			if err := (secret.Store{Client: s.Cluster, Namespace: in.Tenant, Customer: true}).Require(ctx, spec.Secret); err != nil {
				return delivery.Published{}, err
			}
		}
		return topic.Client{Gateway: g}.Publish(ctx, delivery.Event{
			Topic: in.Topic, Type: cmp.Or(spec.Broker, delivery.BuiltIn), Secret: spec.Secret,
			ContentType: cmp.Or(spec.ContentType, http.DetectContentType(spec.Body)), Body: spec.Body,
		})
	})
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.PeekTopic) (delivery.Peek, error) {
		return topic.Client{Gateway: g}.Peek(ctx, in.Topic, in.Count, in.Before)
	})
	handleAtGateway(s, func(ctx context.Context, g *gateway.Client, in *manage.PurgeTopic) (purged delivery.Counted, err error) {
		purged.Count, err = topic.Client{Gateway: g}.Purge(ctx, in.Topic)
		return purged, err
	})
}
