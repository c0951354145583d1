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
	Version        string `json:"version,omitempty" doc:"Its name or number. By default, the one before that which serves."`
	TimeoutSeconds int    `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"1500" doc:"The longest wait for it to load: by default 300, and at most 1,500."`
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

// PreviousRelease names the release before that which serves.
const PreviousRelease = "previous"

// GetRelease reads a release.
type GetRelease struct {
	Returns[Release]
	InFunction
	Version string `path:"version" doc:"Its name or number, or previous for the one before that which serves."`
}

// Op implements [Request].
func (GetRelease) Op() Op {
	return Op{
		ID: "getRelease", Method: http.MethodGet, Path: functionPath + "/releases/{version}", Needs: View,
		Topic: "Releases", Summary: "Read a release",
	}
}

// Versioning says what keeps a function from having releases.
type Versioning struct {
	WhyNone  string   `json:"whyNone,omitempty" doc:"Set if it has no release at all."`
	Warnings []string `json:"warnings,omitempty" doc:"Why its latest change has not become one."`
}

// GetVersioning tells what keeps a function from having releases.
type GetVersioning struct {
	Returns[Versioning]
	InFunction
}

// Op implements [Request].
func (GetVersioning) Op() Op {
	return Op{
		ID: "getVersioning", Method: http.MethodGet, Path: functionPath + "/versioning", Needs: View,
		Topic: "Releases", Summary: "Tell what keeps a function from having releases",
	}
}
