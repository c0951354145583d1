package tenant

import (
	"context"
	"errors"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// openShared gives shared spares their egress. The chart's policy there denies them all else, each other included.
func (p *reconciliation) openShared(ctx context.Context) error {
	n := network{home: p.Namespace, inside: p.inside, openShift: p.OpenShift}
	var steps []step
	for _, egress := range []lodgev1.Egress{lodgev1.EgressOpen, lodgev1.EgressExternal, lodgev1.EgressClosed} {
		steps = append(steps, p.children.policy.apply(p, n.sharedPolicy(egress)))
	}
	return errors.Join(together(ctx, steps...)...)
}

// sharedPolicy is the same whoever takes a pod, so nothing has to propagate then. Such a pod needs no API server.
func (n network) sharedPolicy(egress lodgev1.Egress) *networkingv1.NetworkPolicy {
	rules := n.essentials()
	switch egress {
	case lodgev1.EgressOpen:
		rules = []networkingv1.NetworkPolicyEgressRule{{}}
	case lodgev1.EgressExternal:
		rules = append(rules, n.toOutside())
	}
	return &networkingv1.NetworkPolicy{
		ObjectMeta: objectMeta(lodgev1.SharedNamespace(n.home), "egress-"+strings.ToLower(string(egress))),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{lodgev1.LabelEgress: string(egress)}},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
			Egress:      rules,
		},
	}
}
