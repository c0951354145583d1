package delivery

import (
	"fmt"
	"regexp"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// The paths below [TenantPrefix], to which routers forward.
const (
	// TopicsPath answers a GET with a list of [Topic]. Below it, POST /{topic} publishes its body and answers [Published]; it takes
	// mqtype and secret. GET /{topic} answers a [Peek], and takes limit and before. DELETE /{topic} empties it and answers [Counted].
	TopicsPath = "/topics"
	// OutboxPath is the connector's. A POST of a [Claim] is answered with a list of [Outgoing], and a POST to /settle takes a list of [Settlement].
	OutboxPath = "/outbox"
)

// SubscriptionsPath is the executor's. Below [TenantPrefix], a PUT of a broker.Assignment sets all of a tenant's
// triggers on built-in topics, and is answered with their broker.Report once they miss no event.
// Below /v1, a GET answers with the report of every tenant that has any, by namespace.
const SubscriptionsPath = "/subscriptions"

// BuiltIn is the messageQueueType of the topics that storage keeps.
const BuiltIn = fissionv1.QueueBuiltIn

// A function learns from these which event of a built-in topic it has.
const (
	HeaderTopic         = "X-Fission-MQTrigger-Topic"
	HeaderResponseTopic = "X-Fission-MQTrigger-RespTopic"
	HeaderErrorTopic    = "X-Fission-MQTrigger-ErrorTopic"
	HeaderEventSeq      = "X-Lodge-Event-Seq"
)

// MaxTopicName bounds the name of any topic.
const MaxTopicName = 249

var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)

// CheckTopicName says why no built-in topic can have this name.
func CheckTopicName(name string) error {
	if name == "." || name == ".." {
		return fmt.Errorf("%q cannot be a topic's name, since no URL can hold it", name)
	}
	if len(name) > MaxTopicName || !topicName.MatchString(name) {
		return fmt.Errorf("a topic's name has 1 to %d letters, digits, dots, dashes and underscores, unlike %.80q", MaxTopicName, name)
	}
	return nil
}

// Topic is what a tenant is told of a built-in topic.
type Topic struct {
	Name string `json:"name"`
	// Head is the number of the newest event that was published.
	Head int64 `json:"head"`
	// Events and Bytes are what is kept. Dropped counts the events that went for age, for room or by a purge.
	Events   int64        `json:"events"`
	Bytes    int64        `json:"bytes"`
	Dropped  int64        `json:"dropped"`
	Triggers []Subscriber `json:"triggers,omitempty"`
}

// Subscriber is a trigger's place in a topic.
type Subscriber struct {
	Name        string `json:"name"`
	Backlog     int64  `json:"backlog"`
	Paused      bool   `json:"paused,omitempty"`
	Delivered   int64  `json:"delivered"`
	Failed      int64  `json:"failed"`
	LastFailure string `json:"lastFailure,omitempty"`
	// Stuck says why the next event does not get through.
	Stuck string `json:"stuck,omitempty"`
}

// Published says that an event is committed. One for a broker has no Seq.
type Published struct {
	Published bool  `json:"published"`
	Seq       int64 `json:"seq,omitempty"`
}

// Peek has the newest events that a topic keeps, oldest first.
type Peek struct {
	Head   int64    `json:"head"`
	Events []Peeked `json:"events"`
}

// Peeked is an event in Fission's shape, in which Type is the content type.
type Peeked struct {
	Seq     int64     `json:"seq"`
	Type    string    `json:"type"`
	Payload []byte    `json:"payload"`
	At      time.Time `json:"at"`
}

// Counted says how many events were deleted or sent again.
type Counted struct {
	Count int64 `json:"count"`
}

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

// CheckSize says why an event is too large.
func (e Event) CheckSize() error {
	if len(e.Body) > MaxBodyBytes {
		return fmt.Errorf("an event has at most %d KiB, and this one has %d bytes", MaxBodyBytes>>10, len(e.Body))
	}
	return nil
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
