package v1

// HeaderTimerSlot tells a function which of its timer's times a call is for, in RFC 3339 and UTC.
const HeaderTimerSlot = "X-Lodge-Timer-Slot"

// Reasons of TimeTriggers and KubernetesWatchTriggers.
const (
	// ReasonScheduled: the timer fires at its next time.
	ReasonScheduled = "Scheduled"
	// ReasonInvalidSchedule: the cron line does not parse, or never comes due.
	ReasonInvalidSchedule = "InvalidSchedule"
	// ReasonInvalidSubpath: the timer's subpath is not a plain path below its function.
	ReasonInvalidSubpath = "InvalidSubpath"
	// ReasonTimersBlocked: the executor cannot record which timers have fired, so none fires.
	ReasonTimersBlocked = "TimersBlocked"
	// ReasonWatching: changes are delivered to the function.
	ReasonWatching = "Watching"
	// ReasonInvalidWatch: the type or the label selector is not valid.
	ReasonInvalidWatch = "InvalidWatch"
	// ReasonWatchFailed: the API server refuses the watch. Lodge keeps trying.
	ReasonWatchFailed = "WatchFailed"
)

// Reasons in the lastResult of those two, beside those of a router's errors.
const (
	// ReasonSucceeded: the function answered with a status below 400.
	ReasonSucceeded = "Succeeded"
	// ReasonFunctionFailed: the function answered with a status of 400 or more.
	ReasonFunctionFailed = "FunctionFailed"
	// ReasonNotDelivered: no router took the call in time, so the function did not run.
	ReasonNotDelivered = "NotDelivered"
	// ReasonAnswerLost: the connection broke after the call was sent, so the function may have run.
	ReasonAnswerLost = "AnswerLost"
)

// Reasons of CanaryConfigs.
const (
	// ReasonRollingOut: weight moves to the new function in each round that goes well.
	ReasonRollingOut = "RollingOut"
	// ReasonRolledOut: the new function has all the weight.
	ReasonRolledOut = "RolledOut"
	// ReasonRollingBack: too many calls failed, and the weight is about to go back.
	ReasonRollingBack = "RollingBack"
	// ReasonRolledBack: the rollout failed or was aborted.
	ReasonRolledBack = "RolledBack"
	// ReasonInvalidCanary: the duration or the increment is unusable, or the trigger does not weigh both functions.
	ReasonInvalidCanary = "InvalidCanary"
	// ReasonTriggerNotFound: the HTTPTrigger does not exist.
	ReasonTriggerNotFound = "TriggerNotFound"
	// ReasonCanaryConflict: an older rollout of the same trigger has not ended.
	ReasonCanaryConflict = "CanaryConflict"
)

// ConditionIngress is on an HTTPTrigger with createingress. It is true while the Ingress exists.
const ConditionIngress = "Ingress"

// Reasons of that condition, beside HostNotAllowed.
const (
	// ReasonIngressCreated: the Ingress is as the trigger describes it.
	ReasonIngressCreated = "IngressCreated"
	// ReasonIngressNotAllowed: the path, an annotation or the TLS Secret is not one that a tenant may use.
	ReasonIngressNotAllowed = "IngressNotAllowed"
	// ReasonIngressRefused: the API server or an admission webhook refuses the Ingress. Lodge keeps trying.
	ReasonIngressRefused = "IngressRefused"
)
