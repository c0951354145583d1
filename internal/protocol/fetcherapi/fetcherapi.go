// Package fetcherapi is the protocol between Lodge and the fetcher in each function pod.
//
// Two things are proved. An order is signed, so only the executor can load code.
// An answer is keyed with the pod's token and UID, so a pod that has taken over
// another's IP address cannot pass for it.
//
// Pods outlive upgrades: fields may be added here, but none changes its meaning.
// The package depends on the standard library alone, to keep the fetcher small.
package fetcherapi

import "lodge.dev/lodge/internal/base/problem"

// The layout of a function pod.
const (
	ContainerName = "fetcher"
	FetcherPort   = 8000
	RuntimePort   = 8888
)

// The fetcher's routes.
const (
	PathStatus = "/lodge/v1/status"
	PathLoad   = "/lodge/v1/load"
	// PathDrain is the preStop hook of both containers. It takes [HeaderToken].
	PathDrain = "/lodge/v1/drain"
	// PathHealth and PathReady are for probes, and the only routes open to anyone.
	PathHealth = "/healthz"
	PathReady  = "/readiness-healthz"
	// PathAnnounce is served by the executor.
	PathAnnounce = "/lodge/v1/announce"
)

// Pod is what it takes to reach a function pod and to recognise it.
type Pod struct {
	UID string `json:"uid"`
	// Runtime and Fetcher are host:port.
	Runtime string `json:"runtime"`
	Fetcher string `json:"fetcher"`
	// Token is known to Lodge and to the pod's own tenant, and valid nowhere else.
	Token string `json:"token"`
	// Name, and the FunctionVersion that the pod serves, are for logs. Either may be empty.
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
}

// State is where a pod stands in its one life.
type State string

// The states of a pod.
const (
	// Empty pods wait for an order.
	Empty State = "Empty"
	// Loading pods have accepted an order, or are loading it again after the runtime restarted.
	Loading State = "Loading"
	// Loaded pods take calls. A container function's is Loaded while its port is open.
	Loaded State = "Loaded"
	// Failed pods could not carry out their order.
	Failed State = "Failed"
	// Draining pods are being deleted: they finish calls but take no new connection.
	Draining State = "Draining"
)

// Status is a fetcher's account of its pod.
type Status struct {
	State State `json:"state"`
	// Assignment is zero until an order has been accepted, and then changes only by [Order.AppSlots].
	Assignment Assignment `json:"assignment,omitzero"`
	// Failure is set in state Failed. It has a RetryAfter if another try may succeed.
	Failure *problem.Problem `json:"failure,omitempty"`
	// Key is the public key to which an order's variables are encrypted. The first release's fetchers have none.
	Key string `json:"key,omitempty"`
}

// Assignment says what a pod is for.
type Assignment struct {
	Function    string `json:"function"`
	FunctionUID string `json:"functionUID"`
	Revision    string `json:"revision"`
	// Version is the label of a pod that serves a version under the version's own key.
	Version string `json:"version,omitempty"`
	// Slots and Once are kept for the next executor, which may no longer know this revision.
	Slots int  `json:"slots,omitempty"`
	Once  bool `json:"once,omitempty"`
	// Tenant and TenantUID are set in a shared spare, whose own namespace is nobody's. Seal is the executor's proof of them.
	Tenant    string `json:"tenant,omitempty"`
	TenantUID string `json:"tenantUID,omitempty"`
	Seal      string `json:"seal,omitempty"`
}

// Announcement tells the executor that a fetcher listens, sooner than the kubelet
// would. It is only a hint: the executor checks it with a status request to the
// address that it came from.
type Announcement struct {
	Namespace   string `json:"namespace"`
	Name        string `json:"name"`
	Token       string `json:"token"`
	RuntimePort int    `json:"runtimePort"`
	FetcherPort int    `json:"fetcherPort"`
}
