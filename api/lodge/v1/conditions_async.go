package v1

// Reasons of asynchronous calls.
const (
	// ReasonAsyncNotAllowed: the route has invocationMode sync.
	ReasonAsyncNotAllowed = "AsyncNotAllowed"
	// ReasonBadAsyncCall: a header that asks for an asynchronous call is malformed, or the request cannot be stored.
	ReasonBadAsyncCall = "BadAsyncCall"
	// ReasonCallStored is in a timer's lastResult: the occurrence is stored as an asynchronous call.
	ReasonCallStored = "CallStored"
)
