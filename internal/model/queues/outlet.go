package queues

import (
	"net/http"
	"slices"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/broker"
)

// Destinations returns those of a function that are topics of a broker.
func Destinations(spec *fissionv1.FunctionSpec) []fissionv1.TopicDestination {
	if spec.Invocation == nil {
		return nil
	}
	var topics []fissionv1.TopicDestination
	for _, to := range []*fissionv1.Destination{spec.Invocation.OnSuccess, spec.Invocation.OnFailure} {
		if to != nil && to.Topic != nil && to.Topic.MessageQueueType != fissionv1.QueueBuiltIn {
			topics = append(topics, *to.Topic)
		}
	}
	return topics
}

// Outlet returns the broker of a destination: that of its Secret, or else that of the oldest of the tenant's
// triggers that has its type and is well formed. That trigger need not be running.
func (i Install) Outlet(to fissionv1.TopicDestination, triggers []*fissionv1.MessageQueueTrigger) (broker.Outlet, *problem.Problem) {
	if to.Secret != "" {
		return broker.Outlet{Name: to.Secret, Connection: broker.Connection{Type: to.MessageQueueType, Secret: to.Secret}}, nil
	}
	alike := slices.DeleteFunc(slices.Clone(triggers), func(obj *fissionv1.MessageQueueTrigger) bool {
		return obj.Spec.MessageQueueType != to.MessageQueueType || Check(obj) != nil
	})
	if len(alike) == 0 {
		return broker.Outlet{}, problem.New(http.StatusUnprocessableEntity, lodgev1.ReasonNoBroker,
			"events for the %s topic %q wait, since the destination names no secret and no MessageQueueTrigger has that type", to.MessageQueueType, to.Topic)
	}
	return broker.Outlet{Connection: i.connection(slices.MinFunc(alike, membership.ByAge))}, nil
}
