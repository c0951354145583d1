package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CanaryConfig shifts an HTTPTrigger's calls from one Function to another, step by step.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Trigger",type=string,JSONPath=`.spec.trigger`
// +kubebuilder:printcolumn:name="New",type=string,JSONPath=`.spec.newfunction`
// +kubebuilder:printcolumn:name="Weight",type=integer,JSONPath=`.status.weight`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type CanaryConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CanaryConfigSpec `json:"spec"`
	// +optional
	Status CanaryConfigStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *CanaryConfig) Observation() *Observed { return &o.Status.Observed }

// Ended reports whether the rollout of the present spec is over. Fission records no generation.
func (o *CanaryConfig) Ended() bool {
	current := o.Status.ObservedGeneration == o.Generation || o.Status.ObservedGeneration == 0
	return current && o.Status.Status != "" && o.Status.Status != CanaryPending
}

// CanaryConfigList is a list of CanaryConfig objects.
//
// +kubebuilder:object:root=true
type CanaryConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []CanaryConfig `json:"items"`
}

// CanaryConfigSpec describes a rollout.
//
// +kubebuilder:validation:XValidation:rule="self.newfunction != self.oldfunction",message="newfunction must differ from oldfunction",fieldPath=".newfunction"
type CanaryConfigSpec struct {
	// Trigger names the HTTPTrigger whose weights are moved.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Trigger string `json:"trigger"`
	// NewFunction gains the calls.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	NewFunction string `json:"newfunction"`
	// OldFunction loses them, and gets them back if the rollout is undone.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	OldFunction string `json:"oldfunction"`
	// WeightIncrement is the weight that moves in each round. With 0 the rollout does not start.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	WeightIncrement int `json:"weightincrement,omitempty"`
	// Duration is the length of a round, such as 2m. Below 1s, or without one, the rollout does not start.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Duration string `json:"duration,omitempty"`
	// FailureThreshold is the percentage of failed calls above which the rollout is undone.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	FailureThreshold int `json:"failurethreshold,omitempty"`
	// FailureType is stored but ignored: a call is always judged by its status code.
	// +optional
	// +kubebuilder:validation:Enum="";status-code
	FailureType string `json:"failureType,omitempty"`
}

// CanaryConfigStatus reports on a rollout.
type CanaryConfigStatus struct {
	Observed `json:",inline"`

	// Status is pending, succeeded, failed or aborted.
	// +optional
	Status string `json:"status,omitempty"`
	// Weight is the new function's, as of the start of the round.
	// +optional
	Weight int `json:"weight,omitempty"`
	// Round is the one that is under way.
	// +optional
	Round *CanaryRound `json:"round,omitempty"`
}

// The states of a rollout that Lodge sets.
const (
	CanaryPending   = "pending"
	CanarySucceeded = "succeeded"
	CanaryFailed    = "failed"
)

// CanaryRound is all that is needed to judge a round.
type CanaryRound struct {
	// Ends is when the round is judged.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[0-9-]{10}T[0-9:]{8}\.[0-9]{6}Z$`
	Ends metav1.MicroTime `json:"ends"`
	// Counts are the new function's at the start of the round.
	// +optional
	Counts []RouterCount `json:"counts,omitempty"`
	// Failure is why the rollout is about to be undone.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// RouterCount is what one run of a router has counted.
type RouterCount struct {
	// Router identifies that run of the router.
	Router string `json:"router"`
	// Calls is how many calls it has counted.
	Calls int64 `json:"calls"`
	// Errors is how many of them have failed.
	Errors int64 `json:"errors"`
}
