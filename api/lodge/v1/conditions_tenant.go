package v1

// Conditions of a Tenant, beside Ready.
const (
	// ConditionProvisioned is true when the tenant's accounts, bindings and policies exist and the grant is proved.
	ConditionProvisioned = "Provisioned"
	// ConditionPlanApplied is true when the plan that the Namespace asks for is in effect.
	ConditionPlanApplied = "PlanApplied"
	// ConditionCallsAllowed is there, and false, while the plan allows no pod or no call. Tenants cannot read plans.
	ConditionCallsAllowed = "CallsAllowed"
)

// Reasons of a Tenant.
const (
	// ReasonOnboarded: every link of the chain holds.
	ReasonOnboarded = "Onboarded"
	// ReasonMissingRight: the executor or the fetcher lacks a right. The message names its verb and resource.
	ReasonMissingRight = "MissingRight"
	// ReasonProvisioningFailed: an admission policy, a quota or an outage keeps Lodge from writing one of its objects.
	ReasonProvisioningFailed = "ProvisioningFailed"
	// ReasonPlanApplied: the plan is in effect.
	ReasonPlanApplied = "PlanApplied"
	// ReasonPlanNotFound: the plan does not exist, so the default plan applies, or else the built-in limits.
	ReasonPlanNotFound = "PlanNotFound"
	// ReasonPlanDeleted: the plan was deleted while the tenant was on it, and its last terms still apply.
	ReasonPlanDeleted = "PlanDeleted"
	// ReasonPlanInvalid: Kubernetes refuses the ResourceQuota or LimitRange that the plan's resources give.
	ReasonPlanInvalid = "PlanInvalid"
)
