package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The values of messageQueueType that Lodge serves.
const (
	// QueueBuiltIn is a topic in Lodge's own database.
	QueueBuiltIn   = "statestore"
	QueueKafka     = "kafka"
	QueueJetStream = "nats-jetstream"
	QueueRabbitMQ  = "rabbitmq"
	QueueRedis     = "redis"
	QueueSQS       = "aws-sqs-queue"
)

// QueueKindClassic is the mqtkind of a trigger that Fission serves without KEDA.
const QueueKindClassic = "fission"

// MessageQueueTrigger calls a Function for each message of a topic.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Topic",type=string,JSONPath=`.spec.topic`
// +kubebuilder:printcolumn:name="Function",type=string,JSONPath=`.spec.functionref.name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type MessageQueueTrigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec MessageQueueTriggerSpec `json:"spec"`
	// +optional
	Status MessageQueueTriggerStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *MessageQueueTrigger) Observation() *Observed { return &o.Status.Observed }

// MessageQueueTriggerList is a list of MessageQueueTrigger objects.
//
// +kubebuilder:object:root=true
type MessageQueueTriggerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MessageQueueTrigger `json:"items"`
}

// MessageQueueTriggerSpec describes a subscription to a message queue.
type MessageQueueTriggerSpec struct {
	// Topic is the topic, subject, queue or list that is read.
	Topic string `json:"topic"`
	// +optional
	FunctionReference FunctionReference `json:"functionref,omitzero"`
	// MessageQueueType is statestore for a built-in topic, or kafka, nats-jetstream, rabbitmq, redis or aws-sqs-queue.
	// +optional
	MessageQueueType string `json:"messageQueueType,omitempty"`
	// Kind is keda, the default, or fission. With fission, a Kafka trigger reads the install's brokers.
	// +optional
	Kind string `json:"mqtkind,omitempty"`
	// ResponseTopic gets the function's successful answers.
	// +optional
	ResponseTopic string `json:"respTopic,omitempty"`
	// ErrorTopic is told of each message whose last attempt has failed.
	// +optional
	ErrorTopic string `json:"errorTopic,omitempty"`
	// MaxRetries is how many more attempts a message has after its first.
	// +optional
	MaxRetries int `json:"maxRetries"`
	// ContentType is the Content-Type of the calls. An event of a built-in topic keeps its own, if it has one.
	// +optional
	ContentType string `json:"contentType,omitempty"`
	// PollingInterval is stored but ignored: the consumer is always connected.
	// +optional
	PollingInterval *int32 `json:"pollingInterval,omitempty"`
	// CooldownPeriod is stored but ignored: consumers are not scaled.
	// +optional
	CooldownPeriod *int32 `json:"cooldownPeriod,omitempty"`
	// MinReplicaCount is stored but ignored: consumers are not scaled.
	// +optional
	MinReplicaCount *int32 `json:"minReplicaCount,omitempty"`
	// MaxReplicaCount is stored but ignored: consumers are not scaled.
	// +optional
	MaxReplicaCount *int32 `json:"maxReplicaCount,omitempty"`
	// Metadata holds the broker's address and settings.
	// +optional
	Metadata map[string]string `json:"metadata,omitempty"`
	// Secret names a Secret whose keys add to metadata, for credentials.
	// +optional
	Secret string `json:"secret,omitempty"`
	// PodSpec must be empty, since a tenant's triggers share one pod.
	// +optional
	PodSpec *corev1.PodSpec `json:"podspec,omitempty"`
}

// MessageQueueTriggerStatus says whether messages are delivered.
type MessageQueueTriggerStatus struct {
	Observed `json:",inline"`

	// Delivered counts the messages that the function has taken since the consumer last started.
	// +optional
	Delivered int64 `json:"delivered,omitempty"`
	// Failed counts those that it has not.
	// +optional
	Failed int64 `json:"failed,omitempty"`
	// LastFailure says why the last of those failed.
	// +optional
	LastFailure string `json:"lastFailure,omitempty"`
}
