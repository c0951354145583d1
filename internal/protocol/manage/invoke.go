package manage

import (
	"net/http"
)

// MaxInvocationBytes bounds the body of a call, and that of its answer.
const MaxInvocationBytes = 6 << 20

// Invocation is a call to a function.
type Invocation struct {
	Version string              `json:"version,omitempty" maxLength:"253" pattern:"^[-.a-z0-9]*$" doc:"A release's full name, or an alias."`
	Method  string              `json:"method,omitempty" doc:"GET by default, or POST with a body."`
	Path    string              `json:"path,omitempty" maxLength:"8192" doc:"It may have a query."`
	Headers map[string][]string `json:"headers,omitempty" doc:"Not Host, those of the connection, or any X-Lodge- but X-Lodge-Delay."`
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

// AnswerPart is a piece of a function's answer. The first has the status and the headers, and the others the body.
type AnswerPart struct {
	Status  int                 `json:"status,omitempty"`
	Headers map[string][]string `json:"headers,omitempty"`
	Body    []byte              `json:"body,omitempty"`
}

// StreamInvoke calls a function, and sends its answer as it arrives, whatever its length.
type StreamInvoke struct {
	Returns[Stream[AnswerPart]]
	InFunction
	Body Invocation
}

// Op implements [Request].
func (StreamInvoke) Op() Op {
	return Op{
		ID: "streamInvoke", Method: http.MethodPost, Path: functionPath + "/invocations/stream", Needs: Deploy,
		Topic: "Functions", Summary: "Call a function, and send its answer as it arrives", MaxBodyBytes: 2 * MaxInvocationBytes, ChangesNothing: true,
	}
}
