package delivery

import "time"

// The paths below [TenantPrefix], to which routers forward.
const (
	// TopicsPath answers a GET with the tenant's built-in topics. Below it, POST /{topic} publishes its body, and GET /{topic} peeks.
	TopicsPath = "/topics"
	// OutboxPath is the connector's. A POST of a [Claim] is answered with a list of [Outgoing], and a POST to /settle takes a list of [Settlement].
	OutboxPath = "/outbox"
)

// SubscriptionsPath is the executor's. Below [TenantPrefix], a PUT of a broker.Assignment sets all of a tenant's
// triggers on built-in topics, and is answered with their broker.Report once they miss no event.
// Below /v1, a GET answers with the report of every tenant that has any, by namespace.
const SubscriptionsPath = "/subscriptions"

// Event is a message on its way to a topic.
type Event struct {
	// Type is a messageQueueType. An event for a broker waits in the tenant's outbox.
	Type  string `json:"type"`
	Topic string `json:"topic"`
	// Secret names the broker, as in a topic destination.
	Secret      string `json:"secret,omitempty"`
	ContentType string `json:"contentType,omitempty"`
	Body        []byte `json:"body"`
}

// Claim asks for events. It is answered as soon as there is one, or after Wait with none.
type Claim struct {
	Limit int           `json:"limit"`
	Wait  time.Duration `json:"wait"`
}

// Outgoing is an event that a connector has claimed. It is offered again unless it is settled within ClaimLife.
type Outgoing struct {
	ID string `json:"id"`
	Event
}

// ClaimLife is how long a connector has to publish an event.
const ClaimLife = time.Minute

// Settlement says that the broker has an event, or else why not.
type Settlement struct {
	ID    string `json:"id"`
	Error string `json:"error,omitempty"`
}
