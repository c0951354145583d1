package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TimeTrigger calls a Function on a schedule.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Cron",type=string,JSONPath=`.spec.cron`
// +kubebuilder:printcolumn:name="Function",type=string,JSONPath=`.spec.functionref.name`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.status.nextTime`
// +kubebuilder:printcolumn:name="Last",type=date,JSONPath=`.status.lastResult.time`
// +kubebuilder:printcolumn:name="Result",type=string,JSONPath=`.status.lastResult.reason`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TimeTrigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TimeTriggerSpec `json:"spec"`
	// +optional
	Status TimeTriggerStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *TimeTrigger) Observation() *Observed { return &o.Status.Observed }

// TimeTriggerList is a list of TimeTrigger objects.
//
// +kubebuilder:object:root=true
type TimeTriggerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TimeTrigger `json:"items"`
}

// TimeTriggerSpec says when and how a Function is called.
//
// +kubebuilder:validation:XValidation:rule="self.functionref.type == 'name'",message="functionref.type must be name",fieldPath=".functionref"
type TimeTriggerSpec struct {
	// Cron has five fields, six with seconds first, or a descriptor such as
	// @hourly. A CRON_TZ= prefix names the time zone.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Cron              string            `json:"cron"`
	FunctionReference FunctionReference `json:"functionref"`
	// Method is the HTTP method of the call.
	// +optional
	// +kubebuilder:default=POST
	// +kubebuilder:validation:Enum="";GET;HEAD;POST;PUT;PATCH;DELETE;CONNECT;OPTIONS;TRACE
	Method string `json:"method,omitempty"`
	// Subpath is the path that the function is called with.
	// +optional
	// +kubebuilder:default=/
	// +kubebuilder:validation:MaxLength=2048
	Subpath string `json:"subpath,omitempty"`
	// InvocationMode async stores each occurrence as an asynchronous call, which is retried and survives a change of leader.
	// +optional
	// +kubebuilder:validation:Enum="";async;sync
	InvocationMode InvocationMode `json:"invocationMode,omitempty"`
}

// TimeTriggerStatus reports on a timer.
type TimeTriggerStatus struct {
	Observed `json:",inline"`

	// NextTime is the next occurrence, or the oldest that is yet to be stored. It is written with some delay, as are lastResult and
	// lastSkipped.
	// +optional
	NextTime *metav1.Time `json:"nextTime,omitempty"`
	// LastResult is how the last call has ended.
	// +optional
	LastResult *Delivery `json:"lastResult,omitempty"`
	// LastSkipped is the last occurrence that was too old to fire, or came while a call had not ended.
	// +optional
	LastSkipped *metav1.Time `json:"lastSkipped,omitempty"`
}
