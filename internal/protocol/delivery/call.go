package delivery

import (
	"net/http"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// The paths below [TenantPrefix]. Routers forward to all but SubmitPath, which is theirs alone.
const (
	// SubmitPath takes a POST of a [Submission], and answers a [Receipt] once the call is committed.
	SubmitPath = "/submissions"
	// CallsPath answers a GET with a [Page], newest first. It takes function, state, limit and token.
	// Below it, GET /{id} answers a [Call] with its request and result, and so do POST /{id}/cancel and POST /{id}/redrive.
	CallsPath = "/calls"
	// SummaryPath answers a GET with a [Summary].
	SummaryPath = CallsPath + "/summary"

	// MaxDelay is how far a call can be put off.
	MaxDelay = 7 * 24 * time.Hour
)

// Submission is a call to be stored. All come from routers, those of timers and destinations too, so storage watches no Functions.
type Submission struct {
	Function string `json:"function"`
	// Version is the one that an alias or the caller chose. If it has gone when the call is due, the Function answers.
	Version string  `json:"version,omitempty"`
	Request Request `json:"request"`
	// Policy is the function's at this moment, and stays with the call.
	Policy *fissionv1.Invocation `json:"policy,omitempty"`
	// RequestID is the id of the request that was answered 202. Every attempt has it, and so do their logs.
	RequestID string `json:"requestId,omitempty"`
	// DedupKey makes a call of the same function and key that has not ended answer for this one.
	DedupKey string `json:"dedupKey,omitempty"`
	// Once extends that to a call that has ended, for as long as it is kept. A timer's slot is fired only once.
	Once  bool          `json:"once,omitempty"`
	Delay time.Duration `json:"delay,omitempty"`
	// Depth counts the destinations that led to this call.
	Depth int `json:"depth,omitempty"`
}

// Request is what the function gets.
type Request struct {
	Method string `json:"method"`
	// Path is escaped, and starts with a slash.
	Path  string `json:"path"`
	Query string `json:"query,omitempty"`
	// Host is the caller's.
	Host string `json:"host,omitempty"`
	// Header has the caller's fields that are kept, and those that the route adds, such as its variables.
	Header http.Header `json:"header,omitempty"`
	Body   []byte      `json:"body,omitempty"`
}

// Receipt is also the body of the caller's 202.
type Receipt struct {
	ID string `json:"invocationId"`
}

// State is how far a call has come.
type State string

// The states. A call in one of the last three has ended.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Dead      State = "dead"
	Cancelled State = "cancelled"
)

// Call is what a tenant is told of a call.
type Call struct {
	ID        string `json:"id"`
	Function  string `json:"function"`
	Version   string `json:"version,omitempty"`
	RequestID string `json:"requestId,omitempty"`
	State     State  `json:"state"`
	// Reason says why a call is dead, in Fission's words. Message says what last went wrong, or what the call waits for.
	Reason      string    `json:"reason,omitempty"`
	Message     string    `json:"message,omitempty"`
	Attempts    int       `json:"attempts"`
	MaxAttempts int       `json:"maxAttempts"`
	Accepted    time.Time `json:"acceptedAt"`
	// Due is when a queued call is next tried.
	Due   time.Time `json:"dueAt,omitzero"`
	Ended time.Time `json:"endedAt,omitzero"`
	// Request is left out of a list, and so is the body of Result, which is that of the last attempt that was answered.
	Request *Request `json:"request,omitempty"`
	Result  *Result  `json:"result,omitempty"`
}

// Result is a function's answer.
type Result struct {
	StatusCode  int    `json:"statusCode"`
	ContentType string `json:"contentType,omitempty"`
	Body        []byte `json:"body,omitempty"`
	Truncated   bool   `json:"truncated,omitempty"`
}

// Page is part of a list of calls.
type Page struct {
	Calls     []Call `json:"calls"`
	NextToken string `json:"nextToken,omitempty"`
}

// Summary is the size of a tenant's queue, and of what is kept of the calls that have ended.
type Summary struct {
	Queued  int64 `json:"queued"`
	Running int64 `json:"running"`
	// Results counts the calls that have succeeded or were cancelled.
	Results int64 `json:"results"`
	Dead    int64 `json:"dead"`
	// QueuedBytes is that of the queued and the running calls, which the plan bounds.
	QueuedBytes int64 `json:"queuedBytes"`
	ResultBytes int64 `json:"resultBytes"`
	DeadBytes   int64 `json:"deadBytes"`
	// OldestDue is when the first queued call was or will be due.
	OldestDue time.Time `json:"oldestDueAt,omitzero"`
}
