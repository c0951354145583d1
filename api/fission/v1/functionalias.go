package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FunctionAlias is a name for a version of a Function, or for a split between two.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission,shortName=fnalias
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Function",type=string,JSONPath=`.spec.functionName`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.resolvedVersion`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FunctionAlias struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FunctionAliasSpec `json:"spec"`
	// +optional
	Status FunctionAliasStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *FunctionAlias) Observation() *Observed { return &o.Status.Observed }

// FunctionAliasList is a list of FunctionAlias objects.
//
// +kubebuilder:object:root=true
type FunctionAliasList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FunctionAlias `json:"items"`
}

// FunctionAliasSpec names the version that an alias stands for.
//
// +kubebuilder:validation:XValidation:rule=`(self.?version.orValue("") != "") != (self.?packageDigest.orValue("") != "")`,message="exactly one of version and packageDigest is required"
// +kubebuilder:validation:XValidation:rule=`!has(self.weight) || self.?secondaryVersion.orValue("") != ""`,message="weight needs secondaryVersion",fieldPath=".weight"
type FunctionAliasSpec struct {
	// FunctionName names the Function whose versions the alias picks from.
	// +kubebuilder:validation:MaxLength=63
	FunctionName string `json:"functionName"`
	// Version is a FunctionVersion's full name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Version string `json:"version,omitempty"`
	// PackageDigest stands for the newest version with that code.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	PackageDigest string `json:"packageDigest,omitempty"`
	// Weight is the percentage of calls that the version gets. SecondaryVersion gets the rest.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Weight *int `json:"weight,omitempty"`
	// SecondaryVersion is the FunctionVersion that gets the calls which weight leaves over.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	SecondaryVersion string `json:"secondaryVersion,omitempty"`
}

// FunctionAliasStatus reports what an alias stands for, and what it stood for.
type FunctionAliasStatus struct {
	Observed `json:",inline"`

	// ResolvedVersion is the FunctionVersion that the alias stands for.
	// +optional
	ResolvedVersion string `json:"resolvedVersion,omitempty"`
	// History has the last ten earlier targets, newest last.
	// +optional
	// +kubebuilder:validation:MaxItems=10
	History []AliasTarget `json:"history,omitempty"`
}

// AliasTarget is a version that an alias has left.
type AliasTarget struct {
	// Version is the FunctionVersion's name.
	Version string `json:"version"`
	// PackageDigest is the digest of its code.
	// +optional
	PackageDigest string `json:"packageDigest,omitempty"`
	// SwitchedAt is when the alias left it.
	SwitchedAt metav1.Time `json:"switchedAt"`
}
