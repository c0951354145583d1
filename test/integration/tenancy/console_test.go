package tenancy

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/test/framework"
)

// This package's Lodge has no console.
func TestConsoleThatIsTurnedOffLosesItsBinding(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	left := binding(c.Tenant(t), rights.ConsoleBinding)
	left.Labels = map[string]string{lodgev1.LabelRole: lodgev1.RoleTenant}
	left.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: rights.ConsoleRole}
	left.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: framework.LodgeNamespace, Name: framework.ConsoleAccount}}
	c.Create(t, left)
	c.AwaitGone(t, left)
}

func TestDoctorMissesTheConsoleOnlyWhereOneIsMeant(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	faults := func() (names []string) {
		report, err := doctor.Run(t.Context(), c.REST, doctor.Options{Namespace: tenant, LodgeNamespace: framework.LodgeNamespace})
		framework.Must(t, err)
		for _, check := range report.Checks {
			ofConsole := check.Name == "console" || check.Name == rights.ConsoleBinding
			if check.Verdict == doctor.Fault && ofConsole {
				names = append(names, check.Name)
			}
		}
		return names
	}
	executor := deploymentOf(framework.LodgeNamespace, "executor", map[string]string{"app": "executor"})
	executor.Labels, executor.Spec.Replicas = map[string]string{membership.LabelPartOf: membership.PartOfLodge}, new(int32(0))
	c.Create(t, executor)
	defer c.Delete(t, executor)
	if got := faults(); got != nil {
		t.Errorf("without a console, the doctor faults %q", got)
	}

	framework.Update(t, c, executor, func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Args = []string{"--console"} })
	if got, want := faults(), []string{"console", rights.ConsoleBinding}; !slices.Equal(got, want) {
		t.Errorf("the doctor faults %q, want %q", got, want)
	}
}
