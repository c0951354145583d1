package podspec_test

import (
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

func TestRestrictedStockNamesTheCause(t *testing.T) {
	strict, lax := membership.PlanOf(&lodgev1.TenantPlan{Spec: lodgev1.TenantPlanSpec{PodSecurity: "restricted"}}), membership.PlanOf(nil)
	for message, explained := range map[string]bool{
		"open /bin/userfunc: permission denied":                        true,
		"mkdir: cannot create directory '/usr/src': Permission denied": true,
		"Access to the path '/function' is denied.":                    true,
		"Could not create local repository at /.m2/repository":         true,
		"SyntaxError: Unexpected token":                                false,
	} {
		if hint := podspec.RootHint(strict, message); strings.Contains(hint, "podSecurity: restricted") != explained {
			t.Errorf("%q gets the hint %q", message, hint)
		}
		if hint := podspec.RootHint(lax, message); hint != "" {
			t.Errorf("%q gets the hint %q on a plan that allows root", message, hint)
		}
	}
}
