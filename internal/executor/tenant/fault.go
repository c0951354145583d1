package tenant

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/rights"
)

// fault is a broken link of the chain. Any other error is an outage, which says nothing about the tenant.
type fault struct {
	reason, message string
}

func (f *fault) Error() string { return f.message }

// refusal turns the API server's answer to one of the executor's requests into an error that names the cause.
func refusal(verb string, resource schema.GroupResource, obj client.Object, err error) error {
	binding, isBinding := obj.(*rbacv1.RoleBinding)
	// RBAC, admission and quotas all answer 403; only the text tells them apart.
	says := func(text string) bool { return apierrors.IsForbidden(err) && strings.Contains(err.Error(), text) }
	step := strings.TrimSpace(fmt.Sprintf("%s %s %s", verb, resource, obj.GetName()))
	fromPlan := resource.Resource == "resourcequotas" || resource.Resource == "limitranges"
	switch {
	case isBinding && says("attempting to grant RBAC permissions"):
		return missing(rights.Right{
			Component: rights.Executor, Verb: "bind", Group: rbacv1.GroupName, Resource: "clusterroles", Name: binding.RoleRef.Name,
		})
	case says(" cannot " + verb + " resource "):
		return missing(rights.Right{Component: rights.Executor, Verb: verb, Group: resource.Group, Resource: resource.Resource})
	case apierrors.IsInvalid(err) && fromPlan:
		return &fault{lodgev1.ReasonPlanInvalid, "the plan's resources are invalid: " + err.Error()}
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return &fault{lodgev1.ReasonProvisioningFailed, step + ": " + err.Error()}
	default:
		return fmt.Errorf("%s: %w", step, err)
	}
}

// missing names a right that a component lacks, and the role that should grant it.
func missing(right rights.Right) error {
	message := fmt.Sprintf("%s lacks the right to %s", right.Component, right)
	for _, shipped := range rights.All() {
		if shipped.Component == right.Component && !shipped.Scope.Fixed() &&
			shipped.Verb == right.Verb && shipped.Group == right.Group && shipped.Resource == right.Resource {
			message += fmt.Sprintf(", which ClusterRole %s should grant", shipped.Role)
			break
		}
	}
	return &fault{lodgev1.ReasonMissingRight, message}
}

// explain gives every distinct cause in err, under the reason of the first broken link.
func explain(err error) *problem.Problem {
	reason := lodgev1.ReasonProvisioningFailed
	if f, ok := errors.AsType[*fault](err); ok {
		reason = f.reason
	}
	causes := slices.Compact(strings.Split(err.Error(), "\n"))
	return problem.New(http.StatusServiceUnavailable, reason, "%s", strings.Join(causes, "; "))
}

// isFault reports whether err holds a broken link, and not merely an outage.
func isFault(err error) bool {
	_, ok := errors.AsType[*fault](err)
	return ok
}
