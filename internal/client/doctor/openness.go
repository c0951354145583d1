package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	linkStrangers   = "strangers"
	placementPolicy = "lodge-placement"
)

// openness lists what values-strangers.yaml would close. An operator may trust all tenants, so none of it is a fault.
func (e *exam) openness(plans []*lodgev1.TenantPlan) {
	about := subject{link: linkStrangers}
	if e.executor == nil {
		e.add(about, Skipped, "", "the shared host and the default plan are not checked, since the executor's Deployment is not known")
	} else {
		if cluster.Argument(e.executor, "--shared-host") != "false" {
			e.add(about, Warning, ReasonOpenToStrangers, "all tenants' routes share a host, where one can take a path that another wants, and read its cookies")
		}
		name := cluster.Argument(e.executor, "--default-plan")
		if !slices.ContainsFunc(plans, func(plan *lodgev1.TenantPlan) bool { return plan.Name == name }) {
			e.add(about, Warning, ReasonOpenToStrangers, "the default plan %q does not exist, so for a new tenant: %s",
				name, strings.Join(openings(membership.PlanOf(nil)), "; "))
		}
	}
	for _, plan := range plans {
		about.name = plan.Name
		switch open := openings(membership.PlanOf(plan)); {
		case len(open) > 0:
			e.add(about, Warning, ReasonOpenToStrangers, "under this plan: %s", strings.Join(open, "; ")).Remedy =
				"If strangers are on it, set those fields as `charts/lodge/values-strangers.yaml` does. `lodge plan check FILE` says what would stop."
		case plan.Spec.RuntimeClassName == "":
			e.ok(about, "the plan confines its tenants, but names no sandbox in runtimeClassName, so they share their node's kernel")
		default:
			e.ok(about, "the plan confines its tenants")
		}
	}
}

// placement looks for the admission policy that the chart's tenantPlacement=false installs.
func (e *exam) placement(ctx context.Context) {
	about := subject{link: linkStrangers}
	switch err := e.client.Get(ctx, client.ObjectKey{Name: placementPolicy}, &admissionv1.ValidatingAdmissionPolicyBinding{}); {
	case apierrors.IsNotFound(err):
		e.add(about, Warning, ReasonOpenToStrangers, "a tenant with a kubeconfig may choose its pods' nodes, and so keep an autoscaler from removing one (tenantPlacement)")
	case err != nil:
		e.unread(about, "read the ValidatingAdmissionPolicyBinding "+placementPolicy, err)
	}
}

// openings says what a plan lets a tenant do to others, each with the field that would stop it.
func openings(plan membership.Plan) (open []string) {
	if plan.Egress() == lodgev1.EgressOpen {
		open = append(open, "code reaches all that the cluster's pods can, which may include the node's credentials (egress)")
	}
	if plan.Spec.PodSecurity != "restricted" {
		open = append(open, "code may run as root (podSecurity)")
	}
	resources := plan.Spec.Resources
	var unbounded []string
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		_, each := resources.Max[name]
		_, all := resources.Total["limits."+name]
		if !each && !all {
			unbounded = append(unbounded, string(name))
		}
	}
	if len(unbounded) > 0 {
		open = append(open, "a pod may take any amount of "+strings.Join(unbounded, ", ")+" (resources.max)")
	}
	counts := func(name corev1.ResourceName) bool { return strings.HasPrefix(string(name), "count/") }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(resources.Total)), counts) {
		open = append(open, "any number of objects may be stored (count/ in resources.total)")
	}
	return open
}
