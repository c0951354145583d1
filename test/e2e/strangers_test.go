//go:build e2e

package e2e_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

const paidPlan = "paid"

// forStrangers reports whether the install has the plans of values-strangers.yaml.
func forStrangers(t *testing.T, c *framework.Cluster) bool {
	err := c.Client.Get(t.Context(), client.ObjectKey{Name: paidPlan}, &lodgev1.TenantPlan{})
	framework.Must(t, client.IgnoreNotFound(err))
	return err == nil
}

// It is not parallel, since other tests make plans that are open.
func TestDoctorTellsWhatIsOpen(t *testing.T) {
	c := framework.Shared(t)
	args, enforced := []string{"doctor", "--platform"}, os.Getenv("E2E_NETWORK_POLICY") != ""
	if enforced {
		args = append(args, "--probe-network")
	}
	report := lodge(t, c.Kubeconfig, args...)
	for _, opening := range []string{"share a host", "(egress)", "(podSecurity)", "(tenantPlacement)"} {
		if strangers := forStrangers(t, c); strings.Contains(report, opening) == strangers {
			t.Errorf("with values-strangers.yaml: %t, and it names %q: %[1]t\n%[3]s", strangers, opening, report)
		}
	}
	if enforced && !regexp.MustCompile(`(?m)^ok +network:`).MatchString(report) {
		t.Errorf("the probe does not find NetworkPolicies enforced:\n%s", report)
	}
}
