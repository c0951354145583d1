package executor

import (
	"context"

	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/trigger/messagequeue"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/queues"
)

func (f *functions) addQueues(ctx context.Context) error {
	return messagequeue.Setup(ctx, f.manager, messagequeue.Options{
		Directory: f.directory, Status: f.status, API: f.api, Namespace: f.Namespace, Log: f.Log,
		Install: queues.Install{KafkaBrokers: f.KafkaBrokers}, StorageMesh: f.StorageMesh, TLS: f.tls,
		Connector: podspec.Connector{Image: f.ConnectorImage, PullPolicy: f.PullPolicy, RouterURL: f.internalURL(), Platform: f.Platform},
		Key:       f.signingKey, Provisioned: f.resolver.Provisioned,
		// The fleet is stored last, so whoever has it has the capacity too.
		Pods: func() (*fleet.Fleet, *capacity.Capacity) { return f.fleet.Load(), f.capacity.Load() },
	})
}
