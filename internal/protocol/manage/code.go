package manage

import (
	"net/http"
)

const (
	// MaxCodeBytes bounds the code of one request, as it is sent.
	MaxCodeBytes = 256 << 20
	// MaxSourceBytes bounds the text of a [Source].
	MaxSourceBytes = 1 << 20
)

// The reasons of a deploy that has failed.
const (
	ReasonInvalidCode = "InvalidCode"
	ReasonBuildFailed = "BuildFailed"
	ReasonCannotRun   = "CannotRun"
	ReasonRouteFailed = "RouteNotServed"
	ReasonTimedOut    = "TimedOut"
)

// Deployed is a function that is live.
type Deployed struct {
	Name     string   `json:"name"`
	URLs     []string `json:"urls" nullable:"false"`
	Version  string   `json:"version,omitempty"`
	Seconds  float64  `json:"seconds"`
	Warnings []string `json:"warnings,omitempty"`
}

// Source is the text of a function that is one file.
type Source struct {
	Filename string `json:"filename"`
	Text     string `json:"text"`
}

// Starter is a small function to begin with. Deploy its source to use it.
type Starter struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Runtime string `json:"runtime"`
	Source
}

// DeployCode deploys a zip or one file, and waits until it is live. What is not given stays as it is.
// Once the code has arrived the deploy goes on even if the caller is cut off, and the same request again waits for it.
type DeployCode struct {
	Returns[Deployed]
	InFunction
	Upload
	Filename   string   `query:"filename" maxLength:"255" doc:"For one file of a new function, its name, such as hello.js. A zip needs none."`
	Runtime    string   `query:"runtime" doc:"The language, where the files do not tell."`
	Entrypoint string   `query:"entrypoint" maxLength:"1024" doc:"The handler, like file.function. By default the function's own if the code still has it, else it is worked out."`
	Command    string   `query:"command" maxLength:"8192" doc:"A program that listens on $PORT."`
	Routes     []string `query:"route,explode" doc:"A new function gets /NAME unless it is given others."`
}

// Op implements [Request].
func (DeployCode) Op() Op {
	return Op{
		ID: "deployCode", Method: http.MethodPut, Path: functionPath + "/code", Needs: Deploy,
		Topic: "Deploy", Summary: "Deploy a zip or one file, and wait until it is live", MaxBodyBytes: MaxCodeBytes, Media: "application/octet-stream",
	}
}

// DownloadCode downloads a function's code as it was deployed.
type DownloadCode struct {
	Returns[File]
	InFunction
}

// Op implements [Request].
func (DownloadCode) Op() Op {
	return Op{
		ID: "downloadCode", Method: http.MethodGet, Path: functionPath + "/code", Needs: Deploy,
		Topic: "Deploy", Summary: "Download a function's code as it was deployed", Media: "application/octet-stream",
	}
}

// GetSource reads a function that is one file of text.
type GetSource struct {
	Returns[Source]
	InFunction
}

// Op implements [Request].
func (GetSource) Op() Op {
	return Op{
		ID: "getSource", Method: http.MethodGet, Path: functionPath + "/source", Needs: Deploy,
		Topic: "Deploy", Summary: "Read a function that is one file of text",
	}
}

// ListStarters lists the starters of the install's runtimes.
type ListStarters struct {
	Returns[Page[Starter]]
	InTenant
	Paging
}

// Op implements [Request].
func (ListStarters) Op() Op {
	return Op{
		ID: "listStarters", Method: http.MethodGet, Path: tenantPath + "/starters", Needs: View,
		Topic: "Deploy", Summary: "List the starters of the install's runtimes",
	}
}
