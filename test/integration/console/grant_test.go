package console_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/test/framework"
)

// An upgrade that stops halfway leaves a new executor with the old policy, which refuses the console's binding.
func TestAccessThatTheConsoleIsRefusedStopsNoTenant(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	const cause = "an older policy refuses it"
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: framework.Meta("", u.tenant), Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
			Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
			Rule:       admissionv1.Rule{APIGroups: []string{rbacv1.GroupName}, APIVersions: []string{"v1"}, Resources: []string{"rolebindings"}},
		}}}},
		Validations: []admissionv1.Validation{{
			Expression: fmt.Sprintf("request.namespace != %q || object.metadata.name != %q", u.tenant, rights.ConsoleBinding),
			Reason:     new(metav1.StatusReasonForbidden), Message: cause,
		}},
	}}
	inForce := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: framework.Meta("", u.tenant), Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: u.tenant, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
	}}
	u.Create(t, policy, inForce)
	grant := func() *rbacv1.RoleBinding {
		return &rbacv1.RoleBinding{ObjectMeta: framework.Meta(u.tenant, rights.ConsoleBinding)}
	}
	framework.Eventually(t, func() error {
		touch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"a":"b"}}}`))
		if err := u.Client.Patch(t.Context(), grant(), touch, client.DryRunAll); err == nil || !strings.Contains(err.Error(), cause) {
			return errors.Join(errors.New("the policy is not in force"), err)
		}
		return nil
	})

	framework.Must(t, u.Client.Delete(t.Context(), grant()))
	framework.Eventually(t, func() error {
		var events corev1.EventList
		err := u.Client.List(t.Context(), &events, client.InNamespace(u.tenant))
		if !slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, cause) }) {
			return errors.Join(fmt.Errorf("no Event has the cause: %+v", events.Items), err)
		}
		return nil
	})
	u.Deploy(t, u.tenant, "hello", "echo hello")
	if ready := status.Ready(framework.Await(t, u.Cluster, framework.TenantOf(u.tenant), nil)); ready.Status != metav1.ConditionTrue {
		t.Errorf("the tenant is out of service: %+v", ready)
	}
	u.AwaitBody(t, u.tenant, "/hello", "hello")

	u.Delete(t, inForce)
	framework.Await(t, u.Cluster, grant(), nil)
}
