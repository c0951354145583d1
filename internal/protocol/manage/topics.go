package manage

import (
	"net/http"

	"lodge.dev/lodge/internal/protocol/delivery"
)

const topicPath = tenantPath + "/topics/{topic}"

// InTopic is embedded in a request for one topic.
type InTopic struct {
	Tenant string `path:"tenant" doc:"The tenant's name."`
	Topic  string `path:"topic" maxLength:"249" doc:"The topic's name."`
}

// EventSpec is an event to be published.
type EventSpec struct {
	Body        []byte `json:"body,omitempty"`
	ContentType string `json:"contentType,omitempty" maxLength:"255" pattern:"^[ -~]*$"`
	Broker      string `json:"broker,omitempty" doc:"A kind of broker, such as kafka. By default the topic is a built-in one."`
	Secret      string `json:"secret,omitempty" doc:"The secret that names that broker."`
}

// ListTopics lists the built-in topics that have an event or a trigger.
type ListTopics struct {
	Returns[Page[delivery.Topic]]
	InTenant
	Paging
}

// Op implements [Request].
func (ListTopics) Op() Op {
	return Op{
		ID: "listTopics", Method: http.MethodGet, Path: tenantPath + "/topics", Needs: View,
		Topic: "Topics", Summary: "List the built-in topics that have an event or a trigger",
	}
}

// PublishEvent publishes one event.
type PublishEvent struct {
	Returns[delivery.Published]
	InTopic
	Body EventSpec
}

// Op implements [Request].
func (PublishEvent) Op() Op {
	return Op{
		ID: "publishEvent", Method: http.MethodPost, Path: topicPath + "/events", Needs: Deploy,
		Topic: "Topics", Summary: "Publish one event", ChangesNothing: true,
	}
}

// PeekTopic reads the newest events that a topic keeps.
type PeekTopic struct {
	Returns[delivery.Peek]
	InTopic
	Count  int   `query:"count" minimum:"1" maximum:"100" default:"10"`
	Before int64 `query:"before" doc:"Only events with a lower number."`
}

// Op implements [Request].
func (PeekTopic) Op() Op {
	return Op{
		ID: "peekTopic", Method: http.MethodGet, Path: topicPath + "/events", Needs: Deploy,
		Topic: "Topics", Summary: "Read the newest events that a topic keeps",
	}
}

// PurgeTopic deletes a topic's events, also those that triggers have yet to get.
type PurgeTopic struct {
	Returns[delivery.Counted]
	InTopic
}

// Op implements [Request].
func (PurgeTopic) Op() Op {
	return Op{
		ID: "purgeTopic", Method: http.MethodDelete, Path: topicPath + "/events", Needs: Deploy,
		Topic: "Topics", Summary: "Delete a topic's events, also those that triggers have yet to get",
	}
}
