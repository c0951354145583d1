// Package broker is what the executor and a tenant's connector pod tell each other.
//
// The executor sends what to consume, and hears how each part is doing. Secrets
// never pass through it: the connector reads them with the tenant's own account.
package broker

const (
	// Command is the argument of the lodge program that runs a connector.
	Command = "connector"
	// Port is where it listens.
	Port = 8000

	// EnvNamespace is the tenant.
	EnvNamespace = "LODGE_NAMESPACE"
	// EnvToken is the bearer token that the executor shows.
	EnvToken = "LODGE_CONNECTOR_TOKEN"
	// EnvRouterURL is the router's internal port, for calls by name and for the outbox.
	EnvRouterURL = "LODGE_ROUTER_URL"

	// HealthPath needs no token.
	HealthPath = "/healthz"
	// AssignmentPath takes a PUT of an [Assignment], and answers a [Report]. With
	// ?after=N it waits until the report's Serial differs from N, for 20 seconds at most.
	AssignmentPath = "/v1/assignment"
)

// Assignment is all that a connector should be doing. A part that has not changed is left running.
type Assignment struct {
	Triggers []Trigger `json:"triggers"`
	// Outlets are where the events of the tenant's outbox go. Without any, the outbox is not asked.
	Outlets []Outlet `json:"outlets,omitempty"`
}

// Connection says how to reach a broker.
type Connection struct {
	// Type is a messageQueueType.
	Type string `json:"type"`
	// Settings are a trigger's metadata. They make one set with the keys of Secret, which win.
	Settings map[string]string `json:"settings,omitempty"`
	Secret   string            `json:"secret,omitempty"`
}

// Trigger is a MessageQueueTrigger, as far as a connector needs it.
type Trigger struct {
	Name       string `json:"name"`
	UID        string `json:"uid"`
	Generation int64  `json:"generation"`
	Connection
	// Classic is for mqtkind fission, whose headers and error messages differ from those of keda.
	Classic bool `json:"classic,omitempty"`
	// Function may have an alias or a version after a colon.
	Function      string `json:"function"`
	Topic         string `json:"topic"`
	ResponseTopic string `json:"respTopic,omitempty"`
	ErrorTopic    string `json:"errorTopic,omitempty"`
	MaxRetries    int    `json:"maxRetries"`
	ContentType   string `json:"contentType,omitempty"`
	// Paused is for a trigger on a built-in topic that cannot be served for now. It keeps its place, and gets no event.
	Paused bool `json:"paused,omitempty"`
}

// Outlet takes the events that have its Type, and Name for their Secret. Name is empty for those that name none.
type Outlet struct {
	Name string `json:"name"`
	Connection
}

// Key is an outlet's in a [Report].
func (o Outlet) Key() string { return o.Type + "/" + o.Name }

// Report is how a connector is doing.
type Report struct {
	// Serial changes when any State's Reason, Message or Generation does.
	Serial int64 `json:"serial"`
	// Triggers are by UID, and Outlets by [Outlet.Key].
	Triggers map[string]State `json:"triggers"`
	Outlets  map[string]State `json:"outlets,omitempty"`
}

// State is that of a trigger or an outlet.
type State struct {
	Generation int64 `json:"generation,omitempty"`
	// Reason is one of those in api/lodge/v1 for queues. No Message holds a credential.
	Reason  string `json:"reason"`
	Message string `json:"message,omitempty"`
	// Delivered and Failed count messages since the connector started, and LastFailure says why the last one failed.
	Delivered   int64  `json:"delivered,omitempty"`
	Failed      int64  `json:"failed,omitempty"`
	LastFailure string `json:"lastFailure,omitempty"`
}
