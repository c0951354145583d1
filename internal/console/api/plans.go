package api

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) listRuntimes(_ context.Context, _ *call, in *manage.ListRuntimes) (manage.Page[manage.Runtime], error) {
	var runtimes []manage.Runtime
	for name, images := range s.Runtimes {
		runtimes = append(runtimes, manage.Runtime{Name: name, Image: images.Image, Builder: images.Builder})
	}
	return paged(runtimes, in.Paging, func(r manage.Runtime) string { return r.Name })
}

func (s *Server) listPlans(_ context.Context, _ *call, in *manage.ListPlans) (manage.Page[manage.Plan], error) {
	tenants, defaultPlan := map[string]int{}, s.Directory.Rules.DefaultPlan
	for _, member := range s.Directory.All() {
		tenants[s.planName(member)]++
	}
	var plans []manage.Plan
	add := func(stored *lodgev1.TenantPlan, state manage.State) {
		plan := membership.PlanOf(stored)
		plans = append(plans, manage.Plan{
			Name: plan.Name, Default: plan.Name == defaultPlan, State: state, Tenants: tenants[plan.Name], Egress: string(plan.Egress()),
			SharedSpares: plan.Spec.SharedSpares, Limits: tenant.Limits(plan, nil), Pools: s.pools(stored),
		})
	}
	for _, stored := range s.Plans.All() {
		add(stored, planState(stored))
	}
	if defaultPlan != "" && !slices.ContainsFunc(plans, func(plan manage.Plan) bool { return plan.Default }) {
		add(&lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: defaultPlan}},
			manage.State{Health: manage.Ready, Message: "no TenantPlan has this name, so the built-in limits apply"})
	}
	return paged(plans, in.Paging, func(plan manage.Plan) string { return plan.Name })
}

func planState(plan *lodgev1.TenantPlan) manage.State {
	ready := cluster.Current(plan, lodgev1.ConditionReady)
	if ready == nil {
		return manage.State{Health: manage.Pending, Message: "the executor has not reported on it yet"}
	}
	if ready.Status != metav1.ConditionTrue {
		return manage.State{Health: manage.Broken, Reason: ready.Reason, Message: ready.Message, Remedy: "Correct the field that the message names."}
	}
	for _, pool := range plan.Status.SharedPools {
		if pool.Reason != "" {
			return manage.State{Health: manage.Broken, Reason: pool.Reason, Message: "its shared spares cannot start: " + pool.Message}
		}
	}
	return manage.State{Health: manage.Ready}
}

// pools names each after its runtime, or after its image if the catalogue does not have that.
func (s *Server) pools(plan *lodgev1.TenantPlan) (pools []manage.Pool) {
	names := slices.Sorted(maps.Keys(s.Runtimes))
	for _, shared := range plan.Status.SharedPools {
		pool := manage.Pool{Runtime: shared.Image, Ready: int(shared.Spares), Wanted: int(shared.Target), Message: shared.Message}
		if i := slices.IndexFunc(names, func(name string) bool { return s.Runtimes[name].Image == shared.Image }); i >= 0 {
			pool.Runtime = names[i]
		}
		pools = append(pools, pool)
	}
	return pools
}
