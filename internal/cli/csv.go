package cli

import "regexp"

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
