package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/internal/model/routing"
)

// maxReviewedTenants bounds the access reviews of a run over all tenants, whose bindings all name the same roles.
const maxReviewedTenants = 3

// site is one namespace under examination.
type site struct {
	*exam
	*inventory
	name string
	// namespace is nil if the user may not read it, and tenant if there is none.
	namespace *corev1.Namespace
	tenant    *lodgev1.Tenant
	// plan has the built-in limits alone unless planKnown.
	plan      membership.Plan
	planKnown bool
	// active is true for a tenant that may run functions, so that its objects' status is about themselves.
	active bool
	// specsOnly is true before a migration, when the question is what Lodge would refuse, not what answers.
	specsOnly bool

	obstacles
	routes *routing.Table
	// mute has the verdict on each function that does not answer.
	mute map[string]Check
}

// namespaces returns those of a run over all tenants. It narrows the run to one for a user who may not list them.
func (e *exam) namespaces(ctx context.Context) (namespaces corev1.NamespaceList) {
	if e.Namespace == "" && !e.Platform {
		if err := e.client.List(ctx, &namespaces); err != nil {
			e.unread(subject{link: linkLabel}, "list namespaces, so only "+e.Fallback+" is examined", err)
			e.Namespace = e.Fallback
		}
	}
	return namespaces
}

func (e *exam) tenants(ctx context.Context, namespaces corev1.NamespaceList) {
	inv := e.readObjects(ctx)
	e.readTenancy(ctx, inv)
	if e.Namespace != "" {
		e.one(ctx, inv)
		return
	}

	well := 0
	for i := range namespaces.Items {
		ns := &namespaces.Items[i]
		asked := membership.Labelled(ns) || slices.Contains(e.rules.Installed, ns.Name)
		meant := asked || len(inv.tenants[ns.Name]) > 0 || inv.holdsObjects(ns.Name) || nearMiss(ns) != ""
		if ns.DeletionTimestamp != nil || !meant {
			continue
		}
		before := len(e.checks)
		(&site{exam: e, inventory: inv, name: ns.Name, namespace: ns}).examine(ctx)
		amiss := slices.DeleteFunc(e.checks[before:], func(check Check) bool { return check.Verdict == OK })
		if e.checks = e.checks[:before+len(amiss)]; len(amiss) == 0 {
			well++
		}
	}
	e.ok(subject{link: "Tenant"}, "%d have nothing amiss; to see each link of one, run: lodge doctor NAMESPACE", well)
}

func (e *exam) one(ctx context.Context, inv *inventory) {
	s := &site{exam: e, inventory: inv, name: e.Namespace, namespace: &corev1.Namespace{}}
	switch err := e.client.Get(ctx, client.ObjectKey{Name: s.name}, s.namespace); {
	case apierrors.IsNotFound(err):
		e.add(s.about(linkLabel), Fault, lodgev1.ReasonNotATenant, "the namespace does not exist")
		return
	case err != nil:
		e.unread(s.about(linkLabel), "read the Namespace", err)
		s.namespace = nil
	}
	s.examine(ctx)
}

func (s *site) about(link string) subject { return subject{link: link, namespace: s.name} }

// intended is the verdict on a state that someone may have chosen. It is a fault
// to one who asks about this namespace, but does not make the cluster unhealthy.
func (s *site) intended() Verdict {
	if s.Namespace == "" {
		return Warning
	}
	return Fault
}

func (s *site) examine(ctx context.Context) {
	s.tenant, _ = s.inventory.tenants.get(s.name, s.name)
	s.plan, s.obstacles = membership.PlanOf(nil), s.everywhere
	if s.membership() {
		s.active = s.suspension()
		s.grants(ctx)
		s.active = s.onboarding() && s.active
		s.choosePlan()
		s.closedPlan()
		s.sharedPools()
		s.domains()
	} else {
		note(&s.toCalls, s.last())
	}
	s.quota()
	s.objects(ctx)
	s.deadLetters(ctx)
}

// suspension returns whether the tenant may run.
func (s *site) suspension() bool {
	suspended := s.tenant != nil && status.Ready(s.tenant).Reason == lodgev1.ReasonSuspended
	if s.namespace != nil {
		member, _ := membership.Rules{Installed: []string{s.name}}.Of(s.namespace)
		suspended = member.Suspended
	}
	if suspended {
		note(&s.toCalls, s.add(s.about(linkSuspension), s.intended(), lodgev1.ReasonSuspended, "the operator has suspended the tenant"))
	}
	return !suspended
}

func (s *site) grants(ctx context.Context) {
	bound := map[string]bool{}
	grants := [][2]string{{rights.ExecutorBinding, rights.ExecutorRole}, {rights.FetcherBinding, rights.FetcherRole}}
	if _, made := s.bindings.get(s.name, rights.ConsoleBinding); made || s.console.enabled {
		grants = append(grants, [2]string{rights.ConsoleBinding, rights.ConsoleRole})
	}
	for _, grant := range grants {
		binding, role := grant[0], grant[1]
		if bound[role] = !s.bindings.lacks(s.name, binding); !bound[role] {
			s.add(subject{linkGrants, s.name, binding}, Fault, lodgev1.ReasonTenantNotReady, "the executor has not made RoleBinding %s", binding).Remedy =
				"Mend the other faults of the executor and the Tenant; the executor then makes it by itself."
		}
	}
	if s.reviewed++; s.reviewed <= maxReviewedTenants {
		s.tenantRights(ctx, s.name, func(role string) bool { return bound[role] })
	}
}

// onboarding returns whether the executor has proved the tenant's grants.
func (s *site) onboarding() bool {
	about := s.about("Tenant")
	if s.inventory.tenants == nil {
		return true
	}
	var provisioned *metav1.Condition
	if s.tenant != nil {
		provisioned = meta.FindStatusCondition(s.tenant.Status.Conditions, lodgev1.ConditionProvisioned)
	}
	switch {
	case provisioned == nil:
		s.add(about, Fault, ReasonNotReported, "the executor has not picked the namespace up")
	case provisioned.Status != metav1.ConditionTrue:
		s.add(about, Fault, provisioned.Reason, "%s", provisioned.Message)
	default:
		s.ok(about, "%s", provisioned.Message)
		return true
	}
	note(&s.toPods, s.last())
	return false
}

func (s *site) choosePlan() {
	about := s.about(linkPlan)
	var asked, inEffect string
	var applied *metav1.Condition
	if s.namespace != nil {
		asked = strings.TrimSpace(s.namespace.Annotations[lodgev1.AnnotationPlan])
	}
	if s.tenant != nil {
		inEffect, applied = s.tenant.Status.Plan, meta.FindStatusCondition(s.tenant.Status.Conditions, lodgev1.ConditionPlanApplied)
	}
	stored, _ := s.plans.get("", inEffect)
	builtIn := s.tenant != nil && inEffect == ""
	s.plan, s.planKnown = membership.PlanOf(stored), stored != nil || builtIn
	if kept, ok := membership.Kept(s.tenant, inEffect); ok && s.plans.lacks("", inEffect) {
		s.plan, s.planKnown = kept, true
	}
	reportedDeleted := applied != nil && applied.Reason == lodgev1.ReasonPlanDeleted

	switch {
	case s.plan.Deleted || reportedDeleted:
		s.add(about, Warning, lodgev1.ReasonPlanDeleted, "TenantPlan %q was deleted, so the tenant keeps the terms that it last had", inEffect)
	case asked != "" && s.plans.lacks("", asked):
		s.add(about, Fault, lodgev1.ReasonPlanNotFound, "TenantPlan %q does not exist, so the default limits apply", asked)
	case applied == nil:
	case applied.Status == metav1.ConditionTrue:
		s.ok(about, "TenantPlan %s applies", inEffect)
	case applied.Reason == lodgev1.ReasonPlanNotFound && asked == "" && inEffect == "":
		s.ok(about, "the install has no default plan, so the built-in limits apply")
	default:
		s.add(about, Fault, applied.Reason, "%s", applied.Message)
	}
}

// closedPlan finds a plan under which nothing answers. A user who may not read plans learns of it from the Tenant.
func (s *site) closedPlan() {
	why := s.plan.Closed()
	if !s.planKnown && s.tenant != nil {
		if closed := meta.FindStatusCondition(s.tenant.Status.Conditions, lodgev1.ConditionCallsAllowed); closed != nil {
			why = finding(closed.Reason, "%s", closed.Message)
		}
	}
	if why != nil {
		s.problem(s.about(linkPlan), s.intended(), why).Remedy =
			"Have an operator raise the limit, or run `lodge tenant add " + s.name + " --plan PLAN` with another plan."
		note(&s.toCalls, s.last())
	}
}

// quota finds a full one before any pod has been refused. A plan's own is meant to be reached.
func (s *site) quota() {
	for _, quota := range s.quotas[s.name] {
		var full []string
		for _, name := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
			hard, used := quota.Status.Hard[name], quota.Status.Used[name]
			_, kind, _ := strings.Cut(string(name), ".")
			forPods := slices.Contains([]string{"pods", "count/pods", "cpu", "memory"}, cmp.Or(kind, string(name)))
			if forPods && used.Cmp(hard) >= 0 && len(quota.Spec.Scopes) == 0 && quota.Spec.ScopeSelector == nil {
				full = append(full, fmt.Sprintf("%s %s of %s", name, &used, &hard))
			}
		}
		about, verdict := subject{linkQuota, s.name, quota.Name}, s.intended()
		if quota.Labels[lodgev1.LabelRole] != "" {
			verdict = Warning
		}
		if len(full) > 0 {
			s.add(about, verdict, lodgev1.ReasonQuotaExceeded, "quota %s lets no further pod start: %s", quota.Name, strings.Join(full, ", "))
			// A pod of Lodge's could be a spare to take, or an idle one that gives way.
			if s.pods != nil && len(s.pods[s.name]) == 0 {
				note(&s.toPods, s.last())
			}
		} else {
			s.ok(about, "has room")
		}
	}
}
