package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// Tenant reports on the namespace that it is in and is named after. The
// executor writes it; it has no spec, because the Namespace holds what the
// operator decides.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Source",type=string,JSONPath=`.status.source`
// +kubebuilder:printcolumn:name="Plan",type=string,JSONPath=`.status.plan`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Tenant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Status TenantStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *Tenant) Observation() *fissionv1.Observed { return &o.Status.Observed }

// TenantList is a list of Tenant objects.
//
// +kubebuilder:object:root=true
type TenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Tenant `json:"items"`
}

// Source is where a namespace's membership came from.
type Source string

// The sources of membership.
const (
	// SourceLabel: the Namespace has fission.io/managed=true or fission.io/enabled=true.
	SourceLabel Source = "Label"
	// SourceInstall: FISSION_RESOURCE_NAMESPACES or FISSION_DEFAULT_NAMESPACE names the namespace.
	SourceInstall Source = "Install"
)

// TenantStatus is what a tenant may know about its own standing.
type TenantStatus struct {
	fissionv1.Observed `json:",inline"`

	// Source says what makes the namespace a tenant: Label, or Install if the install names it.
	// +optional
	Source Source `json:"source,omitempty"`
	// Plan is the TenantPlan in effect.
	// +optional
	Plan string `json:"plan,omitempty"`
	// Terms are that plan's spec, but for its shared spares. They stay in effect if the plan is deleted.
	// +optional
	Terms *TenantPlanSpec `json:"terms,omitempty"`
	// Hosts are served for this tenant alone.
	// +optional
	Hosts []string `json:"hosts,omitempty"`
	// Domains has the state of each custom domain that the Namespace names.
	// +optional
	Domains []Domain `json:"domains,omitempty"`
	// URL is where the tenant's routes are reached from outside.
	// +optional
	URL string `json:"url,omitempty"`
	// GatewayURL is where the CLI uploads archives and invokes functions. When
	// it is empty, the CLI goes through the API server.
	// +optional
	GatewayURL string `json:"gatewayURL,omitempty"`
	// Runtimes maps a language to the images that `lodge deploy` uses for it.
	// +optional
	Runtimes map[string]RuntimeImages `json:"runtimes,omitempty"`
	// Summary counts the tenant's objects, for the console. It is there only on an install that has one, and is a few seconds behind.
	// +optional
	Summary TenantSummary `json:"summary,omitzero"`
}

// TenantSummary is what the console needs to know of every tenant at once.
type TenantSummary struct {
	// Functions counts the tenant's Functions.
	// +optional
	Functions int32 `json:"functions,omitempty"`
	// BrokenFunctions have a fault of their own. One that waits for its first call or for a build has none.
	// +optional
	BrokenFunctions int32 `json:"brokenFunctions,omitempty"`
	// FirstBroken is the first of those by name.
	// +optional
	FirstBroken string `json:"firstBroken,omitempty"`
	// FirstBrokenReason is the reason of its condition Ready.
	// +optional
	FirstBrokenReason string `json:"firstBrokenReason,omitempty"`
	// Routes counts its HTTPTriggers.
	// +optional
	Routes int32 `json:"routes,omitempty"`
	// Timers counts its TimeTriggers.
	// +optional
	Timers int32 `json:"timers,omitempty"`
	// Watches counts its KubernetesWatchTriggers.
	// +optional
	Watches int32 `json:"watches,omitempty"`
	// QueueTriggers counts its MessageQueueTriggers.
	// +optional
	QueueTriggers int32 `json:"queueTriggers,omitempty"`
}

// RuntimeImages are the images of one language.
type RuntimeImages struct {
	// Image runs the code.
	Image string `json:"image"`
	// Builder builds it.
	// +optional
	Builder string `json:"builder,omitempty"`
	// Native is true for Lodge's own runtimes, which run web apps and take variables with the code.
	// +optional
	Native bool `json:"native,omitempty"`
}
