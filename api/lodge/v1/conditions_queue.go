package v1

// AnnotationConsume on a MessageQueueTrigger, set to "true", starts one that was stored before Lodge served the kind.
const AnnotationConsume = "lodge.dev/consume"

// ConditionConsented on a MessageQueueTrigger records whether it may start. Once true, it stays so.
const ConditionConsented = "Consented"

// Reasons of a MessageQueueTrigger's Ready condition.
const (
	// ReasonConsuming: messages are delivered as they come.
	ReasonConsuming = "Consuming"
	// ReasonConnecting: the connector is starting, or has not yet heard from the broker.
	ReasonConnecting = "Connecting"
	// ReasonAwaitsConsent: the trigger is older than Lodge's serving of its kind, so its owner may run a consumer of their own.
	ReasonAwaitsConsent = "AwaitsConsent"
	// ReasonBrokerAway: the broker does not answer, or lacks the topic. The connector keeps trying.
	ReasonBrokerAway = "BrokerAway"
	// ReasonBrokerDenied: the broker refuses the credentials. The connector reads the Secret again and keeps trying.
	ReasonBrokerDenied = "BrokerDenied"
	// ReasonBadQueueSettings: a setting is missing or malformed, or the type is not served.
	ReasonBadQueueSettings = "BadQueueSettings"
	// ReasonMessageStuck: a message can be neither delivered nor put into the error topic, and so is not acknowledged.
	ReasonMessageStuck = "MessageStuck"
)

// ReasonNoBroker is about a Function: a topic destination names no Secret, and no trigger of its type says where the broker is.
const ReasonNoBroker = "NoBroker"
