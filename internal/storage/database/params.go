package database

import (
	"strconv"
	"strings"
)

// Params collects the arguments of a statement that is put together. They must be added in the order of its text.
type Params struct {
	Dialect Dialect
	Values  []any
}

// Add returns the placeholders of values, with commas between them.
func (p *Params) Add(values ...any) string {
	marks := make([]string, len(values))
	for i, value := range values {
		p.Values = append(p.Values, value)
		marks[i] = "?" // SQLite searches for each numbered one among all
		if p.Dialect == Postgres {
			marks[i] = "$" + strconv.Itoa(len(p.Values))
		}
	}
	return strings.Join(marks, ",")
}
