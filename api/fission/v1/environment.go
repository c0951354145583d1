package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Environment is a language runtime, and optionally its builder.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.runtime.image`
// +kubebuilder:printcolumn:name="Spares",type=integer,JSONPath=`.status.spares`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Environment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec EnvironmentSpec `json:"spec"`
	// +optional
	Status EnvironmentStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *Environment) Observation() *Observed { return &o.Status.Observed }

// EnvironmentList is a list of Environment objects.
//
// +kubebuilder:object:root=true
type EnvironmentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Environment `json:"items"`
}

// EnvironmentSpec describes the pods that run and build an Environment's functions.
type EnvironmentSpec struct {
	// Version selects the runtime protocol: 1 loads one file, 2 adds archives
	// and builders, 3 also honours poolsize.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3
	Version int     `json:"version"`
	Runtime Runtime `json:"runtime"`
	// +optional
	Builder Builder `json:"builder,omitzero"`
	// Poolsize is how many spare pods an active Environment keeps. Below version 3 it is always 3.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Poolsize int `json:"poolsize,omitempty"`
	// Resources are those of the runtime container.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// TerminationGracePeriod is how many seconds an evicted pod has to finish its calls. 0 means 90, and 3600 is the most in effect.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TerminationGracePeriod int64 `json:"terminationGracePeriod,omitempty"`
	// KeepArchive hands a zip to the runtime without unpacking it.
	// +optional
	KeepArchive bool `json:"keeparchive,omitempty"`
	// ImagePullSecret names a Secret for pulling the runtime and builder images.
	// +optional
	ImagePullSecret string `json:"imagepullsecret,omitempty"`
	// AllowedFunctionsPerContainer is stored but ignored: a pod always serves one function.
	// +optional
	// +kubebuilder:validation:Enum="";single;infinite
	AllowedFunctionsPerContainer string `json:"allowedFunctionsPerContainer,omitempty"`
	// AllowAccessToExternalNetwork is stored but ignored: the tenant's plan decides egress.
	// +optional
	AllowAccessToExternalNetwork bool `json:"allowAccessToExternalNetwork,omitempty"`
}

// Spares returns how many spare pods the Environment asks for.
func (s *EnvironmentSpec) Spares() int {
	if s.Version < 3 {
		return 3
	}
	return s.Poolsize
}

// Runtime is the container that loads and runs a function.
type Runtime struct {
	// Image is that of the runtime container.
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`
	// Container is merged over the runtime container.
	// +optional
	Container *corev1.Container `json:"container,omitempty"`
	// PodSpec is merged over the pod, containers by name.
	// +optional
	PodSpec *corev1.PodSpec `json:"podspec,omitempty"`
}

// Builder is the container that turns a Package's source into something runnable.
type Builder struct {
	// Image is empty when the Environment has no builder.
	// +optional
	Image string `json:"image,omitempty"`
	// Command is split on spaces and run without a shell. It defaults to "build".
	// +optional
	Command string `json:"command,omitempty"`
	// Container is merged over the builder container.
	// +optional
	Container *corev1.Container `json:"container,omitempty"`
	// PodSpec is merged over the build pod, containers by name.
	// +optional
	PodSpec *corev1.PodSpec `json:"podspec,omitempty"`
}

// EnvironmentStatus reports on an Environment's pool.
type EnvironmentStatus struct {
	Observed `json:",inline"`

	// Spares is how many pods wait for a function.
	// +optional
	Spares int32 `json:"spares"`
	// FirstValues is a keyed digest of the Secrets and ConfigMaps that the runtime's variables
	// come from, as Lodge first saw them. Pods are replaced whenever those change.
	// +optional
	FirstValues string `json:"firstValues,omitempty"`
	// FailingImage is the install's image on which its pods do not start, if it follows a runtime.
	// +optional
	FailingImage string `json:"failingImage,omitempty"`
}
