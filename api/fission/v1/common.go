package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Reference names another object. Lodge follows it only within the referring
// object's namespace; an empty namespace means that one.
type Reference struct {
	// Name is that of the object.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Namespace must be the referring object's own, or empty.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// MountPath is for a Function's secrets and configmaps alone. It is the folder of their
	// files below /secrets or /configs, in place of <namespace>/<name>.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r"^/|\\|(^|/)[.][.](/|$)")`,message="mountPath must be a relative path without .. or a backslash, such as db"
	MountPath string `json:"mountPath,omitempty"`
}

// Within reports whether the reference stays inside namespace.
func (r Reference) Within(namespace string) bool {
	return r.Namespace == "" || r.Namespace == namespace
}

// FunctionReferenceType says how a trigger names its functions.
type FunctionReferenceType string

// The ways to name a trigger's functions.
const (
	FunctionReferenceName    FunctionReferenceType = "name"
	FunctionReferenceWeights FunctionReferenceType = "function-weights"
)

// FunctionReference names the functions that a trigger calls, in its own namespace.
//
// +kubebuilder:validation:XValidation:rule="self.type != 'name' || (has(self.name) && size(self.name) > 0)",message="name is required when type is name",fieldPath=".name"
// +kubebuilder:validation:XValidation:rule="self.type != 'function-weights' || (has(self.functionweights) && self.functionweights.exists(f, self.functionweights[f] > 0))",message="functionweights needs a weight above 0 when type is function-weights",fieldPath=".functionweights"
// +kubebuilder:validation:XValidation:rule=`self.?alias.orValue("") == "" || self.?version.orValue("") == ""`,message="alias and version exclude each other",fieldPath=".alias"
// +kubebuilder:validation:XValidation:rule=`self.type == "name" || (self.?alias.orValue("") == "" && self.?version.orValue("") == "")`,message="alias and version need type name",fieldPath=".type"
type FunctionReference struct {
	// Type says whether name or functionweights picks the function.
	// +kubebuilder:validation:Enum=name;function-weights
	Type FunctionReferenceType `json:"type"`
	// Name is that of the Function.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Alias names a FunctionAlias of the function. Without it or a version, the Function itself answers.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Alias string `json:"alias,omitempty"`
	// Version names a FunctionVersion of the function.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Version string `json:"version,omitempty"`
	// FunctionWeights shares calls between functions in proportion. Only an HTTPTrigger can use it.
	// +optional
	// +nullable
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(f, self[f] >= 0 && self[f] <= 1000000)",message="each weight must be between 0 and 1000000"
	FunctionWeights map[string]int `json:"functionweights"`
}

// Observed is the part of status that every kind has.
type Observed struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Arrival orders objects that were created in the same second: the lower came first.
	// +optional
	Arrival int64 `json:"arrival,omitempty"`
	// Conditions always include Ready.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
