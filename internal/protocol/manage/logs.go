package manage

import (
	"net/http"
	"time"

	"lodge.dev/lodge/internal/protocol/journal"
)

// LogFilter selects lines of the log.
type LogFilter struct {
	Function  string    `query:"function" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" doc:"By default, all of them."`
	Since     time.Time `query:"since"`
	Until     time.Time `query:"until"`
	Search    string    `query:"search" maxLength:"1024" doc:"A regular expression for the text."`
	RequestID string    `query:"requestId"`
	Version   string    `query:"version"`
	Kinds     []string  `query:"kind,explode" doc:"Any of output, build and call. By default, all."`
}

// LogEvent is a line, or a notice about the log.
type LogEvent struct {
	Line     *journal.Line `json:"line,omitempty"`
	Notice   string        `json:"notice,omitempty" doc:"Such as that lines were dropped, or that the function has crashed."`
	Previous bool          `json:"previous,omitempty" doc:"Set on a line from before its container's last restart."`
	Report   *LogReport    `json:"report,omitempty" doc:"The notice's parts."`
}

// LogReport is a notice, taken apart.
type LogReport struct {
	Kind     string    `json:"kind" doc:"One of dropped, build, incident, status, no-pod, no-history, unseen and trouble."`
	Time     time.Time `json:"time,omitzero"`
	Pod      string    `json:"pod,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Text     string    `json:"text,omitempty"`
	Count    int64     `json:"count,omitempty"`
	Retrying bool      `json:"retrying,omitempty"`
}

// ListLogs searches past logs, from the last page back.
type ListLogs struct {
	Returns[Page[journal.Line]]
	InTenant
	Paging
	LogFilter
}

// Op implements [Request].
func (ListLogs) Op() Op {
	return Op{
		ID: "listLogs", Method: http.MethodGet, Path: tenantPath + "/logs", Needs: View,
		Topic: "Logs", Summary: "Search past logs, from the last page back",
	}
}

// StreamLogs sends the last lines of the log, and then those that are written.
type StreamLogs struct {
	Returns[Stream[LogEvent]]
	InTenant
	LogFilter
	Tail   int64 `query:"tail" minimum:"-1" maximum:"5000" doc:"How many past lines to begin with, or -1 for all."`
	Follow bool  `query:"follow" doc:"Go on with new lines."`
}

// Op implements [Request].
func (StreamLogs) Op() Op {
	return Op{
		ID: "streamLogs", Method: http.MethodGet, Path: tenantPath + "/logs/stream", Needs: View,
		Topic: "Logs", Summary: "Send the last lines of the log, and then those that are written",
	}
}
