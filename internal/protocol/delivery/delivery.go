// Package delivery is how asynchronous calls and events reach storage, how
// storage delivers them through a router, and how a tenant asks about them.
//
// Storage serves all of it on its mesh port. A router settles who is calling,
// and forwards a tenant's request under the same path.
package delivery

import "net/url"

const (
	// Tenants begins each path that is about one tenant.
	Tenants = "/v1/namespaces/"
	// TenantPrefix begins the pattern of each such path.
	TenantPrefix = Tenants + "{namespace}"
	// HeaderTenantUID has the UID of that Namespace, as the router or the executor knows it.
	HeaderTenantUID = "X-Lodge-Tenant-Uid"
	// HeaderScope is on a request to Fission's paths. It names the one tenant that the caller may
	// see, with HeaderTenantUID, or is ScopeAll for the operator. Without it, nothing is seen.
	HeaderScope = "X-Lodge-Scope"
	// ScopeAll is no namespace's name.
	ScopeAll = "*"

	// DeadLetterPrefix is Fission's path for dead letters, on the router's internal port.
	DeadLetterPrefix = "/v1/async/dlq"
	// TopicPrefix is Fission's path for topics, on the same port.
	TopicPrefix = "/v1/eventing/topic"

	// MaxBodyBytes bounds the body of a call or an event.
	MaxBodyBytes = 256 << 10
	// MaxResultBytes is how much of an answer is kept.
	MaxResultBytes = 64 << 10
)

// TenantPath is [TenantPrefix] for one namespace.
func TenantPath(namespace string) string { return Tenants + url.PathEscape(namespace) }
