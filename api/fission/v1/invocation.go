package v1

// InvocationMode says how a trigger's calls are delivered.
type InvocationMode string

// The modes. Without one, a route's caller chooses, and a timer's calls are synchronous.
const (
	// InvokeAsync stores each call, and delivers it at least once.
	InvokeAsync InvocationMode = "async"
	// InvokeSync refuses a caller who asks for that.
	InvokeSync InvocationMode = "sync"
)

// Duration is a length of time such as 500ms or 1h30m. Every value that the API server accepts parses.
//
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^([0-9]{1,6}([.][0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3}$`
type Duration string

// Invocation tunes a function's asynchronous calls. Every function takes them, with or without it.
type Invocation struct {
	// +optional
	Retry *Retry `json:"retry,omitempty"`
	// MaxAge is how long a call is tried, from the time that it is first due. Unset means 6h.
	// +optional
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration("0s") && duration(self) <= duration("168h")`,message="maxAge must be above 0 and at most 168h"
	MaxAge Duration `json:"maxAge,omitempty"`
	// OnSuccess is told of a call that has succeeded.
	// +optional
	OnSuccess *Destination `json:"onSuccess,omitempty"`
	// OnFailure is told of a call that has died. The call is a dead letter all the same.
	// +optional
	OnFailure *Destination `json:"onFailure,omitempty"`
}

// Retry says how often a failed call is tried, and how long it waits in between.
//
// +kubebuilder:validation:XValidation:rule=`duration(self.?backoffCap.orValue("5m")) >= duration(self.?backoffBase.orValue("1s"))`,message="backoffCap, 5m if unset, must be at least backoffBase"
type Retry struct {
	// MaxAttempts includes the first. Unset means 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	MaxAttempts *int32 `json:"maxAttempts,omitempty"`
	// BackoffBase is the wait after the first attempt. It doubles with each. Unset means 1s.
	// +optional
	BackoffBase Duration `json:"backoffBase,omitempty"`
	// BackoffCap is the longest wait. Unset means 5m.
	// +optional
	BackoffCap Duration `json:"backoffCap,omitempty"`
	// Jitter makes each wait a random part of its length. Unset means true.
	// +optional
	Jitter *bool `json:"jitter,omitempty"`
}

// Destination is told how an asynchronous call has ended.
//
// +kubebuilder:validation:XValidation:rule="has(self.function) != has(self.topic)",message="one of function and topic is required"
type Destination struct {
	// +optional
	Function *FunctionDestination `json:"function,omitempty"`
	// +optional
	Topic *TopicDestination `json:"topic,omitempty"`
}

// FunctionDestination is a function of the same namespace.
//
// +kubebuilder:validation:XValidation:rule=`self.?alias.orValue("") == "" || self.?version.orValue("") == ""`,message="alias and version exclude each other"
type FunctionDestination struct {
	// Type is stored but ignored.
	// +optional
	// +kubebuilder:validation:Enum=name
	Type FunctionReferenceType `json:"type,omitempty"`
	// Name is that of the Function.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Alias names a FunctionAlias of the function.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Alias string `json:"alias,omitempty"`
	// Version names a FunctionVersion of the function.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Version string `json:"version,omitempty"`
	// FunctionWeights must be empty. It is here because Fission's clients send it as null.
	// +optional
	// +nullable
	// +kubebuilder:validation:MaxProperties=0
	FunctionWeights map[string]int `json:"functionweights,omitempty"`
}

// TopicDestination is a built-in topic, or one of the tenant's broker.
type TopicDestination struct {
	// MessageQueueType is statestore for a built-in topic, or else the type of broker.
	// +kubebuilder:validation:Enum=statestore;kafka;nats-jetstream;rabbitmq;redis;aws-sqs-queue
	MessageQueueType string `json:"messageQueueType"`
	// Topic is the topic's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=249
	Topic string `json:"topic"`
	// Secret holds the broker's address and credentials, under the keys that a MessageQueueTrigger has.
	// Without it, the broker is that of the tenant's oldest trigger of this type.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Secret string `json:"secret,omitempty"`
}
