package chart_test

import (
	"os"
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func strangers(t *testing.T) string {
	values, err := os.ReadFile("../../charts/lodge/values-strangers.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(values)
}

func TestStrangers(t *testing.T) {
	t.Parallel()
	out, err := render(t, strangers(t)+"domain: fn.test\n")
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var names []string
	for _, plan := range objects[lodgev1.TenantPlan](t, out, "TenantPlan") {
		names = append(names, plan.Name)
		if spec := plan.Spec; spec.PodSecurity != "restricted" || !spec.SharedSpares || spec.Egress != lodgev1.EgressExternal {
			t.Errorf("plan %s is %+v", plan.Name, spec)
		}
	}
	if got := strings.Join(names, " "); got != "free paid" {
		t.Errorf("the plans are %q", got)
	}
	if !strings.Contains(out, "--default-plan=free") || strings.Count(out, "--shared-host=false") != 2 {
		t.Error("the servers lack the default plan, or share a host")
	}
}

func TestBadPlanValuesAreNamed(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		strangers(t):           "--set domain=",
		"plans: {Not_One: {}}": "Not_One",
		"{defaultPlan: {spec: {egress: Closed}}, plans: {default: {}}}": "keep one of the two",
	} {
		if out, err := render(t, values); err == nil || !strings.Contains(out, want) {
			t.Errorf("%.60s: got %v, %.300q; want an error with %q", values, err, out, want)
		}
	}
}
