package manage

import (
	"net/http"
	"time"
)

// Release is a version of a function.
type Release struct {
	Number      int64     `json:"number"`
	Name        string    `json:"name"`
	Published   time.Time `json:"published"`
	Code        string    `json:"code,omitempty" doc:"The code's digest. A container function has none."`
	Description string    `json:"description,omitempty"`
	Changed     []string  `json:"changed,omitempty" doc:"What differs from the release before, if that is still there."`
	SameAs      int64     `json:"sameAs,omitempty" doc:"The number of an earlier release that this one repeats, as after a rollback."`
	Aliases     []string  `json:"aliases,omitempty"`
	Serving     bool      `json:"serving" doc:"Set on the release that answers the calls to the function itself."`
}

// RollbackSpec names the release to return to.
type RollbackSpec struct {
	Version string `json:"version,omitempty" doc:"Its name or number. By default, the one before that which serves."`
}

// RolledBack is the result of a rollback.
type RolledBack struct {
	To      string `json:"to"`
	Serving string `json:"serving" doc:"The release that now serves, which repeats the other."`
}

// ListReleases lists a function's releases, the newest first.
type ListReleases struct {
	Returns[Page[Release]]
	InFunction
	Paging
}

// Op implements [Request].
func (ListReleases) Op() Op {
	return Op{
		ID: "listReleases", Method: http.MethodGet, Path: functionPath + "/releases", Needs: View,
		Topic: "Releases", Summary: "List a function's releases, the newest first",
	}
}

// Rollback returns to an earlier release, and wait until it serves.
type Rollback struct {
	Returns[RolledBack]
	InFunction
	Body RollbackSpec
}

// Op implements [Request].
func (Rollback) Op() Op {
	return Op{
		ID: "rollback", Method: http.MethodPost, Path: functionPath + "/rollback", Needs: Deploy,
		Topic: "Releases", Summary: "Return to an earlier release, and wait until it serves",
	}
}
