package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/rights"
)

const (
	reviewsAtOnce = 8
	// maxNamedRights is how many missing rights are listed. More than that suggest that the whole role is gone.
	maxNamedRights = 8
)

// componentRights reviews each right that the install grants.
func (e *exam) componentRights(ctx context.Context) {
	for _, role := range rights.Roles() {
		leftOut := role.Scope == rights.Shared && !e.hasSharedNamespace(ctx)
		if role.Scope == rights.Tenant || leftOut || e.consoleLacks(ctx, role) {
			continue
		}
		if err := e.role(ctx, subject{link: linkRights, name: string(role.Component)}, role, role.Scope.Namespace(e.LodgeNamespace)); err != nil {
			e.unread(subject{link: linkRights}, "review the rights of Lodge's components", err)
			return
		}
	}
}

// tenantRights reviews what a tenant's bindings grant.
func (e *exam) tenantRights(ctx context.Context, namespace string, bound func(role string) bool) {
	for _, role := range rights.Roles() {
		if role.Scope != rights.Tenant || !bound(role.Name) {
			continue
		}
		if err := e.role(ctx, subject{linkGrants, namespace, string(role.Component)}, role, namespace); err != nil {
			e.unread(subject{link: linkGrants, namespace: namespace}, "review the rights of Lodge's accounts in this namespace", err)
			return
		}
	}
}

func (e *exam) role(ctx context.Context, s subject, role rights.Role, namespace string) error {
	all := role.Rights()
	allowed := make([]bool, len(all))
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(reviewsAtOnce)
	for i, right := range all {
		reviews.Go(func() (err error) {
			allowed[i], err = e.review(ctx, right, namespace)
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		return err
	}

	var missing []rights.Right
	var names []string
	for i, right := range all {
		if !allowed[i] {
			missing, names = append(missing, right), append(names, right.String())
		}
	}
	switch {
	case len(missing) == 0:
		e.ok(s, "has each of its rights %s (%d)", role.Scope, len(all))
	case len(missing) > maxNamedRights || len(missing) == len(all):
		e.add(s, Fault, lodgev1.ReasonMissingRight, "lacks %d of %d rights %s, such as %s; role %s or its binding may be gone",
			len(missing), len(all), role.Scope, names[0], role.Name)
	default:
		e.add(s, Fault, lodgev1.ReasonMissingRight, "lacks the right to %s (needed to: %s)",
			strings.Join(names, ", "), strings.ToLower(missing[0].Reason[:1])+missing[0].Reason[1:]).Remedy = e.grant(role, missing)
	}
	return nil
}

// review asks within the namespace where it can, which a tenant's administrator may too.
func (e *exam) review(ctx context.Context, right rights.Right, namespace string) (bool, error) {
	home := e.LodgeNamespace
	if right.Component == rights.Fetcher {
		home = namespace
	}
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: right.Component.User(home), Groups: rights.Groups(home), ResourceAttributes: right.Attributes(namespace),
	}
	if right.Scope != rights.Cluster {
		local := &authorizationv1.LocalSubjectAccessReview{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}, Spec: spec}
		if err := e.client.Create(ctx, local); !apierrors.IsForbidden(err) {
			return local.Status.Allowed, err
		}
	}
	review := &authorizationv1.SubjectAccessReview{Spec: spec}
	err := e.client.Create(ctx, review)
	return review.Status.Allowed, err
}

// grant returns the command that puts rights back into their role.
func (e *exam) grant(role rights.Role, missing []rights.Right) string {
	type operation struct {
		Op    string            `json:"op"`
		Path  string            `json:"path"`
		Value rbacv1.PolicyRule `json:"value"`
	}
	var patch []operation
	for _, right := range missing {
		patch = append(patch, operation{"add", "/rules/-", rbacv1.PolicyRule{
			Verbs: []string{right.Verb}, APIGroups: []string{right.Group}, Resources: []string{right.Resource}, ResourceNames: strings.Fields(right.Name),
		}})
	}
	text, _ := json.Marshal(patch) // strings always marshal
	object := "clusterrole " + role.Name
	if role.Scope.Fixed() {
		object = "role " + role.Name + " -n " + role.Scope.Namespace(e.LodgeNamespace)
	}
	return fmt.Sprintf("Upgrade the chart again, or run `kubectl patch %s --type=json -p '%s'`. Nothing needs a restart.", object, text)
}
