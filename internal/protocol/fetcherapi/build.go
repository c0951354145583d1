package fetcherapi

import "lodge.dev/lodge/internal/base/problem"

// OutcomePath is where a build step leaves its [Outcome], which the kubelet
// copies into the pod's status. So a build needs no executor while it runs.
const OutcomePath = "/dev/termination-log"

// Source tells a build's first step what to fetch.
type Source struct {
	// Code never has a literal, which would not fit in a variable.
	Code Code `json:"code"`
	// Package names the Package to read the literal from, when Code has no URL.
	Package string `json:"package,omitempty"`
	// Previous is the Package's last result, if the builder may reuse its dependencies.
	Previous *Code `json:"previous,omitempty"`
}

// Destination tells a build's last step where the result goes.
type Destination struct {
	URL    string `json:"url"`
	Ticket string `json:"ticket"`
}

// Outcome is how a build step ended.
type Outcome struct {
	// ArchiveID and SHA256 identify what was uploaded.
	ArchiveID string `json:"archiveID,omitempty"`
	SHA256    string `json:"sha256,omitempty"`
	// Note is worth adding to the build's log.
	Note string `json:"note,omitempty"`
	// Failure has a RetryAfter if another try may succeed.
	Failure *problem.Problem `json:"failure,omitempty"`
}
