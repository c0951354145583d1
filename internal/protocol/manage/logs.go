package manage

import (
	"net/http"
	"time"

	"lodge.dev/lodge/internal/protocol/journal"
)

// LogFilter selects lines of the log.
type LogFilter struct {
	Function  string    `query:"function" doc:"By default, all of them."`
	Since     time.Time `query:"since"`
	Until     time.Time `query:"until"`
	Search    string    `query:"search" maxLength:"1024" doc:"A regular expression for the text."`
	RequestID string    `query:"requestId"`
	Version   string    `query:"version"`
	Kinds     []string  `query:"kind,explode"`
}

// LogEvent is a line, or a notice about the log.
type LogEvent struct {
	Line   *journal.Line `json:"line,omitempty"`
	Notice string        `json:"notice,omitempty" doc:"Such as that lines were dropped, or that the function has crashed."`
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
	Tail   int64 `query:"tail" minimum:"-1" doc:"How many past lines to begin with, or -1 for all."`
	Follow bool  `query:"follow" doc:"Go on with new lines."`
}

// Op implements [Request].
func (StreamLogs) Op() Op {
	return Op{
		ID: "streamLogs", Method: http.MethodGet, Path: tenantPath + "/logs/stream", Needs: View,
		Topic: "Logs", Summary: "Send the last lines of the log, and then those that are written",
	}
}
