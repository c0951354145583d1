package tenant

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

// hostIndex finds the tenants' Namespaces that name a custom host.
const hostIndex = "lodge.dev/hosts"

func (r *reconciler) hostsNamed(ns *corev1.Namespace) []string {
	member, _ := r.Directory.Rules.Of(ns)
	return member.Named()
}

// onHostsChange calls changed with each tenant that may have won or lost a host to another.
func (r *reconciler) onHostsChange(changed func(namespace string)) error {
	reopen := func(hosts []string) {
		for _, host := range hosts {
			for _, ns := range r.naming(host) {
				changed(ns.Name)
			}
		}
	}
	_, ofNamespaces := r.namespaces.OnChange(func(before, after *corev1.Namespace) {
		was, _ := r.Directory.Rules.Of(before)
		is, _ := r.Directory.Rules.Of(after)
		if was.UID == is.UID && slices.Equal(was.CustomHosts, is.CustomHosts) && slices.Equal(was.Named(), is.Named()) {
			return
		}
		for _, host := range was.Named() {
			if !is.Entitled(host, r.statusOf(is.Name)) {
				r.holders.release(host, was.Name)
			}
		}
		// A tenant takes its <tenant>.<domain> from whoever has that as a custom host.
		reopen(slices.Concat(was.Named(), is.Named(), r.ownHost(cmp.Or(after, before).Name)))
	})
	_, ofTenants := r.children.tenant.view.OnChange(func(before, after *lodgev1.Tenant) {
		if was, is := stakes(before), stakes(after); !slices.Equal(was, is) {
			reopen(slices.Concat(was, is))
		}
	})
	return errors.Join(ofNamespaces, ofTenants)
}

// stakes returns all that a Tenant's status means to its rivals: the hosts that it holds, and those that it has proved.
func stakes(report *lodgev1.Tenant) []string {
	if report == nil {
		return nil
	}
	hosts := append(slices.Clone(report.Status.Hosts), "")
	for _, domain := range report.Status.Domains {
		if domain.Proved {
			hosts = append(hosts, domain.Host)
		}
	}
	return hosts
}

func (r *reconciler) statusOf(namespace string) *lodgev1.TenantStatus {
	if report, ok := r.children.tenant.view.Get(namespace, namespace); ok {
		return &report.Status
	}
	return &lodgev1.TenantStatus{}
}

// ownHost returns <tenant>.<domain>, if there is a domain.
func (r *reconciler) ownHost(tenant string) []string {
	if r.Directory.Rules.Domain == "" {
		return nil
	}
	return []string{routing.NormalHost(tenant + "." + r.Directory.Rules.Domain)}
}

// hostsOf returns the hosts that serve a tenant alone.
func (r *reconciler) hostsOf(tenant membership.Tenant) []string {
	hosts := r.ownHost(tenant.Name)
	for _, host := range tenant.Named() {
		if !r.isTenantHost(host) && r.holders.take(host, tenant.Name, func() []contender { return r.contenders(host) }) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func (r *reconciler) contenders(host string) (all []contender) {
	for _, ns := range r.naming(host) {
		member, _ := r.Directory.Rules.Of(ns)
		if status := r.statusOf(ns.Name); member.Entitled(host, status) {
			all = append(all, contender{name: member.Name, created: member.Created, holds: slices.Contains(status.Hosts, host)})
		}
	}
	return all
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
	return routing.URLOf(public, hosts[0])
}
