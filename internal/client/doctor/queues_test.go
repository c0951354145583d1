package doctor

import (
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

func TestQueues(t *testing.T) {
	publishes := func(c *chain, kind string) {
		c.fn.Spec.Invocation = &fissionv1.Invocation{OnFailure: &fissionv1.Destination{Topic: &fissionv1.TopicDestination{MessageQueueType: kind}}}
	}
	for name, tt := range map[string]struct {
		plant           func(*chain)
		function, queue string
	}{
		"a destination with a trigger's broker": {plant: func(c *chain) { publishes(c, fissionv1.QueueKafka) }},
		"a built-in destination":                {plant: func(c *chain) { publishes(c, fissionv1.QueueBuiltIn) }},
		"a destination without a broker":        {plant: func(c *chain) { publishes(c, fissionv1.QueueRedis) }, function: lodgev1.ReasonNoBroker},
		"a plan of one pod": {
			plant:    func(c *chain) { publishes(c, fissionv1.QueueKafka); c.planKnown, c.plan.Pods = true, 1 },
			function: lodgev1.ReasonLimitExceeded,
		},
		"a function that crashes": {plant: func(c *chain) { c.fails("Crashed") }, function: "Crashed", queue: "Crashed"},
		"before a migration":      {plant: func(c *chain) { c.specsOnly = true }, queue: lodgev1.ReasonAwaitsConsent},
	} {
		c, queue := newChain(), &fissionv1.MessageQueueTrigger{}
		queue.Spec.MessageQueueType, queue.Spec.FunctionReference = fissionv1.QueueKafka, c.timer.Spec.FunctionReference
		status.SetReady(queue, lodgev1.ReasonConsuming, "")
		c.inventory = newInventory(append(c.kinds, kindShelf{"MessageQueueTrigger", queue, shelf[status.Object]{"acme": {queue}}}))
		tt.plant(c)
		c.objects(t.Context())
		if function, trigger := c.checks[0], c.checks[4]; function.Reason != tt.function || trigger.Reason != tt.queue {
			t.Errorf("%s: got %+v and %+v", name, function, trigger)
		}
	}
}
