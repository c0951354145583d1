package routing

import (
	"cmp"
	"net"
	"net/url"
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

// URLOf returns the routers' public URL, which may be empty, with a tenant's host in place of its own.
func URLOf(public, host string) string {
	u, err := url.Parse(public)
	if err != nil || u.Host == "" {
		return "http://" + host
	}
	if port := u.Port(); port != "" {
		host = net.JoinHostPort(host, port)
	}
	u.Host = host
	return u.String()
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
	return t.suffix != "" || slices.ContainsFunc(tn.filed, func(host string) bool {
		owner, _ := t.ownerOf(host)
		return owner == tn
	})
}

// SetHeld says which hosts a tenant's status has. It ignores a namespace that is no tenant.
func (t *Table) SetHeld(name string, hosts []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if tn := t.tenants[name]; tn != nil {
		t.releaseHosts(tn)
		tn.held = hosts
		t.claimHosts(tn)
	}
}

// claimHosts files a tenant under its custom hosts. The one that holds a host keeps it, and a free one goes to the
// oldest Namespace. So the operator's grant needs no executor, and a tenant's claim counts only once it is held.
func (t *Table) claimHosts(tn *tenant) {
	tn.filed = slices.Clone(tn.CustomHosts)
	for _, claim := range tn.Claims {
		if slices.Contains(tn.held, claim.Host) && !slices.Contains(tn.filed, claim.Host) {
			tn.filed = append(tn.filed, claim.Host)
		}
	}
	for _, host := range tn.filed {
		rank := func(tn *tenant) int {
			if slices.Contains(tn.held, host) {
				return 0
			}
			return 1
		}
		t.custom[host] = append(t.custom[host], tn)
		slices.SortFunc(t.custom[host], func(a, b *tenant) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
		})
	}
}

func (t *Table) releaseHosts(tn *tenant) {
	for _, host := range tn.filed {
		t.custom[host] = slices.DeleteFunc(t.custom[host], func(other *tenant) bool { return other == tn })
		if len(t.custom[host]) == 0 {
			delete(t.custom, host)
		}
	}
}
