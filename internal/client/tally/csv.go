package tally

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"

	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/usage"
)

// WriteCSV writes rows with a column for the tenant, and for each other thing that they are by.
func WriteCSV(w io.Writer, rows []usage.Row, by usage.By) error {
	out := csv.NewWriter(w)
	header := append([]string{"tenant", "tenant_uid"}, Labels(by, "day", "plan", "function")...)
	// Error reports a failure of any write.
	_ = out.Write(append(header, strings.Fields("calls errors cold_starts busy_seconds pod_seconds gib_seconds bytes_in bytes_out")...))
	for _, row := range rows {
		// The day is the one cell that a spreadsheet should take for a date.
		cells := append([]string{textCell(row.Tenant), textCell(string(row.TenantUID))}, Labels(by, row.Day, textCell(row.Plan), textCell(row.Name))...)
		_ = out.Write(append(cells, Numbers(Used(row.Counts), 6)...))
	}
	out.Flush()
	return out.Error()
}

// Labels returns those of three cells that by chooses.
func Labels(by usage.By, day, plan, function string) (cells []string) {
	if by.Day {
		cells = append(cells, day)
	}
	if by.Plan {
		cells = append(cells, plan)
	}
	if by.Function {
		cells = append(cells, function)
	}
	return cells
}

// Numbers returns a cell for each count, in the order of their fields.
func Numbers(u manage.Used, decimals int) []string {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	seconds := func(n float64) string { return strconv.FormatFloat(n, 'f', decimals, 64) }
	return []string{
		whole(u.Calls), whole(u.Errors), whole(u.ColdStarts),
		seconds(u.BusySeconds), seconds(u.PodSeconds), seconds(u.GiBSeconds), whole(u.BytesIn), whole(u.BytesOut),
	}
}

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`

// reinterpreted matches what a spreadsheet would not leave as text: a formula,
// and the valid names that it takes for a number (007, 1e5), a date (3-4, mar-1) or a truth value.
var reinterpreted = regexp.MustCompile(`(?i)^[=+\-@'\s]|^(true|false|\d+e-?\d+|[\d-]+|[\d-]*\d-?` + month + `[\d-]*|` + month + `-?\d[\d-]*)$`)

// textCell returns a CSV cell that stays text, by the apostrophe that spreadsheets mark text with.
func textCell(text string) string {
	if reinterpreted.MatchString(text) {
		return "'" + text
	}
	return text
}
