// Package membership is the one definition of who is a tenant, and on what terms.
//
// Every Lodge process derives it from the Namespaces, TenantPlans and Tenants in its own
// cache, so they agree without talking to each other.
package membership

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// The variables that name tenants at install, as in Fission.
const (
	EnvResourceNamespaces = "FISSION_RESOURCE_NAMESPACES"
	EnvDefaultNamespace   = "FISSION_DEFAULT_NAMESPACE"
)

// The label of everything that the chart installs.
const (
	LabelPartOf = "app.kubernetes.io/part-of"
	PartOfLodge = "lodge"
)

// Rules are the install's settings that bear on membership.
type Rules struct {
	// Home is the namespace that Lodge runs in.
	Home string
	// Installed are tenants without the label.
	Installed []string
	// DefaultPlan applies where a Namespace names no plan, or an unknown one.
	DefaultPlan string
	// Domain gives each tenant the host <tenant>.<domain>.
	Domain string
	// ConsoleHost is that of the console's pages, in lower case. Browsers send its cookies
	// to every port, so no tenant gets it and no function is served on it.
	ConsoleHost string
}

// InstalledFromEnv returns the namespaces that the two variables name.
func InstalledFromEnv(getenv func(string) string) []string {
	return splitList(getenv(EnvResourceNamespaces) + "," + getenv(EnvDefaultNamespace))
}

// Member is a tenant as its Namespace describes it.
type Member struct {
	Name string
	// UID tells a namespace from an earlier one of the same name.
	UID     types.UID
	Created time.Time
	// Source is the label when both apply.
	Source lodgev1.Source
	// Installed is true for a namespace named at install, labelled or not.
	Installed bool
	Suspended bool
	// SuspensionReason is for the tenant, and never for those who call it.
	SuspensionReason string
	// PlanName is what the Namespace asks for; it may not exist.
	PlanName string
	// Hosts never have the console's.
	Hosts
}

// Of returns the tenant that a Namespace is, if it is one.
func (r Rules) Of(ns *corev1.Namespace) (Member, bool) {
	if ns == nil || ns.DeletionTimestamp != nil || r.Reserved(ns.Name) != nil {
		return Member{}, false
	}
	labelled, installed := Labelled(ns), slices.Contains(r.Installed, ns.Name)
	if !labelled && !installed {
		return Member{}, false
	}
	source := lodgev1.SourceInstall
	if labelled {
		source = lodgev1.SourceLabel
	}
	hosts := HostsOf(ns)
	for _, host := range hosts.Named() {
		if r.IsConsoleHost(host) {
			hosts.Drop(host)
		}
	}
	return Member{
		Name:      ns.Name,
		UID:       ns.UID,
		Created:   ns.CreationTimestamp.Time,
		Source:    source,
		Installed: installed,
		Suspended: ns.Labels[lodgev1.Suspended] == "true" || ns.Annotations[lodgev1.Suspended] == "true",
		PlanName:  cmp.Or(strings.TrimSpace(ns.Annotations[lodgev1.AnnotationPlan]), r.DefaultPlan),
		Hosts:     hosts,

		SuspensionReason: ns.Annotations[lodgev1.AnnotationSuspensionReason],
	}, true
}

// IsConsoleHost reports whether a host, in any case and with any port, is that of the console's pages.
func (r Rules) IsConsoleHost(host string) bool {
	name, _, _ := strings.Cut(host, ":")
	return r.ConsoleHost != "" && strings.EqualFold(strings.TrimRight(name, "."), r.ConsoleHost)
}

// Labelled reports whether a Namespace asks to be a tenant. Only [Rules.Of] tells whether it is one.
func Labelled(ns *corev1.Namespace) bool {
	return ns.Labels[fissionv1.LabelNamespaceManaged] == "true" || ns.Labels[fissionv1.LabelNamespaceEnabled] == "true"
}

// splitList returns the distinct items of a comma-separated list, sorted and without spaces.
func splitList(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return slices.Compact(items)
}
