package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// TenantPlan limits the tenants whose Namespace names it in lodge.dev/plan.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.spec.limits.pods`
// +kubebuilder:printcolumn:name="Calls/s",type=integer,JSONPath=`.spec.limits.callsPerSecond`
// +kubebuilder:printcolumn:name="Functions",type=integer,JSONPath=`.spec.limits.functions`
// +kubebuilder:printcolumn:name="Egress",type=string,JSONPath=`.spec.egress`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantPlan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec TenantPlanSpec `json:"spec,omitzero"`
	// +optional
	Status TenantPlanStatus `json:"status,omitzero"`
}

// TenantPlanStatus says whether Kubernetes accepts the plan's resources.
type TenantPlanStatus struct {
	fissionv1.Observed `json:",inline"`

	// SharedPools has one entry for each runtime that the plan's tenants use. It is written with some delay.
	// +optional
	SharedPools []SharedPool `json:"sharedPools,omitempty"`
}

// Observation returns the part of status that every kind has.
func (o *TenantPlan) Observation() *fissionv1.Observed { return &o.Status.Observed }

// TenantPlanList is a list of TenantPlan objects.
//
// +kubebuilder:object:root=true
type TenantPlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantPlan `json:"items"`
}

// TenantPlanSpec says what a tenant may use.
type TenantPlanSpec struct {
	// +optional
	Limits Limits `json:"limits,omitzero"`
	// +optional
	Resources Resources `json:"resources,omitzero"`
	// AllowedImages are patterns in which * stands for any text. When there are none, every image is allowed.
	// +optional
	// +kubebuilder:validation:MaxItems=128
	AllowedImages []string `json:"allowedImages,omitempty"`
	// RuntimeClassName is set on every function and build pod.
	// +optional
	RuntimeClassName string `json:"runtimeClassName,omitempty"`
	// NodeSelector is set on every function and build pod, over the tenant's own.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations are set on every function and build pod.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// Egress says where the tenant's pods may connect: anywhere (Open, the default), outside the cluster (External) or nowhere (Closed).
	// Lodge, DNS and the tenant's own pods are always reachable.
	// +optional
	// +kubebuilder:validation:Enum=Open;External;Closed
	Egress Egress `json:"egress,omitempty"`
	// PodSecurity is the Pod Security level that function and build pods are made to pass. It defaults to baseline.
	// +optional
	// +kubebuilder:validation:Enum=baseline;restricted
	PodSecurity string `json:"podSecurity,omitempty"`
	// SharedSpares lets a function without a pod take one that was started ahead, for any tenant of
	// the plan. Such a pod runs outside the tenant's namespace, and cannot count on reaching Services there.
	// +optional
	SharedSpares bool `json:"sharedSpares,omitempty"`
}

// Egress says where a tenant's pods may connect.
type Egress string

// The kinds of egress. Lodge itself, DNS and the tenant's own pods are always reachable.
const (
	EgressOpen Egress = "Open"
	// EgressExternal allows only addresses outside the cluster.
	EgressExternal Egress = "External"
	EgressClosed   Egress = "Closed"
)

// Limits are a tenant's ceilings. One that is left out takes Lodge's built-in
// value, so no plan is without limits.
type Limits struct {
	// Pods counts spare, function and build pods together.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Pods *int32 `json:"pods,omitempty"`
	// Spares counts the pods that wait for a function, over all Environments.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Spares *int32 `json:"spares,omitempty"`
	// CallsInFlight counts calls that wait or run.
	// +optional
	// +kubebuilder:validation:Minimum=0
	CallsInFlight *int32 `json:"callsInFlight,omitempty"`
	// CallsPerSecond is the rate of calls, over all routers.
	// +optional
	// +kubebuilder:validation:Minimum=0
	CallsPerSecond *int32 `json:"callsPerSecond,omitempty"`
	// Burst is how many calls may come at once after a pause. It defaults to CallsPerSecond.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Burst *int32 `json:"burst,omitempty"`
	// Functions counts Functions.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Functions *int32 `json:"functions,omitempty"`
	// Routes counts HTTPTriggers.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Routes *int32 `json:"routes,omitempty"`
	// Timers counts TimeTriggers.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Timers *int32 `json:"timers,omitempty"`
	// Watches counts KubernetesWatchTriggers.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Watches *int32 `json:"watches,omitempty"`
	// Domains counts the hosts that a tenant has or has claimed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=500
	Domains *int32 `json:"domains,omitempty"`
	// Versions counts the FunctionVersions of one Function.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Versions *int32 `json:"versions,omitempty"`
	// Canaries counts the rollouts that have not ended.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Canaries *int32 `json:"canaries,omitempty"`
	// ConcurrentBuilds counts the builds that run. Others wait.
	// +optional
	// +kubebuilder:validation:Minimum=0
	ConcurrentBuilds *int32 `json:"concurrentBuilds,omitempty"`
	// StoredBytes counts the tenant's archives in Lodge's storage.
	// +optional
	StoredBytes *resource.Quantity `json:"storedBytes,omitempty"`
	// RequestBytes is the largest request body.
	// +optional
	RequestBytes *resource.Quantity `json:"requestBytes,omitempty"`
	// TimeoutSeconds caps every Function's functionTimeout.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds *int32 `json:"timeoutSeconds,omitempty"`
	// QueuedCalls counts the asynchronous calls that wait or run. It also bounds the events in topics.
	// +optional
	// +kubebuilder:validation:Minimum=0
	QueuedCalls *int32 `json:"queuedCalls,omitempty"`
	// QueuedBytes counts the bodies and headers of queued calls.
	// +optional
	QueuedBytes *resource.Quantity `json:"queuedBytes,omitempty"`
	// QueueTriggers counts MessageQueueTriggers.
	// +optional
	// +kubebuilder:validation:Minimum=0
	QueueTriggers *int32 `json:"queueTriggers,omitempty"`
	// LogRetentionHours is how long logs are kept.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=87600
	LogRetentionHours *int32 `json:"logRetentionHours,omitempty"`
	// LogBytes is the most of the tenant's logs that is kept. Beyond it the oldest lines go.
	// +optional
	LogBytes *resource.Quantity `json:"logBytes,omitempty"`
	// LogLinesPerSecond is the rate beyond which lines are dropped and counted.
	// +optional
	// +kubebuilder:validation:Minimum=0
	LogLinesPerSecond *int32 `json:"logLinesPerSecond,omitempty"`
}

// Resources become a LimitRange and a ResourceQuota in the tenant's namespace.
type Resources struct {
	// DefaultRequests apply to a container that requests nothing.
	// +optional
	DefaultRequests corev1.ResourceList `json:"defaultRequests,omitempty"`
	// DefaultLimits apply to a container that has no limit.
	// +optional
	DefaultLimits corev1.ResourceList `json:"defaultLimits,omitempty"`
	// Max is the most for one container.
	// +optional
	Max corev1.ResourceList `json:"max,omitempty"`
	// Total is the most for the namespace, with a ResourceQuota's keys such as limits.memory.
	// +optional
	Total corev1.ResourceList `json:"total,omitempty"`
}
