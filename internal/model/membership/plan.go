package membership

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Plan is a TenantPlan with every limit filled in.
type Plan struct {
	// Name is empty when not even the default plan exists.
	Name string
	// Spec is shared with the cache and must not be changed.
	Spec *lodgev1.TenantPlanSpec
	// Deleted is true when the TenantPlan is gone, and these are the terms that its tenant last had.
	Deleted bool

	Pods, Spares                       int
	CallsInFlight                      int
	CallsPerSecond, Burst              int
	Functions, Routes, Timers, Watches int
	Versions, Domains                  int
	Canaries, ConcurrentBuilds         int
	StoredBytes, RequestBytes          int64
	Timeout                            time.Duration

	QueuedCalls, QueueTriggers int
	QueuedBytes                int64

	LogRetention      time.Duration
	LogBytes          int64
	LogLinesPerSecond int
}

// PlanOf fills what plan leaves out with the built-in limits. A nil plan gives those alone.
func PlanOf(plan *lodgev1.TenantPlan) Plan {
	if plan == nil {
		return fill("", &lodgev1.TenantPlanSpec{})
	}
	return fill(plan.Name, &plan.Spec)
}

// Kept returns the terms that a Tenant, which may be nil, has recorded of a plan that is gone.
func Kept(report *lodgev1.Tenant, name string) (Plan, bool) {
	if report == nil || report.Status.Terms == nil || report.Status.Plan != name {
		return Plan{}, false
	}
	plan := fill(name, report.Status.Terms)
	plan.Deleted = true
	return plan, true
}

// Terms returns what a Tenant records for [Kept]. Shared spares are the plan's own, and end with it.
func (p Plan) Terms() *lodgev1.TenantPlanSpec {
	if p.Name == "" {
		return nil
	}
	terms := p.Spec.DeepCopy()
	terms.SharedSpares = false
	return terms
}

func fill(name string, spec *lodgev1.TenantPlanSpec) Plan {
	limits := &spec.Limits
	rate := countOr(limits.CallsPerSecond, 50_000)
	return Plan{
		Name:             name,
		Spec:             spec,
		Pods:             countOr(limits.Pods, 100),
		Spares:           countOr(limits.Spares, 10),
		CallsInFlight:    countOr(limits.CallsInFlight, 1000),
		CallsPerSecond:   rate,
		Burst:            countOr(limits.Burst, rate),
		Functions:        countOr(limits.Functions, 1000),
		Routes:           countOr(limits.Routes, 2000),
		Timers:           countOr(limits.Timers, 1000),
		Watches:          countOr(limits.Watches, 10),
		Versions:         countOr(limits.Versions, 50),
		Domains:          countOr(limits.Domains, 10),
		Canaries:         countOr(limits.Canaries, 10),
		ConcurrentBuilds: countOr(limits.ConcurrentBuilds, 2),
		StoredBytes:      bytesOr(limits.StoredBytes, 2<<30),
		RequestBytes:     bytesOr(limits.RequestBytes, 100<<20),
		Timeout:          time.Duration(countOr(limits.TimeoutSeconds, 3600)) * time.Second,

		QueuedCalls:   countOr(limits.QueuedCalls, 200_000),
		QueuedBytes:   bytesOr(limits.QueuedBytes, 256<<20),
		QueueTriggers: countOr(limits.QueueTriggers, 100),

		LogRetention:      time.Duration(countOr(limits.LogRetentionHours, 72)) * time.Hour,
		LogBytes:          bytesOr(limits.LogBytes, 100<<20),
		LogLinesPerSecond: countOr(limits.LogLinesPerSecond, 500),
	}
}

func countOr(limit *int32, builtIn int) int {
	if limit == nil {
		return builtIn
	}
	return int(*limit)
}

func bytesOr(limit *resource.Quantity, builtIn int64) int64 {
	if limit == nil {
		return builtIn
	}
	return limit.Value()
}

// Egress returns where the plan's pods may connect.
func (p Plan) Egress() lodgev1.Egress { return cmp.Or(p.Spec.Egress, lodgev1.EgressOpen) }
