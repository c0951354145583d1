package v1

// ConditionReady is on every kind. It is true when the object does its job.
const ConditionReady = "Ready"

// Reasons that every kind can give.
const (
	// ReasonNotATenant: the object's namespace is not a tenant.
	ReasonNotATenant = "NotATenant"
	// ReasonTenantNotReady: the tenant's onboarding has not finished, or has failed.
	ReasonTenantNotReady = "TenantNotReady"
	// ReasonSuspended: the operator has suspended the tenant.
	ReasonSuspended = "Suspended"
	// ReasonNotServed: Lodge stores objects of this kind but does not act on them.
	ReasonNotServed = "NotServed"
	// ReasonLimitExceeded: the object or call is beyond a limit of the tenant's plan.
	ReasonLimitExceeded = "LimitExceeded"
	// ReasonForeignReference: the object refers to one in another namespace.
	ReasonForeignReference = "ForeignReference"
	// ReasonEnvironmentNotFound: the Environment that the object names does not exist.
	ReasonEnvironmentNotFound = "EnvironmentNotFound"
	// ReasonFunctionNotFound: the Function that the trigger or call names does not exist.
	ReasonFunctionNotFound = "FunctionNotFound"
)
