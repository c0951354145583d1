package manage

import (
	"net/http"
)

// MaxInvocationBytes bounds the body of a call, and that of its answer.
const MaxInvocationBytes = 6 << 20

// Invocation is a call to a function.
type Invocation struct {
	Version string              `json:"version,omitempty" doc:"A release or an alias."`
	Method  string              `json:"method,omitempty" doc:"GET by default, or POST with a body."`
	Path    string              `json:"path,omitempty" doc:"It may have a query."`
	Headers map[string][]string `json:"headers,omitempty"`
	Body    []byte              `json:"body,omitempty"`
	Async   bool                `json:"async,omitempty" doc:"Queue the call. The answer is 202, with its id."`
}

// Answer is a function's. It is wrapped so that no tenant's content is ever served from the console's host.
type Answer struct {
	Status     int                 `json:"status"`
	Headers    map[string][]string `json:"headers"`
	Body       []byte              `json:"body,omitempty"`
	Truncated  bool                `json:"truncated,omitempty"`
	DurationMS float64             `json:"durationMs"`
}

// Invoke calls a function, with or without a route.
type Invoke struct {
	Returns[Answer]
	InFunction
	Body Invocation
}

// Op implements [Request].
func (Invoke) Op() Op {
	return Op{
		ID: "invoke", Method: http.MethodPost, Path: functionPath + "/invocations", Needs: Deploy,
		Topic: "Functions", Summary: "Call a function, with or without a route", MaxBodyBytes: 2 * MaxInvocationBytes, ChangesNothing: true,
	}
}
