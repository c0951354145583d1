package routing

import (
	"cmp"
	"slices"
	"strings"
)

// NormalHost returns a request's host in lower case, without port and final dot.
func NormalHost(host string) string {
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		host = host[:i]
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// ownerOf returns the tenant that a normal host belongs to. A host can be reserved
// and have no owner: no name below the domain is ever shared, or a tenant could
// collect the traffic of one that has left or is yet to come.
func (t *Table) ownerOf(host string) (owner *tenant, reserved bool) {
	if t.suffix != "" {
		var name string
		if name, reserved = strings.CutSuffix(host, t.suffix); reserved && t.tenants[name] != nil {
			return t.tenants[name], true
		}
	}
	if claimants := t.custom[host]; len(claimants) > 0 {
		return claimants[0], true
	}
	return nil, reserved
}

func (t *Table) hasOwnHost(tn *tenant) bool {
	return t.suffix != "" || slices.ContainsFunc(tn.CustomHosts, func(host string) bool {
		owner, _ := t.ownerOf(NormalHost(host))
		return owner == tn
	})
}

// claimHosts files a tenant under its custom hosts. The oldest Namespace gets a host that several name.
func (t *Table) claimHosts(tn *tenant) {
	for _, host := range tn.CustomHosts {
		host = NormalHost(host)
		t.custom[host] = append(t.custom[host], tn)
		slices.SortFunc(t.custom[host], func(a, b *tenant) int {
			return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
		})
	}
}

func (t *Table) releaseHosts(tn *tenant) {
	for _, host := range tn.CustomHosts {
		host = NormalHost(host)
		t.custom[host] = slices.DeleteFunc(t.custom[host], func(other *tenant) bool { return other == tn })
		if len(t.custom[host]) == 0 {
			delete(t.custom, host)
		}
	}
}
