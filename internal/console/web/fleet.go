package web

import (
	"cmp"
	"crypto/rand"

	"lodge.dev/lodge/internal/protocol/manage"
)

func showFleet(v *visit) page {
	return page{"fleet", "Tenants", fields{
		"Platform": load(v, manage.GetPlatform{}), "Plans": loadAll(v, &manage.ListPlans{}),
		"Tenants": load(v, manage.ListTenants{Paging: v.paging(), Search: v.Query("search"), Plan: v.Query("plan"), Show: v.Query("show")}),
	}}
}

func showNewTenant(v *visit) page {
	// The form keeps its key when it fails, so that sending it again finishes the same sign-up.
	return page{"new-tenant", "New tenant", fields{"Plans": loadAll(v, &manage.ListPlans{}), "Key": cmp.Or(v.field("key"), rand.Text())}}
}

func createTenant(v *visit) (outcome, error) {
	spec := manage.TenantSpec{Name: v.field("name"), Plan: v.field("plan")}
	if v.field("key") == "" {
		return outcome{}, invalid("the form is incomplete; open the page again")
	}
	made, err := call(v, manage.CreateTenant{IdempotencyKey: digest(v.field("key") + "/" + spec.Name), Body: spec})
	return outcome{result: made}, err
}

func showTenant(v *visit) page {
	return page{"tenant", v.Tenant.Name, fields{
		"Plans": loadAll(v, &manage.ListPlans{}), "Limits": load(v, manage.GetLimits{InTenant: v.tenant()}), "Days": usageBy(v, "day"),
	}}
}

func setPlan(v *visit) (outcome, error) {
	_, err := call(v, manage.SetPlan{InTenant: v.tenant(), Body: manage.PlanChoice{Plan: v.field("plan")}})
	return done("Moved " + v.Tenant.Name + " to the plan " + v.field("plan") + "."), err
}

func suspendTenant(v *visit) (outcome, error) {
	_, err := call(v, manage.SuspendTenant{InTenant: v.tenant(), Body: manage.Suspension{Reason: v.field("reason")}})
	return done("Suspended " + v.Tenant.Name + "."), err
}

func resumeTenant(v *visit) (outcome, error) {
	_, err := call(v, manage.ResumeTenant{InTenant: v.tenant()})
	return done("Resumed " + v.Tenant.Name + "."), err
}

func removeTenant(v *visit) (outcome, error) {
	if err := v.confirmed(v.Tenant.Name); err != nil {
		return outcome{}, err
	}
	_, err := call(v, manage.RemoveTenant{InTenant: v.tenant(), Purge: v.field("purge") != ""})
	return done("Removed " + v.Tenant.Name + ".").then("/operator"), err
}

func showPlans(v *visit) page {
	return page{"plans", "Plans", fields{"Plans": loadAll(v, &manage.ListPlans{})}}
}

func showRuntimes(v *visit) page {
	return page{"runtimes", "Runtimes", fields{"Runtimes": loadAll(v, &manage.ListRuntimes{})}}
}

func showHealth(v *visit) page {
	return page{"health", "Health", fields{"Platform": load(v, manage.GetPlatform{})}}
}
