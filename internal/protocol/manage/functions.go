package manage

import (
	"net/http"
	"time"
)

// Function is a function and how it is reached.
type Function struct {
	Name      string    `json:"name"`
	Tenant    string    `json:"tenant"`
	Ready     string    `json:"ready" enum:"True,False,Unknown" doc:"Whether it can run as it is now."`
	State     State     `json:"state"`
	Runtime   string    `json:"runtime,omitempty"`
	Executor  string    `json:"executor,omitempty" doc:"How it gets its pods."`
	Version   string    `json:"version,omitempty" doc:"The release that serves."`
	Pods      int       `json:"pods"`
	Memory    string    `json:"memory,omitempty"`
	URLs      []string  `json:"urls" nullable:"false"`
	Routes    []string  `json:"routes,omitempty" doc:"Each route's host and path, followed by (key) if it needs one."`
	Schedules []string  `json:"schedules,omitempty"`
	Topics    []string  `json:"topics,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

// ListFunctions lists a tenant's functions.
type ListFunctions struct {
	Returns[Page[Function]]
	InTenant
	Paging
}

// Op implements [Request].
func (ListFunctions) Op() Op {
	return Op{
		ID: "listFunctions", Method: http.MethodGet, Path: tenantPath + "/functions", Needs: View,
		Topic: "Functions", Summary: "List a tenant's functions",
	}
}

// GetFunction reads a function.
type GetFunction struct {
	Returns[Function]
	InFunction
}

// Op implements [Request].
func (GetFunction) Op() Op {
	return Op{
		ID: "getFunction", Method: http.MethodGet, Path: functionPath, Needs: View,
		Topic: "Functions", Summary: "Read a function",
	}
}

// Removal lists what has become of a deleted function's parts.
type Removal struct {
	Parts []RemovedPart `json:"parts" nullable:"false"`
}

// RemovedPart is a function, or its code or one of its triggers.
type RemovedPart struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Kept string `json:"kept,omitempty" doc:"Why it was not deleted."`
}

// DeleteFunction deletes a function, with its routes, schedules and releases.
type DeleteFunction struct {
	Returns[Removal]
	InFunction
}

// Op implements [Request].
func (DeleteFunction) Op() Op {
	return Op{
		ID: "deleteFunction", Method: http.MethodDelete, Path: functionPath, Needs: Deploy,
		Topic: "Functions", Summary: "Delete a function, with its routes, schedules and releases",
	}
}
