package membership

import (
	"cmp"
	"net/http"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Active returns the tenant that a namespace is, and why nothing may run there
// if it is no tenant or is suspended.
func (d *Directory) Active(namespace string) (Tenant, *problem.Problem) {
	tenant, ok := d.Lookup(namespace)
	switch {
	case !ok:
		return tenant, cmp.Or(d.Rules.Reserved(namespace), NotATenant(namespace))
	case tenant.Suspended:
		return tenant, Suspension(namespace)
	default:
		return tenant, nil
	}
}

// NotATenant is the problem of an object or call in a namespace that is no tenant.
func NotATenant(namespace string) *problem.Problem {
	return problem.New(http.StatusNotFound, lodgev1.ReasonNotATenant,
		"namespace %q is not a tenant; it needs the label %s=true", namespace, fissionv1.LabelNamespaceManaged)
}

// Suspension is the problem of an object or call of a suspended tenant.
func Suspension(namespace string) *problem.Problem {
	return problem.New(http.StatusForbidden, lodgev1.ReasonSuspended, "the operator has suspended tenant %q", namespace)
}

// Notice is [Suspension] with the operator's reason, so it must reach nobody but the tenant.
func (m Member) Notice() *problem.Problem {
	p := Suspension(m.Name)
	if m.SuspensionReason == "" {
		return p
	}
	return problem.New(p.Status, p.Reason, "%s: %s", p.Detail, m.SuspensionReason)
}

// OverLimit is the problem of an object or call that is beyond a limit of the
// plan. The limit goes by its field name in TenantPlan.
func OverLimit(limit string, allowed int64) *problem.Problem {
	p := problem.New(http.StatusTooManyRequests, lodgev1.ReasonLimitExceeded,
		"the tenant's plan limits %s to %d", limit, allowed)
	p.Limit, p.RetryAfter = limit, 1
	return p
}

// Closed returns the limit of 0 under which no call can be answered, or nil.
func (p Plan) Closed() *problem.Problem {
	switch 0 {
	case p.Pods:
		return OverLimit("pods", 0)
	case p.CallsInFlight:
		return OverLimit("callsInFlight", 0)
	case p.CallsPerSecond:
		return OverLimit("callsPerSecond", 0)
	default:
		return nil
	}
}
