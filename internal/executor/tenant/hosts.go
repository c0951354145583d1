package tenant

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

// hostIndex finds the tenants' Namespaces that name a custom host.
const hostIndex = "lodge.dev/hosts"

// customHosts returns what a Namespace asks for, as the routers spell it.
func (r *reconciler) customHosts(obj client.Object) []string {
	ns, _ := obj.(*corev1.Namespace)
	member, _ := r.Directory.Rules.Of(ns)
	for i, host := range member.CustomHosts {
		member.CustomHosts[i] = routing.NormalHost(host)
	}
	return slices.Compact(member.CustomHosts)
}

func (r *reconciler) claimants(ctx context.Context, host string) ([]corev1.Namespace, error) {
	var list corev1.NamespaceList
	if err := r.client.List(ctx, &list, client.MatchingFields{hostIndex: host}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("find the owner of host %q: %w", host, err)
	}
	return list.Items, nil
}

// onHostsChange calls changed with each tenant that may have won or lost a host to another.
func (r *reconciler) onHostsChange(ctx context.Context, changed func(namespace string)) error {
	_, err := r.namespaces.OnChange(func(before, after *corev1.Namespace) {
		was, is := r.hostsAsked(before), r.hostsAsked(after)
		if slices.Equal(was, is) {
			return
		}
		for _, host := range slices.Concat(was, is) {
			claimants, _ := r.claimants(ctx, host) // the cache fails only once it has stopped
			for i := range claimants {
				changed(claimants[i].Name)
			}
		}
	})
	return err
}

// hostsAsked adds a tenant's <tenant>.<domain>, which it takes from whoever has it as a custom host.
func (r *reconciler) hostsAsked(ns *corev1.Namespace) []string {
	hosts := r.customHosts(ns)
	if member, ok := r.Directory.Rules.Of(ns); ok && r.Directory.Rules.Domain != "" {
		hosts = append(hosts, routing.NormalHost(member.Name+"."+r.Directory.Rules.Domain))
	}
	return hosts
}

// hostsOf returns the hosts that serve a tenant alone. As in the routers, the oldest Namespace gets one that several name.
func (r *reconciler) hostsOf(ctx context.Context, tenant membership.Tenant) ([]string, error) {
	var hosts []string
	if domain := r.Directory.Rules.Domain; domain != "" {
		hosts = append(hosts, routing.NormalHost(tenant.Name+"."+domain))
	}
	ns, _ := r.namespaces.Get("", tenant.Name)
	for _, host := range r.customHosts(ns) {
		claimants, err := r.claimants(ctx, host)
		if err != nil {
			return nil, err
		}
		lost := slices.ContainsFunc(claimants, func(other corev1.Namespace) bool { return membership.ByAge(&other, ns) < 0 })
		if !lost && !r.isTenantHost(host) {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}

// isTenantHost reports whether host is some tenant's <tenant>.<domain>, which no annotation can take.
func (r *reconciler) isTenantHost(host string) bool {
	name, below := strings.CutSuffix(host, "."+routing.NormalHost(r.Directory.Rules.Domain))
	_, taken := r.Directory.Lookup(name)
	return below && taken
}

// tenantURL is the public URL with the tenant's first host in place of its own.
func tenantURL(public string, hosts []string) string {
	if len(hosts) == 0 {
		return public
	}
	u, err := url.Parse(public)
	if err != nil || u.Host == "" {
		return "http://" + hosts[0]
	}
	if port := u.Port(); port != "" {
		u.Host = net.JoinHostPort(hosts[0], port)
	} else {
		u.Host = hosts[0]
	}
	return u.String()
}
