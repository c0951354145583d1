package tenant

import (
	"net/netip"
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// reaches reads a policy's address rules as a network plugin would. No connection is made.
func reaches(policy *networkingv1.NetworkPolicy, to netip.AddrPort) bool {
	if !slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
		return true
	}
	holds := func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(to.Addr()) }
	return slices.ContainsFunc(policy.Spec.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool {
		port := len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool {
			return p.Port.IntValue() == int(to.Port())
		})
		return port && slices.ContainsFunc(rule.To, func(peer networkingv1.NetworkPolicyPeer) bool {
			return peer.IPBlock != nil && holds(peer.IPBlock.CIDR) && !slices.ContainsFunc(peer.IPBlock.Except, holds)
		})
	})
}

func TestEgress(t *testing.T) {
	inside, err := insideRanges(nil)
	if err != nil {
		t.Fatal(err)
	}
	n := network{home: "fission", inside: inside, apiServer: []netip.AddrPort{netip.MustParseAddrPort("10.0.0.1:6443")}}
	tests := map[string]struct {
		to               string
		external, closed bool
	}{
		"the API server":         {"10.0.0.1:6443", true, true},
		"its node's other ports": {"10.0.0.1:22", false, false},
		"a resolver inside":      {"10.0.0.10:53", true, true},
		"a resolver outside":     {"192.0.2.1:53", true, false},
		"a pod":                  {"10.1.2.3:80", false, false},
		"a pod over IPv6":        {"[fd00::1]:80", false, false},
		"link-local":             {"169.254.1.1:80", false, false},
		"outside":                {"192.0.2.1:443", true, false},
		"outside over IPv6":      {"[2001:db8::1]:443", true, false},
	}
	for name, tt := range tests {
		for egress, want := range map[lodgev1.Egress]bool{"": true, "Open": true, "External": tt.external, "Closed": tt.closed} {
			policy := n.policy("acme", membership.Plan{Spec: &lodgev1.TenantPlanSpec{Egress: egress}})
			if got := reaches(policy, netip.MustParseAddrPort(tt.to)); got != want {
				t.Errorf("egress %q reaches %s: %v, want %v", egress, name, got, want)
			}
		}
	}
}

func TestInsideRanges(t *testing.T) {
	got, err := insideRanges([]string{" 10.244.3.1/16", "10.244.0.0/16"})
	want := []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16"), netip.MustParsePrefix("169.254.0.0/16"), netip.MustParsePrefix("fe80::/10")}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("insideRanges() = %v, %v, want %v", got, err, want)
	}
	for _, bad := range []string{"10.0.0.0", "0.0.0.0/0", ""} {
		if _, err := insideRanges([]string{bad}); err == nil {
			t.Errorf("insideRanges(%q) is accepted", bad)
		}
	}
}

func TestTenantURL(t *testing.T) {
	tests := []struct {
		public string
		hosts  []string
		want   string
	}{
		{"", nil, ""},
		{"https://fn.example", nil, "https://fn.example"},
		{"", []string{"a.fn.example"}, "http://a.fn.example"},
		{"https://fn.example", []string{"a.fn.example", "b.example"}, "https://a.fn.example"},
		{"http://127.0.0.1:8888", []string{"a.localhost"}, "http://a.localhost:8888"},
	}
	for _, tt := range tests {
		if got := tenantURL(tt.public, tt.hosts); got != tt.want {
			t.Errorf("tenantURL(%q, %q) = %q, want %q", tt.public, tt.hosts, got, tt.want)
		}
	}
}
