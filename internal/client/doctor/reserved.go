package doctor

import (
	"context"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

// reserved reports on a namespace that can never be a tenant, and on each attempt to make it one.
func (s *site) reserved(why *problem.Problem) {
	verdict, remedy := s.intended(), "Keep functions in another namespace, made with `lodge tenant add NAME`."
	if s.namespace != nil && membership.Labelled(s.namespace) {
		verdict, remedy = Fault, remedy+" Take the label off this one with `lodge tenant remove "+s.name+"`."
	}
	if slices.Contains(s.rules.Installed, s.name) {
		verdict, remedy = Fault, remedy+" Take this one out of the chart's value `namespaces`."
	}
	s.problem(s.about(linkLabel), verdict, why).Remedy = remedy
}

// chartPolicy finds the chart's NetworkPolicy overwritten with a tenant's, as a
// release that let Lodge's namespace be a tenant left it. Only the chart can put it back.
func (e *exam) chartPolicy(ctx context.Context) {
	var policies networkingv1.NetworkPolicyList
	err := e.client.List(ctx, &policies, client.InNamespace(e.rules.Home), client.MatchingLabels{
		membership.LabelPartOf: membership.PartOfLodge, lodgev1.LabelRole: lodgev1.RoleTenant,
	})
	if err != nil {
		return // whoever may not look into Lodge's namespace has been told so
	}
	for _, policy := range policies.Items {
		e.add(subject{"NetworkPolicy", policy.Namespace, policy.Name}, Fault, ReasonNotInstalled,
			"it was overwritten while the namespace was a tenant, and no longer hides Lodge's metrics from tenants").Remedy =
			fmt.Sprintf("Run `kubectl delete networkpolicy %s -n %s`, then upgrade the chart or apply `deploy/install.yaml` again.", policy.Name, policy.Namespace)
	}
}
