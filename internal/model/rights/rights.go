// Package rights lists every Kubernetes right that Lodge's components hold, with
// the reason for each. A test keeps the chart and the manual equal to this list.
package rights

import (
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Component is a part of Lodge, by the name of its ServiceAccount.
type Component string

// The components. The fetcher has an account in each tenant; the others have theirs in Lodge's namespace.
const (
	Executor Component = "fission-executor"
	Router   Component = "fission-router"
	Storage  Component = "fission-storagesvc"
	Fetcher  Component = "fission-fetcher"
	Console  Component = "lodge-console"
)

// User returns the name under which the component's account in a namespace is authorized.
func (c Component) User(namespace string) string {
	return "system:serviceaccount:" + namespace + ":" + string(c)
}

// Groups returns the groups of every ServiceAccount of a namespace, which a review must state itself.
func Groups(namespace string) []string {
	return []string{"system:serviceaccounts", "system:serviceaccounts:" + namespace, "system:authenticated"}
}

// Scope is where a right holds.
type Scope string

// The scopes.
const (
	Cluster Scope = "cluster-wide"
	// Home is Lodge's own namespace.
	Home Scope = "in Lodge's namespace"
	// Tenant rights come from a RoleBinding that onboarding makes.
	Tenant Scope = "in each tenant"
	// Shared is the namespace of the spares that tenants share.
	Shared Scope = "in the namespace of shared spares"
)

// Fixed reports whether the scope is one namespace of the install, where a Role grants the rights.
func (s Scope) Fixed() bool { return s == Home || s == Shared }

// Namespace returns where a right of a fixed scope holds, given Lodge's own namespace.
func (s Scope) Namespace(home string) string {
	if s == Shared {
		return lodgev1.SharedNamespace(home)
	}
	return home
}

// ExecutorClusterRole is the name of the executor's cluster-wide role, and of its binding.
const ExecutorClusterRole = "lodge-executor"

// ConsoleCreatorRole lets the console create and delete tenants. It is bound only if the operator asks, by a binding of the same name.
const ConsoleCreatorRole = "lodge-console-create-tenants"

// What onboarding binds in each tenant. The chart's admission policy pins these names.
const (
	ExecutorBinding = "lodge-executor"
	ExecutorRole    = "lodge-tenant-executor"
	FetcherBinding  = "fission-fetcher"
	FetcherRole     = "lodge-fetcher"
	// ConsoleBinding is made only where the install has a console.
	ConsoleBinding = "lodge-console"
	ConsoleRole    = "lodge-tenant-console"
)

// Role is what one component may do in one scope.
type Role struct {
	Component Component
	Scope     Scope
	// Name is that of a Role for a [Scope.Fixed] scope, and of a ClusterRole otherwise.
	Name  string
	Rules []Rule
}

// Rule allows each of its verbs on each of its resources. Lists are separated by spaces.
type Rule struct {
	Verbs, Group, Resources string
	// Names confines the rule to these objects.
	Names  string
	Reason string
}

// Right is one verb on one resource.
type Right struct {
	Component Component
	Scope     Scope
	// Role is the role that should grant it.
	Role string

	Verb, Group string
	// Resource may name a subresource, as in "pods/log".
	Resource string
	// Name is empty when the right covers every object.
	Name   string
	Reason string
}

// All returns every right of every component.
func All() []Right {
	var all []Right
	for _, role := range Roles() {
		all = append(all, role.Rights()...)
	}
	return all
}

// Of returns a component's rights in one scope.
func Of(component Component, scope Scope) []Right {
	return slices.DeleteFunc(All(), func(r Right) bool { return r.Component != component || r.Scope != scope })
}

// Rights spells out the role's rules.
func (r Role) Rights() []Right {
	var all []Right
	for _, rule := range r.Rules {
		for resource := range strings.FieldsSeq(rule.Resources) {
			for name := range strings.SplitSeq(rule.Names, " ") {
				for verb := range strings.FieldsSeq(rule.Verbs) {
					all = append(all, Right{
						Component: r.Component, Scope: r.Scope, Role: r.Name,
						Verb: verb, Group: rule.Group, Resource: resource, Name: name, Reason: rule.Reason,
					})
				}
			}
		}
	}
	return all
}

// String names the right as kubectl would: "bind clusterroles.rbac.authorization.k8s.io lodge-fetcher".
func (r Right) String() string {
	resource := schema.GroupResource{Group: r.Group, Resource: r.Resource}
	return strings.TrimSpace(r.Verb + " " + resource.String() + " " + r.Name)
}

// Attributes returns the right as an access review asks for it. The namespace is
// Lodge's or a tenant's, as the scope says; a cluster-wide right ignores it.
func (r Right) Attributes(namespace string) *authorizationv1.ResourceAttributes {
	if r.Scope == Cluster {
		namespace = ""
	}
	resource, subresource, _ := strings.Cut(r.Resource, "/")
	return &authorizationv1.ResourceAttributes{
		Namespace: namespace, Verb: r.Verb, Group: r.Group, Resource: resource, Subresource: subresource, Name: r.Name,
	}
}
