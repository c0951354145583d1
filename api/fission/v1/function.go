package v1

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Function is code that answers HTTP calls.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission,shortName=fn
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Environment",type=string,JSONPath=`.spec.environment.name`
// +kubebuilder:printcolumn:name="Executor",type=string,JSONPath=`.spec.InvokeStrategy.ExecutionStrategy.ExecutorType`
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.status.pods`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Function struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FunctionSpec `json:"spec"`
	// +optional
	Status FunctionStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *Function) Observation() *Observed { return &o.Status.Observed }

// FunctionList is a list of Function objects.
//
// +kubebuilder:object:root=true
type FunctionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Function `json:"items"`
}

// FunctionSpec says what a Function runs and how it scales.
//
// +kubebuilder:validation:XValidation:rule=`self.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") != "container" || has(self.podspec)`,message="podspec is required when ExecutorType is container",fieldPath=".podspec"
// +kubebuilder:validation:XValidation:rule=`self.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") == "container" || self.?environment.name.orValue("") != ""`,message="environment.name is required unless ExecutorType is container",fieldPath=".environment"
// +kubebuilder:validation:XValidation:rule=`self.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") == "container" || (has(self.__package__) && self.__package__.?packageref.?name.orValue("") != "")`,message="package.packageref.name is required unless ExecutorType is container",fieldPath=".package"
// +kubebuilder:validation:XValidation:rule=`self.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") != "container" || size(self.?envFrom.orValue([])) == 0 || size(self.?secrets.orValue([])) + size(self.?configmaps.orValue([])) == 0`,message="a container function cannot have both envFrom and secrets or configmaps",fieldPath=".envFrom"
// +kubebuilder:validation:XValidation:rule=`self.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") == "container" || !has(self.env) || self.env.all(v, v.name != "PORT")`,message="PORT is set by the runtime",fieldPath=".env"
type FunctionSpec struct {
	// Environment supplies the runtime. A container function needs none.
	// +optional
	// +kubebuilder:validation:XValidation:rule=`self.?mountPath.orValue("") == ""`,message="mountPath is only for a Function's secrets and configmaps"
	Environment Reference `json:"environment"`
	// +optional
	Package FunctionPackage `json:"package"`
	// Secrets become files under /secrets, and also envFrom in a container function.
	// +optional
	// +nullable
	// +kubebuilder:validation:MaxItems=64
	Secrets []Reference `json:"secrets,omitempty"`
	// ConfigMaps become files under /configs, and also envFrom in a container function.
	// +optional
	// +nullable
	// +kubebuilder:validation:MaxItems=64
	ConfigMaps []Reference `json:"configmaps,omitempty"`
	// Resources override the Environment's. A poolmgr function needs the annotation lodge.dev/own-pod for that.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// +optional
	InvokeStrategy InvokeStrategy `json:"InvokeStrategy"`
	// FunctionTimeout limits, in seconds, the wait for a pod and then the call. 0 means 60.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	FunctionTimeout int `json:"functionTimeout,omitempty"`
	// IdleTimeout is how many seconds a pod outlives its last call. Unset means 120, or 60 for a container.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	IdleTimeout *int `json:"idletimeout,omitempty"`
	// Concurrency is the most pods that serve a poolmgr function. 0 means 500.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Concurrency int `json:"concurrency,omitempty"`
	// RequestsPerPod is the most calls at once in one poolmgr pod. 0 means 1, or 100 for a web app on Lodge's runtimes.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	RequestsPerPod int `json:"requestsPerPod,omitempty"`
	// OnceOnly gives each call to a poolmgr function a pod of its own.
	// +optional
	OnceOnly bool `json:"onceOnly,omitempty"`
	// RetainPods is how many warm poolmgr pods are spared when idle.
	// +optional
	// +kubebuilder:validation:Minimum=0
	RetainPods int `json:"retainPods,omitempty"`
	// PodSpec is the pod of a container function: one container with one port.
	// With the annotation lodge.dev/own-pod, it is an overlay on the pod of a poolmgr function.
	// +optional
	PodSpec *corev1.PodSpec `json:"podspec,omitempty"`
	// Env sets variables, from a value or from one key of a Secret or ConfigMap.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:items:XValidation:rule=`!self.name.startsWith("FISSION_") && !self.name.startsWith("LODGE_") && !(self.name in ["RESOURCE_VERSION_COUNT", "LD_PRELOAD", "NODE_OPTIONS", "PYTHONPATH", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"])`,message="the name is reserved: FISSION_*, LODGE_*, RESOURCE_VERSION_COUNT, LD_PRELOAD, NODE_OPTIONS, PYTHONPATH and the proxy variables cannot be set"
	// +kubebuilder:validation:items:XValidation:rule=`!has(self.valueFrom) || self.?value.orValue("") == ""`,message="value and valueFrom cannot both be set"
	// +kubebuilder:validation:items:XValidation:rule=`!has(self.valueFrom) || (has(self.valueFrom.secretKeyRef) != has(self.valueFrom.configMapKeyRef) && !has(self.valueFrom.fieldRef) && !has(self.valueFrom.resourceFieldRef) && !has(self.valueFrom.fileKeyRef))`,message="valueFrom needs one of secretKeyRef and configMapKeyRef, and nothing else"
	Env []corev1.EnvVar `json:"env,omitempty"`
	// EnvFrom sets a variable for each key of a Secret or ConfigMap. Env wins over it, and a later source over an earlier.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:XValidation:rule=`has(self.secretRef) != has(self.configMapRef)`,message="one of secretRef and configMapRef is required"
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`
	// Streaming, even when empty, bounds a call by its silence and not by FunctionTimeout.
	// +optional
	Streaming *Streaming `json:"streaming,omitempty"`
	// Versioning, even when empty, keeps a FunctionVersion of each change.
	// +optional
	Versioning *Versioning `json:"versioning,omitempty"`
	// Invocation tunes asynchronous calls.
	// +optional
	Invocation *Invocation `json:"invocation,omitempty"`
}

// Streaming bounds a call whose answer comes bit by bit. The plan's limit on time still applies.
type Streaming struct {
	// Protocol is stored but ignored: the router passes on whatever the function sends.
	// +optional
	// +kubebuilder:validation:Enum="";auto;sse;chunked;websocket
	Protocol string `json:"protocol,omitempty"`
	// IdleTimeoutSeconds is the function's longest silence, also before its first byte. 0 means 60.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	IdleTimeoutSeconds int `json:"idleTimeoutSeconds,omitempty"`
	// MaxDurationSeconds limits the whole call. 0 leaves that to the plan.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxDurationSeconds int `json:"maxDurationSeconds,omitempty"`
}

// VersioningManual leaves it to a client to publish versions.
const VersioningManual = "manual"

// Versioning says when versions are published, and how many are kept.
type Versioning struct {
	// Mode is auto unless it is manual.
	// +optional
	// +kubebuilder:validation:Enum="";auto;manual
	Mode string `json:"mode,omitempty"`
	// Retain is how many versions are kept, besides those in use. Unset means 10.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	Retain *int `json:"retain,omitempty"`
}

// FunctionPackage names a Function's code.
type FunctionPackage struct {
	// +optional
	PackageRef PackageReference `json:"packageref"`
	// FunctionName is the entry point, passed to the runtime unchanged.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	FunctionName string `json:"functionName,omitempty"`
}

// PackageReference names a Package. The current one is always what runs.
type PackageReference struct {
	// Name is that of the Package.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Namespace must be the Function's own, or empty.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// ResourceVersion matters only for a URL without a checksum, which a change of it downloads again.
	// +optional
	ResourceVersion string `json:"resourceversion,omitempty"`
}

// InvokeStrategy says how a Function gets its pods.
type InvokeStrategy struct {
	// +optional
	ExecutionStrategy ExecutionStrategy `json:"ExecutionStrategy"`
	// StrategyType is stored but ignored.
	// +optional
	// +kubebuilder:validation:Enum="";execution
	StrategyType string `json:"StrategyType"`
}

// ExecutorType is a way of running a Function.
type ExecutorType string

// The ways of running a Function.
const (
	// ExecutorPool loads code into a spare pod when a call needs one.
	ExecutorPool ExecutorType = "poolmgr"
	// ExecutorDeployment runs code in a Deployment of its own.
	ExecutorDeployment ExecutorType = "newdeploy"
	// ExecutorContainer runs the user's image in a Deployment.
	ExecutorContainer ExecutorType = "container"
)

// ExecutionStrategy picks the executor type and its scale.
//
// +kubebuilder:validation:XValidation:rule=`!(self.?ExecutorType.orValue("") in ["newdeploy", "container"]) || (self.?MaxScale.orValue(0) >= 1 && self.?MaxScale.orValue(0) >= self.?MinScale.orValue(0))`,message="MaxScale must be at least 1 and at least MinScale",fieldPath=".MaxScale"
type ExecutionStrategy struct {
	// ExecutorType defaults to poolmgr.
	// +optional
	// +kubebuilder:validation:Enum="";poolmgr;newdeploy;container
	ExecutorType ExecutorType `json:"ExecutorType"`
	// MinScale is how many pods a newdeploy or container function keeps when idle. A poolmgr function ignores it.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MinScale int `json:"MinScale"`
	// MaxScale is the most pods of a newdeploy or container function. A poolmgr function goes by concurrency.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxScale int `json:"MaxScale"`
	// TargetCPUPercent adds a CPU utilization target to the HPA, unless it is 0 or 100.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	TargetCPUPercent int `json:"TargetCPUPercent"`
	// SpecializationTimeout limits, in seconds, the loading of code. Values below 120 act as 120.
	// +optional
	// +kubebuilder:validation:Maximum=2147483647
	SpecializationTimeout int `json:"SpecializationTimeout"`
	// Metrics are further targets of the HPA of a newdeploy or container function.
	// +optional
	Metrics []autoscalingv2.MetricSpec `json:"hpaMetrics,omitempty"`
	// Behavior says how fast that function's HPA adds and removes pods.
	// +optional
	Behavior *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"hpaBehavior,omitempty"`
}

// FunctionStatus reports on a Function's code and pods.
type FunctionStatus struct {
	Observed `json:",inline"`

	// Revision identifies the code, runtime and configuration that the conditions describe.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Code is the digest of that revision's code alone: for a literal, its SHA-256.
	// +optional
	Code string `json:"code,omitempty"`
	// Pods is how many pods serve the Function.
	// +optional
	Pods int32 `json:"pods"`
	// SharedPods is how many of them were shared spares, and so are outside its namespace.
	// +optional
	SharedPods int32 `json:"sharedPods,omitempty"`
	// Version is the last FunctionVersion that has loaded. It serves while the spec cannot.
	// +optional
	Version string `json:"version,omitempty"`
	// RequestsPerPod is what the runtime chose for the code, where the spec leaves that open.
	// +optional
	RequestsPerPod int `json:"requestsPerPod,omitempty"`
	// LastIncident is the last time that a pod went wrong after it had loaded this revision.
	// +optional
	LastIncident *Incident `json:"lastIncident,omitempty"`
	// Runtime is the image of that revision, if the Environment follows one of the install's runtimes.
	// +optional
	Runtime *RuntimeImage `json:"runtime,omitempty"`
	// PreviousRuntime is the image that it has moved from, until it has answered a call on the new one.
	// +optional
	PreviousRuntime *RuntimeImage `json:"previousRuntime,omitempty"`
	// FailedRevision is the revision on a newer image that the condition RuntimeCurrent is about.
	// +optional
	FailedRevision string `json:"failedRevision,omitempty"`
}

// RuntimeImage is an image that one of the install's runtimes has, or once had.
type RuntimeImage struct {
	// Name is that of the runtime.
	Name string `json:"name"`
	// Image is the image's name.
	Image string `json:"image"`
	// Native is true for an image that serves as one of Lodge's own.
	// +optional
	Native bool `json:"native,omitempty"`
}

// Incident is a pod that crashed, got stuck or fell silent. It outlasts the pod.
type Incident struct {
	// Time is when it happened.
	Time metav1.Time `json:"time"`
	// Pod is the pod's name.
	Pod string `json:"pod"`
	// Reason is Crashed, PodStuck or PodSilent.
	Reason string `json:"reason"`
	// Message has, for a crash, the exit code, its cause and the last lines of output.
	Message string `json:"message"`
}
