package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FunctionVersion is a snapshot of a Function that never changes. It can be called, and rolled back to.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission,shortName=fnver
// +kubebuilder:printcolumn:name="Function",type=string,JSONPath=`.spec.functionName`
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.status.pods`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FunctionVersion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FunctionVersionSpec `json:"spec"`
	// Status is about the pods that serve calls to this version by its name or an alias.
	// +optional
	Status FunctionStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *FunctionVersion) Observation() *Observed { return &o.Status.Observed }

// FunctionVersionList is a list of FunctionVersion objects.
//
// +kubebuilder:object:root=true
type FunctionVersionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FunctionVersion `json:"items"`
}

// FunctionVersionSpec is what a Function was. The Environment and the values of Secrets and ConfigMaps are not part of it.
type FunctionVersionSpec struct {
	// FunctionName names the Function that this is a version of.
	// +kubebuilder:validation:MaxLength=63
	FunctionName string `json:"functionName"`
	// FunctionUID is that Function's UID, so a later Function of the same name does not inherit the version.
	// +kubebuilder:validation:MaxLength=63
	FunctionUID string `json:"functionUID"`
	// FunctionGeneration is the Function's generation at the time.
	FunctionGeneration int64 `json:"functionGeneration"`
	// Sequence is the version's number, which grows with each version of the Function.
	// +kubebuilder:validation:Minimum=1
	Sequence int64 `json:"sequence"`
	// Snapshot is the Function's spec without versioning. It names the version's own copy of the Package.
	Snapshot FunctionSpec `json:"snapshot"`
	// PackageDigest is "sha256:" and the digest of the code.
	// +kubebuilder:validation:MaxLength=128
	PackageDigest string `json:"packageDigest"`
	// PublishedAt is when the version was made.
	PublishedAt metav1.Time `json:"publishedAt"`
	// EnvObservedGeneration is the Environment's generation at the time. An alias reports a later change as EnvDrift.
	// +optional
	EnvObservedGeneration int64 `json:"envObservedGeneration,omitempty"`
	// EnvRuntimeImage is the Environment's image at the time. It is only a record: the version runs on the present one.
	// +optional
	EnvRuntimeImage string `json:"envRuntimeImage,omitempty"`
}
