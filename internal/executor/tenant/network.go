package tenant

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// network is what a tenant's NetworkPolicy must know of the cluster.
type network struct {
	// home is Lodge's namespace.
	home      string
	inside    []netip.Prefix
	apiServer []netip.AddrPort
	openShift bool
}

// insideRanges returns the addresses that count as the cluster's. Link-local ones
// always do: a node's own services and its cloud's credentials are there.
func insideRanges(cidrs []string) ([]netip.Prefix, error) {
	if len(cidrs) == 0 {
		cidrs = []string{"10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"}
	}
	var inside []netip.Prefix
	for _, cidr := range slices.Concat(cidrs, []string{"169.254.0.0/16", "fe80::/10"}) {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(cidr))
		if err != nil || prefix.Bits() == 0 {
			return nil, fmt.Errorf("cluster CIDR %q is not a range such as 10.0.0.0/8", cidr)
		}
		inside = append(inside, prefix.Masked())
	}
	slices.SortFunc(inside, netip.Prefix.Compare)
	return slices.Compact(inside), nil
}

func limitsEgress(plan membership.Plan) bool {
	return plan.Spec.Egress == lodgev1.EgressExternal || plan.Spec.Egress == lodgev1.EgressClosed
}

// policy isolates Lodge's pods in a namespace. It leaves the tenant's other pods alone.
func (n network) policy(namespace string, plan membership.Plan) *networkingv1.NetworkPolicy {
	neighbours := networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{}}
	spec := networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: lodgev1.LabelRole, Operator: metav1.LabelSelectorOpExists},
		}},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{neighbours, podsOf(n.home)}}},
	}
	if limitsEgress(plan) {
		spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		spec.Egress = append([]networkingv1.NetworkPolicyEgressRule{{To: []networkingv1.NetworkPolicyPeer{neighbours}}}, n.essentials()...)
		for _, endpoint := range n.apiServer {
			spec.Egress = append(spec.Egress, networkingv1.NetworkPolicyEgressRule{
				To:    []networkingv1.NetworkPolicyPeer{block(netip.PrefixFrom(endpoint.Addr(), endpoint.Addr().BitLen()))},
				Ports: ports(corev1.ProtocolTCP, int32(endpoint.Port())),
			})
		}
	}
	if plan.Spec.Egress == lodgev1.EgressExternal {
		spec.Egress = append(spec.Egress, n.toOutside())
	}
	return &networkingv1.NetworkPolicy{ObjectMeta: objectMeta(namespace, policyName), Spec: spec}
}

// essentials is what a pod may reach under any plan.
func (n network) essentials() []networkingv1.NetworkPolicyEgressRule {
	rules := []networkingv1.NetworkPolicyEgressRule{n.toLodge(), n.toDNS()}
	if n.openShift {
		// Its Service turns port 53 into 5353 before a policy applies.
		rules = append(rules, networkingv1.NetworkPolicyEgressRule{
			To:    []networkingv1.NetworkPolicyPeer{podsOf("openshift-dns")},
			Ports: append(ports(corev1.ProtocolUDP, 5353), ports(corev1.ProtocolTCP, 5353)...),
		})
	}
	return rules
}

// toLodge opens archives (8000), announcements and the routers; the mesh and metrics ports stay shut.
func (n network) toLodge() networkingv1.NetworkPolicyEgressRule {
	return networkingv1.NetworkPolicyEgressRule{
		To:    []networkingv1.NetworkPolicyPeer{podsOf(n.home)},
		Ports: ports(corev1.ProtocolTCP, 8000, 8888, 8889, 8890),
	}
}

// toDNS covers a resolver in kube-system, on the node, or elsewhere inside the cluster's ranges.
func (n network) toDNS() networkingv1.NetworkPolicyEgressRule {
	rule := networkingv1.NetworkPolicyEgressRule{
		To:    []networkingv1.NetworkPolicyPeer{podsOf(metav1.NamespaceSystem)},
		Ports: append(ports(corev1.ProtocolUDP, 53), ports(corev1.ProtocolTCP, 53)...),
	}
	for _, prefix := range n.inside {
		rule.To = append(rule.To, block(prefix))
	}
	return rule
}

func (n network) toOutside() networkingv1.NetworkPolicyEgressRule {
	var rule networkingv1.NetworkPolicyEgressRule
	for _, family := range []netip.Addr{netip.IPv4Unspecified(), netip.IPv6Unspecified()} {
		everywhere := block(netip.PrefixFrom(family, 0))
		for _, prefix := range n.inside {
			if prefix.Addr().Is4() == family.Is4() {
				everywhere.IPBlock.Except = append(everywhere.IPBlock.Except, prefix.String())
			}
		}
		rule.To = append(rule.To, everywhere)
	}
	return rule
}

func podsOf(namespace string) networkingv1.NetworkPolicyPeer {
	return networkingv1.NetworkPolicyPeer{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
	}
}

func block(prefix netip.Prefix) networkingv1.NetworkPolicyPeer {
	return networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: prefix.String()}}
}

func ports(protocol corev1.Protocol, numbers ...int32) []networkingv1.NetworkPolicyPort {
	var list []networkingv1.NetworkPolicyPort
	for _, number := range numbers {
		list = append(list, networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromInt32(number))})
	}
	return list
}
