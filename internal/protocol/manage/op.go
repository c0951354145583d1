// Package manage is the management API: its operations, their types and a client.
//
// An operation is declared once, as a request type. The console serves it and describes it
// in OpenAPI from that type, and [Call] sends it from the same, so the three cannot differ.
// Fields are placed by the tags path, query and header, and Body is the JSON body.
package manage

import (
	"io"
	"net/http"
)

const (
	// Prefix comes before the path of every operation.
	Prefix = "/api/v1"
	// PathDescription serves the OpenAPI description to anyone.
	PathDescription = Prefix + "/openapi.json"
	// MediaStream is that of an answer with one JSON value on each line.
	MediaStream = "application/x-ndjson"

	// EnvURL names the variable with the console's origin.
	EnvURL = "LODGE_API_URL"
	// EnvToken names the one with a token.
	EnvToken = "LODGE_TOKEN"
)

// Op describes an operation.
type Op struct {
	ID, Method, Path string
	// Needs is the least role, in the path's tenant if it has one.
	Needs Role
	// Topic groups operations in the reference.
	Topic, Summary string
	// Status is that of success: 200 if zero, or 204 for an answer of [None].
	Status int
	// MaxBodyBytes is [DefaultBodyBytes] if zero.
	MaxBodyBytes int64
	// Media is the type of an [Upload] or a [File].
	Media string
	// ChangesNothing keeps an operation out of the audit log, although its method is not GET.
	ChangesNothing bool
}

// DefaultBodyBytes bounds a request's body, unless its operation says otherwise.
const DefaultBodyBytes = 1 << 20

// Changes reports whether the operation goes into the audit log.
func (o Op) Changes() bool { return o.Method != http.MethodGet && !o.ChangesNothing }

// Request is the input of an operation whose answer is an Out.
type Request[Out any] interface {
	Op() Op
	answer(Out)
}

// Returns is embedded in a request to give the type of its answer.
type Returns[Out any] struct{}

func (Returns[Out]) answer(Out) {}

// None is an answer without a body.
type None struct{}

// Stream is an answer that arrives one [Line] at a time.
type Stream[T any] struct{}

// Line is one line of a [Stream]. Empty lines keep the connection alive.
type Line[T any] struct {
	Item  *T     `json:"item,omitempty"`
	Error *Error `json:"error,omitempty" doc:"Why the stream ends here."`
	Done  bool   `json:"done,omitempty" doc:"Set on the last line of a stream that has ended well."`
}

// File is an answer to be saved.
type File struct {
	Name string
	Body io.ReadCloser
}

// Upload is embedded in a request whose body is not JSON.
type Upload struct {
	Content io.Reader
	// ContentType is the operation's Media if empty.
	ContentType string
}

// Uploaded lets the server fill the body in.
func (u *Upload) Uploaded() *Upload { return u }

// InTenant is embedded in a request for one tenant.
type InTenant struct {
	Tenant string `path:"tenant" doc:"The tenant's name."`
}

// InFunction is embedded in a request for one function.
type InFunction struct {
	Tenant   string `path:"tenant" doc:"The tenant's name."`
	Function string `path:"function" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" doc:"The function's name."`
}

const (
	tenantPath   = "/tenants/{tenant}"
	functionPath = tenantPath + "/functions/{function}"
)

// MaxPageItems is the highest limit of a page.
const MaxPageItems = 500

// Paging is embedded in a request for a list.
type Paging struct {
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"100" doc:"The most items in a page."`
	Page  string `query:"page" maxLength:"1024" doc:"The next of the page before."`
}

// Paged lets [All] turn the pages.
func (p *Paging) Paged() *Paging { return p }

// Page is a part of a list.
type Page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"Set if there is more. Give it as page."`
}

// State says whether something works, and if not, why and what to do.
type State struct {
	Health  Health `json:"health" enum:"ready,pending,broken,suspended"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
}

// Health is a [State] in one word.
type Health string

// The kinds of health.
const (
	Ready     Health = "ready"
	Pending   Health = "pending"
	Broken    Health = "broken"
	Suspended Health = "suspended"
)
