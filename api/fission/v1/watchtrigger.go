package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// KubernetesWatchTrigger calls a Function when Kubernetes objects change.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Function",type=string,JSONPath=`.spec.functionref.name`
// +kubebuilder:printcolumn:name="Last",type=date,JSONPath=`.status.lastResult.time`
// +kubebuilder:printcolumn:name="Result",type=string,JSONPath=`.status.lastResult.reason`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type KubernetesWatchTrigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KubernetesWatchTriggerSpec `json:"spec"`
	// +optional
	Status KubernetesWatchTriggerStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *KubernetesWatchTrigger) Observation() *Observed { return &o.Status.Observed }

// KubernetesWatchTriggerList is a list of KubernetesWatchTrigger objects.
//
// +kubebuilder:object:root=true
type KubernetesWatchTriggerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []KubernetesWatchTrigger `json:"items"`
}

// KubernetesWatchTriggerSpec says which objects are watched.
//
// +kubebuilder:validation:XValidation:rule="self.functionref.type == 'name'",message="functionref.type must be name",fieldPath=".functionref"
type KubernetesWatchTriggerSpec struct {
	// Namespace must be the trigger's own, or empty.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// Type is pod, service, replicationcontroller or job, in upper or lower case.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.lowerAscii() in ['pod', 'service', 'replicationcontroller', 'job']",message="type must be pod, service, replicationcontroller or job"
	Type string `json:"type"`
	// LabelSelector narrows the watch to objects that have all of these labels.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	LabelSelector     map[string]string `json:"labelselector,omitempty"`
	FunctionReference FunctionReference `json:"functionref"`
}

// KubernetesWatchTriggerStatus reports on a watch.
type KubernetesWatchTriggerStatus struct {
	Observed `json:",inline"`

	// ResourceVersion is where the next leader resumes the watch.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	ResourceVersion string `json:"resourceVersion,omitempty"`
	// LastResult is how the last call has ended.
	// +optional
	LastResult *Delivery `json:"lastResult,omitempty"`
	// LastGap is when the watch last had to start afresh, and may have missed changes.
	// +optional
	LastGap *metav1.Time `json:"lastGap,omitempty"`
}
