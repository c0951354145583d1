package membership

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/hostname"
)

// ClaimLifetime is how long a claim waits to be granted.
const ClaimLifetime = 7 * 24 * time.Hour

// Claim is a tenant's own request for a host.
type Claim struct {
	Host  string
	Since time.Time
}

// Expires returns when the claim ends, unless it has been granted by then.
func (c Claim) Expires() time.Time { return c.Since.Add(ClaimLifetime) }

// Hosts are the custom domains that a Namespace names. Which it holds is in its Tenant's status.
type Hosts struct {
	// CustomHosts are the operator's grants, as the routers spell them, and sorted.
	CustomHosts []string
	// BadHosts are the items of the same annotation that are no hosts.
	BadHosts []string
	// Claims are sorted by host, and not checked.
	Claims []Claim
}

// HostsOf reads a Namespace's annotations.
func HostsOf(ns *corev1.Namespace) (h Hosts) {
	for _, item := range splitList(strings.ToLower(ns.Annotations[lodgev1.AnnotationHosts])) {
		if host, err := hostname.Granted(item); err == nil {
			h.Grant(host)
		} else {
			h.BadHosts = append(h.BadHosts, item)
		}
	}
	for _, item := range splitList(ns.Annotations[lodgev1.AnnotationHostClaims]) {
		host, text, _ := strings.Cut(item, "=")
		since, _ := time.Parse(time.RFC3339, text) // without a time, a claim has expired
		h.Claim(host, since)
	}
	return h
}

// Write sets a Namespace's annotations. It leaves alone one that says the same already, which a GitOps tool may own.
func (h Hosts) Write(ns *corev1.Namespace) {
	old := HostsOf(ns)
	set := func(key string, was, is []string) {
		switch {
		case slices.Equal(was, is):
		case len(is) == 0:
			delete(ns.Annotations, key)
		default:
			metav1.SetMetaDataAnnotation(&ns.ObjectMeta, key, strings.Join(is, ","))
		}
	}
	set(lodgev1.AnnotationHosts, slices.Concat(old.CustomHosts, old.BadHosts), slices.Concat(h.CustomHosts, h.BadHosts))
	set(lodgev1.AnnotationHostClaims, old.claimItems(), h.claimItems())
}

func (h Hosts) claimItems() (items []string) {
	for _, claim := range h.Claims {
		items = append(items, claim.Host+"="+claim.Since.Format(time.RFC3339))
	}
	return items
}

// Grant adds a host to the operator's grants.
func (h *Hosts) Grant(host string) {
	if i, found := slices.BinarySearch(h.CustomHosts, host); !found {
		h.CustomHosts = slices.Insert(h.CustomHosts, i, host)
	}
}

// Claim adds a claim, or renews it.
func (h *Hosts) Claim(host string, now time.Time) {
	i, found := slices.BinarySearchFunc(h.Claims, host, byHost)
	if !found {
		h.Claims = slices.Insert(h.Claims, i, Claim{Host: host})
	}
	h.Claims[i].Since = now.UTC().Truncate(time.Second)
}

// Drop removes an item, whether it is a grant, a claim or no host at all.
func (h *Hosts) Drop(item string) {
	same := func(other string) bool { return other == item }
	h.CustomHosts, h.BadHosts = slices.DeleteFunc(h.CustomHosts, same), slices.DeleteFunc(h.BadHosts, same)
	h.Claims = slices.DeleteFunc(h.Claims, func(claim Claim) bool { return same(claim.Host) })
}

// ClaimOf returns the claim on a host, if there is one.
func (h Hosts) ClaimOf(host string) (Claim, bool) {
	if i, found := slices.BinarySearchFunc(h.Claims, host, byHost); found {
		return h.Claims[i], true
	}
	return Claim{}, false
}

func byHost(claim Claim, host string) int { return strings.Compare(claim.Host, host) }

// Named returns each item once, sorted.
func (h Hosts) Named() []string {
	items := slices.Concat(h.CustomHosts, h.BadHosts)
	for _, claim := range h.Claims {
		items = append(items, claim.Host)
	}
	slices.Sort(items)
	return slices.Compact(items)
}

// Entitled reports whether the tenant may hold a host, if no other does.
func (h Hosts) Entitled(host string, status *lodgev1.TenantStatus) bool {
	_, claimed := h.ClaimOf(host)
	proved := claimed && status.Domain(host).Proved
	return proved || slices.Contains(h.CustomHosts, host)
}

// Expired returns the hosts that are named only by a claim that has run out. They do not count against the plan.
func (h Hosts) Expired(held []string, now time.Time) (hosts []string) {
	for _, claim := range h.Claims {
		if !now.Before(claim.Expires()) && !slices.Contains(held, claim.Host) && !slices.Contains(h.CustomHosts, claim.Host) {
			hosts = append(hosts, claim.Host)
		}
	}
	return hosts
}
