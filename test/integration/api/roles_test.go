package api

import (
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"

	"lodge.dev/lodge/test/framework"
)

func TestRolesForPeople(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	namespace := c.Namespace(t)
	kinds := strings.Fields("environments packages functions httptriggers timetriggers kuberneteswatchtriggers messagequeuetriggers canaryconfigs functionversions functionaliases workflows")
	for _, role := range []string{"view", "edit", "admin", "lodge-developer"} {
		t.Run(role, func(t *testing.T) {
			user := framework.NewClient(t, c.User(t, namespace, role))
			expect := func(want bool, attributes authorizationv1.ResourceAttributes) {
				t.Helper()
				review := &authorizationv1.SelfSubjectAccessReview{}
				review.Spec.ResourceAttributes = &attributes
				framework.Must(t, user.Create(t.Context(), review))
				if review.Status.Allowed != want {
					t.Errorf("allowed = %v for %+v", review.Status.Allowed, attributes)
				}
			}
			type may = authorizationv1.ResourceAttributes
			for _, verb := range []string{"list", "create", "patch", "update", "delete"} {
				reads := verb == "list"
				for _, kind := range kinds {
					expect(reads || role != "view", may{Namespace: namespace, Verb: verb, Group: "fission.io", Resource: kind})
					expect(false, may{Namespace: namespace, Verb: verb, Group: "fission.io", Resource: kind, Subresource: "status"})
				}
				expect(false, may{Namespace: "default", Verb: verb, Group: "fission.io", Resource: "packages"})
				expect(reads, may{Namespace: namespace, Verb: verb, Group: "lodge.dev", Resource: "tenants"})
				expect(false, may{Namespace: namespace, Verb: verb, Group: "lodge.dev", Resource: "tenants", Subresource: "status"})
				expect(false, may{Verb: verb, Group: "lodge.dev", Resource: "tenantplans"})
			}
			expect(false, may{Namespace: namespace, Verb: "patch", Resource: "namespaces", Name: namespace})
			broad := slices.Contains([]string{"edit", "admin"}, role)
			expect(broad, may{Namespace: namespace, Verb: "create", Resource: "pods"})
			expect(broad, may{Namespace: namespace, Verb: "create", Group: "networking.k8s.io", Resource: "networkpolicies"})
			for service, want := range map[string]bool{"router-gateway:http": true, "router-internal:8889": false, "storagesvc:80": false} {
				expect(want, may{Namespace: framework.LodgeNamespace, Verb: "create", Resource: "services", Subresource: "proxy", Name: service})
			}
		})
	}
}
