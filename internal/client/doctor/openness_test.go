package doctor

import (
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/stock"
)

func withExecutor(args ...string) *exam {
	e := &exam{executor: &appsv1.Deployment{}}
	e.executor.Spec.Template.Spec.Containers = []corev1.Container{{Args: args}}
	return e
}

func TestTheChartsDefaultsAreOpen(t *testing.T) {
	e := withExecutor("--shared-host=true", "--default-plan=default")
	e.openness(nil)
	var details string
	for _, check := range e.checks {
		if details += check.Detail; check.Verdict != Warning || !strings.Contains(check.Remedy, "values-strangers.yaml") {
			t.Errorf("got %+v, want a warning that names the file", check)
		}
	}
	for _, want := range []string{"share a host", "(egress)", "as root", "cpu, memory, ephemeral-storage", "count/"} {
		if !strings.Contains(details, want) {
			t.Errorf("%q is not among: %s", want, details)
		}
	}
}

func TestTheValuesForStrangersAreNot(t *testing.T) {
	text, err := os.ReadFile("../../../charts/lodge/values-strangers.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var values struct {
		Plans map[string]lodgev1.TenantPlanSpec
	}
	if err := yaml.Unmarshal(text, &values); err != nil {
		t.Fatal(err)
	}
	var plans []*lodgev1.TenantPlan
	for name, spec := range values.Plans {
		plans = append(plans, &lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec})
	}
	e := withExecutor("--shared-host=false", "--default-plan=free")
	if e.openness(plans); len(e.checks) != 2 || (Report{Checks: e.checks}).Count(OK) != 2 {
		t.Errorf("got %+v, want two plans that confine", e.checks)
	}
}

func TestWhatNeedsTheDatabase(t *testing.T) {
	for reason, want := range map[string]string{
		"":                         "queues ok,",
		lodgev1.ReasonDatabaseOff:  "queues skipped,component warning,",
		lodgev1.ReasonDatabaseAway: "queues fault,component fault,",
	} {
		e := &exam{databaseState: &stock.Database{}, console: consoleInstall{enabled: true}}
		if reason != "" {
			e.databaseState.Problem = finding(reason, "")
		}
		e.databaseUsers()
		var got string
		for _, check := range e.checks {
			got += check.Link + " " + check.Verdict + ","
		}
		if got != want {
			t.Errorf("with %q, got %q, want %q", reason, got, want)
		}
	}
}
