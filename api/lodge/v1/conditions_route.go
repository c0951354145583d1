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
)
