package v1

// ConditionSharedHost is on an HTTPTrigger that is Ready or has lost its route.
// It is true when the trigger is also served on hosts that belong to no tenant.
const ConditionSharedHost = "SharedHost"

// Reasons of HTTPTriggers.
const (
	// ReasonRouted: routers send matching requests to the trigger's function.
	ReasonRouted = "Routed"
	// ReasonInvalidRoute: the path is not a valid template, or the trigger names no method.
	ReasonInvalidRoute = "InvalidRoute"
	// ReasonDuplicateRoute: an older trigger of the same tenant has the same host, path and methods.
	ReasonDuplicateRoute = "DuplicateRoute"
	// ReasonRouteConflict: on the shared host, an older route of another tenant takes the requests.
	ReasonRouteConflict = "RouteConflict"
	// ReasonRouteNotShared: the shared host is off, or the route is of a form that it does not serve.
	ReasonRouteNotShared = "RouteNotShared"
	// ReasonHostNotAllowed: the trigger names a host that is reserved, and not for this tenant.
	ReasonHostNotAllowed = "HostNotAllowed"
	// ReasonInvalidCorsConfig: the trigger's corsConfig cannot be used, so it refuses its requests.
	ReasonInvalidCorsConfig = "InvalidCorsConfig"
	// ReasonAliasNotFound: the function has no FunctionAlias of the name that a trigger or a call gives.
	ReasonAliasNotFound = "AliasNotFound"
)

// Reasons that only callers see.
const (
	// ReasonRouteNotFound: no trigger takes the request's host and path.
	ReasonRouteNotFound = "RouteNotFound"
	// ReasonMethodNotAllowed: a trigger takes the path, but not with this method.
	ReasonMethodNotAllowed = "MethodNotAllowed"
	// ReasonInvalidPath: the request's path is too long, too costly to match, or has a NUL byte.
	ReasonInvalidPath = "InvalidPath"
	// ReasonReservedPath: the function would get a path on which its runtime loads code.
	ReasonReservedPath = "ReservedPath"
	// ReasonOriginNotAllowed: a preflight came from an origin that the trigger's corsConfig does not list.
	ReasonOriginNotAllowed = "OriginNotAllowed"
	// ReasonKeyMissing: the trigger has apiKeys, and the call bears no key.
	ReasonKeyMissing = "KeyMissing"
	// ReasonKeyInvalid: the call's key is not among the trigger's apiKeys.
	ReasonKeyInvalid = "KeyInvalid"
)

// Reasons why a router gives up on a call.
const (
	// ReasonFunctionTimeout: the call outlasted functionTimeout or a stream's maxDurationSeconds, or the plan's cap on them.
	ReasonFunctionTimeout = "FunctionTimeout"
	// ReasonStreamIdle: a streaming function sent nothing for its idleTimeoutSeconds.
	ReasonStreamIdle = "StreamIdle"
	// ReasonCallAbandoned: the caller closed its side of the connection, or the router stopped, during the call. It may have run.
	ReasonCallAbandoned = "CallAbandoned"
	// ReasonNoAnswer: the call was sent, but the connection ended without an answer. It may have run.
	ReasonNoAnswer = "NoAnswer"
	// ReasonInvalidRequest: the request's body is malformed, cut short or too slow.
	ReasonInvalidRequest = "InvalidRequest"
	// ReasonUnauthenticated: the login or the gateway needs a token that the call lacks, or the password is wrong.
	ReasonUnauthenticated = "Unauthenticated"
	// ReasonForeignCaller: a function was called by name from outside its tenant.
	ReasonForeignCaller = "ForeignCaller"
	// ReasonRouterUnavailable: the router is starting, or cannot reach what it needs for this call.
	ReasonRouterUnavailable = "RouterUnavailable"
)
