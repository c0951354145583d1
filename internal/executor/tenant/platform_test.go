package tenant

import (
	"net/netip"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// The VPC CNI sees the ClusterIP, and finds those of Services with a selector by itself. The API server's has none.
func TestEKSEgressReachesTheAPIServersClusterIP(t *testing.T) {
	inside, err := insideRanges(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, clusterIP := range []string{"172.20.0.1:443", "[fd00:1::1]:443"} {
		server := apiServer{service: serviceOf("https://" + clusterIP), synced: func() bool { return true }}
		server.known.Store(&[]netip.AddrPort{netip.MustParseAddrPort("10.0.3.7:443")})
		n := network{home: "fission", inside: inside}
		if n.apiServer, err = server.endpoints(); err != nil {
			t.Fatal(err)
		}
		for _, egress := range []lodgev1.Egress{lodgev1.EgressExternal, lodgev1.EgressClosed} {
			policy := n.policy("acme", membership.Plan{Spec: &lodgev1.TenantPlanSpec{Egress: egress}})
			for to, want := range map[string]bool{clusterIP: true, "10.0.3.7:443": true, "172.20.0.2:443": false, "172.20.0.1:80": false} {
				if got := reaches(policy, netip.MustParseAddrPort(to)); got != want {
					t.Errorf("egress %s reaches %s: %t, want %t", egress, to, got, want)
				}
			}
		}
	}
	for _, server := range []string{"https://api.example:443", "https://127.0.0.1:6443"} {
		if got := serviceOf(server); got != nil {
			t.Errorf("serviceOf(%q) = %v, want none", server, got)
		}
	}
}

func TestOpenShiftDNSIsOpenOnlyThere(t *testing.T) {
	opens := func(policy *networkingv1.NetworkPolicy, protocol corev1.Protocol) bool {
		return slices.ContainsFunc(policy.Spec.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool {
			port := slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool {
				return *p.Protocol == protocol && p.Port.IntValue() == 5353
			})
			return port && rule.To[0].NamespaceSelector.MatchLabels[corev1.LabelMetadataName] == "openshift-dns"
		})
	}
	for _, openShift := range []bool{true, false} {
		n := network{home: "fission", openShift: openShift}
		for _, egress := range []lodgev1.Egress{lodgev1.EgressExternal, lodgev1.EgressClosed} {
			own := n.policy("acme", membership.Plan{Spec: &lodgev1.TenantPlanSpec{Egress: egress}})
			for _, policy := range []*networkingv1.NetworkPolicy{own, n.sharedPolicy(egress)} {
				if opens(policy, corev1.ProtocolUDP) != openShift || opens(policy, corev1.ProtocolTCP) != openShift {
					t.Errorf("OpenShift %t, egress %s: policy %s has %v", openShift, egress, policy.Name, policy.Spec.Egress)
				}
			}
		}
	}
}
