// Package journal is how lines of logs reach storage, and how a tenant reads them.
package journal

import "time"

const (
	// AppendPath on storage's mesh port takes a POST of a [Batch], and answers 204 once it is stored.
	AppendPath = "/v1/logs"
	// CursorPath answers a POST of a list of streams' names with the [Cursor] of each that it knows, by name.
	CursorPath = "/v1/logs/cursors"
	// ReadPath is below a tenant's prefix. Routers forward to it.
	ReadPath = "/logs"

	// MaxTextBytes is where a longer line is broken.
	MaxTextBytes = 16 << 10
	// MaxBatchBytes bounds the JSON of a Batch.
	MaxBatchBytes = 8 << 20
)

// Kind says where a line comes from.
type Kind string

// The kinds.
const (
	// Output is a line that a function's pod wrote, and Build one of a build pod.
	Output Kind = "output"
	Build  Kind = "build"
	// Call is a router's line about a call that has ended.
	Call Kind = "call"
	// Dropped stands for Count lines that were not kept, or for an unknown number if that is 0. Its text says why.
	Dropped Kind = "dropped"
)

// Line is one entry of a tenant's logs.
type Line struct {
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	// Function is the Package's name in a line of a build.
	Function  string `json:"function"`
	Version   string `json:"version,omitempty"`
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	RequestID string `json:"requestId,omitempty"`
	// Text is the method and path in the line of a call, with Lodge's reason if it failed.
	Text string `json:"text"`

	Status     int     `json:"status,omitempty"`
	DurationMS float64 `json:"durationMs,omitempty"`
	Cold       bool    `json:"cold,omitempty"`
	Count      int64   `json:"count,omitempty"`
}

// Routine reports whether the line is that of a warm call that did not fail, and so the first to be dropped.
func (l *Line) Routine() bool { return l.Kind == Call && !l.Cold && l.Status < 500 }

// Batch is what one process has gathered. Storage takes a batch once, however often it is sent.
type Batch struct {
	// Source is random for each run of a process, and Sequence counts its batches.
	Source   string   `json:"source"`
	Sequence int64    `json:"sequence"`
	Tenants  []Bundle `json:"tenants"`
}

// Bundle is one tenant's part of a batch.
type Bundle struct {
	Namespace string `json:"namespace"`
	UID       string `json:"uid"`
	Lines     []Line `json:"lines"`
	// Cursors are stored with the lines, by stream, so that the next leader repeats none and misses none.
	Cursors map[string]Cursor `json:"cursors,omitempty"`
}

// Cursor is how far one container has been read, through all of its runs.
type Cursor struct {
	// Time is that of the last line, and Lines counts those that have this very time.
	Time  time.Time `json:"time"`
	Lines int       `json:"lines"`
}
